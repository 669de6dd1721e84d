"""Comparisons as a table, for Compare, its command and the report."""

from collections.abc import Callable
from dataclasses import replace

from handoff.output.charts.forest import TEST_NAMES
from handoff.output.display import evenly
from handoff.output.table import Cell, Table, count_cell, gaps_cell, label, p_cell
from handoff.queries.comparisons import Finding, short
from handoff.queries.groups import group_by
from handoff.queries.subset import Subset

_MATCHED = (
    "Figures “when matched” are of the chains paired on task and settings, so they differ from "
    "those of all a level's chains."
)


def differences_table(
    scope: Subset,
    by: str,
    findings: list[Finding],
    link: Callable[[Finding, str], str] = lambda _finding, _side: "",
) -> Table:
    """`link` gives the address of a finding's tasks: those that side "a" or "b" won, or all."""
    measure = findings[0].measure
    unit = measure.unit.for_gaps(finding.comparison.difference for finding in findings)
    gap, mean = unit.write_gap, unit.write
    used = {name for finding in findings for name in (finding.a, finding.b)}
    rows = scope.rows[scope.results.levels(by).among(list(used), scope.rows)]
    groups = {group.levels[by]: group for group in group_by(scope.results, rows, [by])}

    def level(name: str) -> Cell:
        return label(groups[name].label, scope.chains_url(groups[name]))

    def as_shown(gap: float | None) -> float | None:
        return gap if gap is None else gap * measure.unit.scale

    def chains(finding: Finding) -> Cell:
        a, b = finding.comparison.n_a, finding.comparison.n_b
        return Cell(f"{a:,} and {b:,}", values={"a": a, "b": b})

    def detectable(finding: Finding) -> Cell:
        size = None if finding.comparison.is_open else finding.comparison.detectable
        return Cell(gap(size).removeprefix("+"), kind="quiet", values={"": as_shown(size)})

    def pairs(finding: Finding) -> Cell:
        found = finding.comparison
        if not found.paired:
            return Cell(note=f"n={chains(finding).text}")
        note = f"{found.left_out:,} left out" if found.left_out else ""
        return Cell(f"{found.pairs:,}", note, values={"": found.pairs, "left out": found.left_out})

    def departs(finding: Finding) -> bool:
        """Whether its means read otherwise than the two levels' own."""
        found = finding.comparison
        own = (groups[name].on(measure).estimate.mean for name in (finding.a, finding.b))
        return found.paired and list(map(mean, own)) != [mean(found.mean_a), mean(found.mean_b)]

    def difference(finding: Finding) -> Cell:
        found = finding.comparison
        ends = found.mean_a, found.mean_b
        means = " → ".join(
            evenly([(mean(end), end) for end in ends]) if unit.scale == 1 else map(mean, ends)
        )
        means += " when matched" * departs(finding)
        # In a file too, the means are on the scale of their difference.
        scale = " in %" * (measure.unit.scale == 100)
        figures = {"": found.difference, f"mean a{scale}": found.mean_a}
        figures[f"mean b{scale}"] = found.mean_b
        text = gap(found.difference)
        if found.unscored and found.difference is not None:
            text, means = measure.unit.write_gaps(found.least, found.most), f"{text} of the scored"
            figures |= {"least": found.least, "most": found.most}
        values = {name: as_shown(figure) for name, figure in figures.items()}
        return Cell(text, means, link(finding, ""), values={**values, "note": means})

    def interval(finding: Finding) -> Cell:
        found = finding.comparison
        cell = gaps_cell(unit, found.low, found.high)
        return replace(cell, note="of the scored") if found.unscored and cell.values else cell

    def test(finding: Finding) -> Cell:
        if (name := finding.comparison.test) is None:
            return Cell()
        return Cell(TEST_NAMES.get(name, name), "" if finding.comparison.paired else "unpaired")

    def verdict(finding: Finding) -> Cell:
        found = finding.comparison
        if found.difference is None:
            return Cell("no result", kind="quiet")
        others = short(", ".join(map(scope.results.called, found.confounded)))
        note = f"also differs in {others}" if others else ""
        if found.is_open:
            return Cell("open", f"{found.unscored:,} unscored could change it", kind="quiet")
        if finding.is_clear:
            side = "higher" if found.difference > 0 else "lower"
            # Of verdicts it goes without saying.
            if measure.better and not measure.is_verdict:
                side += ", so better" if finding.gain > 0 else ", so worse"
            return Cell(f"b is {side}", note, kind="clear")
        return Cell("not clear", note, kind="quiet")

    any_paired = any(finding.comparison.paired for finding in findings)
    columns: dict[str, Callable[[Finding], Cell]] = {
        "a": lambda f: level(f.a),
        "b": lambda f: level(f.b),
        "Difference" + " (points)" * (measure.unit.scale == 100): difference,
        "95% interval": interval,
    }
    won = "only" if measure.is_verdict else "better" if measure.better else "higher"
    if any_paired:
        columns |= {
            "Pairs": pairs,
            f"a {won}": lambda f: count_cell(f.comparison.a_only, link(f, "a"), "linked"),
            f"b {won}": lambda f: count_cell(f.comparison.b_only, link(f, "b"), "linked"),
        }
    else:
        columns["Chains"] = chains
    columns |= {
        "Test": test,
        "p": lambda f: p_cell(f.comparison.p),
        "Holm p": lambda f: p_cell(f.p_holm),
        "Finding": verdict,
    }
    if any(detectable(finding).values[""] for finding in findings):
        columns["Smallest gap detectable"] = detectable
    cells = [[cell(finding) for cell in columns.values()] for finding in findings]
    title, name = (f"{n}: b against a" for n in (measure.title, measure.score or "Pass rate"))
    return Table(
        title,
        list(columns),
        cells,
        labels=2,
        notes=[_MATCHED] * any(map(departs, findings)),
        fields={f"{side} {won}": f"{side} only" for side in "ab"},
        basis=scope.basis(measure, rows),
        name=name,
        main="Holm p",
    )
