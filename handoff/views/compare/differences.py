"""The comparisons as a table, a forest plot and sentences."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from handoff.output import display
from handoff.output.charts.forest import TEST_NAMES, forest
from handoff.output.table import Cell, Table, count_cell
from handoff.output.tables.groups import basis_notes
from handoff.queries.comparisons import (
    ALL_PAIRS,
    ALL_PAIRS_UP_TO,
    Finding,
    compare_levels,
    not_compared,
    recorded_levels,
    short,
)
from handoff.queries.groups import group_by
from handoff.views.compare.comparing import Comparing
from handoff.views.labels.agreement import corrected_differences

MAX_PLOTTED = 60
_MATCHED = (
    "Figures “when matched” are of the chains paired on task and settings, so they differ from "
    "those of all a level's chains."
)


def table(scope: Comparing) -> dict[str, Any]:
    pairs, baseline = scope.given["pairs"], scope.baseline
    findings = compare_levels(scope.results, scope.rows, scope.by, pairs, scope.measure, baseline)
    if not findings:
        return {}
    common = [note for note in findings[0].caveats if all(note in f.caveats for f in findings)]
    grid = _grid(scope, findings)
    grid.notes += [*basis_notes(scope, scope.measure), *common]
    grid.notes += not_compared(scope.results, scope.rows, scope.by, findings)
    levels = recorded_levels(scope.results, scope.rows, scope.by)
    tested = [finding for finding in findings if finding.comparison.p is not None]
    links = [_evidence_url(scope, finding) for finding in tested]
    plotted = [f.shown(scope.results, scope.by) for f in tested if len(tested) <= MAX_PLOTTED]
    return {
        "made": findings,
        "table": grid,
        "corrected": corrected_differences(scope, scope.by, [(f.a, f.b) for f in findings]),
        "chart": forest(scope, f"Differences by {scope.by}", plotted, links) if plotted else None,
        "findings": _in_words(scope, findings, common),
        "clear": sum(finding.is_clear for finding in findings),
        "tested": len(tested),
        "any_paired": any(finding.comparison.paired for finding in findings),
        "against_first": baseline in ("", ALL_PAIRS)
        and not any(pairs)
        and len(levels) > ALL_PAIRS_UP_TO,
    }


def _in_words(scope: Comparing, findings: list[Finding], said: list[str]) -> list[dict[str, Any]]:
    """For common/finding.html: the clear ones first, without the caveats already `said`."""
    return [
        {
            "is_clear": finding.is_clear,
            "sentence": finding.shown(scope.results, scope.by).sentence,
            "caveats": [note for note in finding.caveats if note not in said],
            "flipped": (finding.comparison.a_only or 0) + (finding.comparison.b_only or 0),
            "href": _evidence_url(scope, finding),
        }
        for finding in sorted(findings, key=lambda finding: not finding.is_clear)
    ]


def _grid(scope: Comparing, findings: list[Finding]) -> Table:
    measure = scope.measure
    gap, mean = measure.unit.write_gap, measure.unit.write
    used = {name for finding in findings for name in (finding.a, finding.b)}
    rows = scope.rows[scope.results.levels(scope.by).among(list(used), scope.rows)]
    groups = {group.levels[scope.by]: group for group in group_by(scope.results, rows, [scope.by])}

    def level(name: str) -> Cell:
        return Cell(groups[name].label, href=scope.chains_url(groups[name]), kind="label")

    def flipped(finding: Finding, count: int | None, side: str) -> Cell:
        href = scope.part_url("flips", a=finding.a, b=finding.b, side=side)
        return count_cell(count, href, "linked")

    def as_shown(gap: float | None) -> float | None:
        return gap if gap is None else gap * measure.unit.scale

    def chains(finding: Finding) -> Cell:
        a, b = finding.comparison.n_a, finding.comparison.n_b
        return Cell(f"{a:,} and {b:,}", values={"a": a, "b": b})

    def p_value(p: float | None) -> Cell:
        return Cell(display.p_value(p), values={"": p})

    def detectable(finding: Finding) -> Cell:
        size = finding.comparison.detectable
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
        means = f"{mean(found.mean_a)} → {mean(found.mean_b)}"
        means += " when matched" * departs(finding)
        values = {"": as_shown(found.difference), "mean a": found.mean_a, "mean b": found.mean_b}
        text = gap(found.difference)
        if found.unscored and found.difference is not None:
            text, means = measure.unit.write_gaps(found.least, found.most), f"{text} of the scored"
            values |= {"least": as_shown(found.least), "most": as_shown(found.most)}
        return Cell(text, means, _evidence_url(scope, finding), values=values)

    def interval(finding: Finding) -> Cell:
        low, high = finding.comparison.low, finding.comparison.high
        values = {"low": as_shown(low), "high": as_shown(high)}
        return Cell() if low is None else Cell(measure.unit.write_gaps(low, high), values=values)

    def test(finding: Finding) -> Cell:
        if (name := finding.comparison.test) is None:
            return Cell()
        return Cell(TEST_NAMES.get(name, name), "" if finding.comparison.paired else "unpaired")

    def verdict(finding: Finding) -> Cell:
        found = finding.comparison
        if found.difference is None:
            return Cell("no result", kind="quiet")
        others = short(", ".join(found.confounded))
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
            f"a {won}": lambda f: flipped(f, f.comparison.a_only, "a"),
            f"b {won}": lambda f: flipped(f, f.comparison.b_only, "b"),
        }
    else:
        columns["Chains"] = chains
    columns |= {
        "Test": test,
        "p": lambda f: p_value(f.comparison.p),
        "Holm p": lambda f: p_value(f.p_holm),
        "Finding": verdict,
    }
    if any(finding.comparison.detectable for finding in findings):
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


def _evidence_url(scope: Comparing, finding: Finding) -> str:
    """The tasks that differ or, without any, the two sides' chains."""
    if finding.comparison.a_only or finding.comparison.b_only:
        return scope.part_url("flips", a=finding.a, b=finding.b)
    where = {**scope.selection.where, scope.by: (finding.a, finding.b)}
    return replace(scope, selection=replace(scope.selection, where=where)).chains_url()
