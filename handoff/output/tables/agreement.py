"""A grader against people, as tables. On a page, each count opens its chains."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from handoff.output import display
from handoff.output.table import AnyCell, Cell, Table, Value, count_cell, label
from handoff.output.tables.commands import without_levels
from handoff.output.tables.groups import MAX_ROWS, label_cells, rows_left_out
from handoff.queries.agreement import Agreement, Difference, Graded
from handoff.queries.labels import CELLS, IN_SAMPLE
from handoff.queries.subset import Subset
from scoring.statistics.agreement import Counts
from scoring.statistics.correction import MIN_LABELS

_CORRECTED = "A corrected rate is what people would have found, judging by n random labels."
_NONE_YET = f"A rate is corrected once its group has {MIN_LABELS} labels drawn at random."


def kappa_text(counts: Counts) -> str:
    return display.DASH if counts.kappa is None else f"{counts.kappa:.2f}".replace("-", "−")


def counts_table(scope: Subset, found: Agreement) -> Table:
    def count(graded: Graded, kind: str) -> Cell:
        rows = graded.rows[found.labels.of_kind(kind)[graded.items]]
        href = scope.chains_url(graded.group, labelled=found.subject.filter(kind))
        cell, chains = count_cell(len(rows), href, "linked"), len(np.unique(rows))
        return cell if chains == len(rows) else replace(cell, note=f"in {chains:,} chains")

    def figures(graded: Graded) -> list[AnyCell]:
        return [*_agreement_cells(graded.counts), *(count(graded, kind) for kind in CELLS)]

    groups = [group for group in found.groups if group.counts.compared]
    rows = [label_cells(scope, g.group) + figures(g) for g in groups[: scope.row_limit(MAX_ROWS)]]
    if len(groups) > 1:
        rest = [label("")] * (len(found.by) - 1)
        rows.append([label("All", scope.chains_url()), *rest, *figures(found.whole)])
    return Table(
        f"The grader against people, on {found.subject.words}",
        [*found.by, "Agreement", "Kappa", *map(str.capitalize, CELLS)],
        rows,
        len(found.by),
        rows_left_out(scope, len(groups)),
        found.whole.basis,
        name="Reviewers against the verdicts on view",
    )


def rates_table(scope: Subset, found: Agreement) -> Table:
    rows = [
        [*label_cells(scope, g.group), _raw(g), corrected_value(scope, g), _more_labels(g)]
        for g in found.groups[: scope.row_limit(MAX_ROWS)]
    ]
    notes = [_CORRECTED if any(g.corrected for g in found.groups) else _NONE_YET]
    headings = [*found.by, "By the grader", "Corrected", "More labels to halve the interval"]
    notes += rows_left_out(scope, len(found.groups))
    title = f"Corrected pass rate on {found.subject.words}"
    return Table(title, headings, rows, len(found.by), notes, main="Corrected")


def corrected_value(scope: Subset, graded: Graded) -> AnyCell:
    labels = graded.labels
    left_out = {"skipped": graded.count(labels.is_skipped), "tied": graded.count(labels.is_tied)}
    if isinstance(found := graded.correction, str):
        return Cell(note=found, kind="quiet")
    href = scope.chains_url(graded.group, labelled=labels.subject.filter(IN_SAMPLE))
    value = Value(found.rate, display.SHARE, found.labels, low=found.low, high=found.high)
    return replace(value, left_out=left_out, href=href)


def differences_table(found: Agreement, differences: Sequence[Difference]) -> Table | None:
    def points(gap: float | None, note: str, basis: str = "") -> Cell:
        return Cell(display.points(gap), note, values={"": gap and gap * 100}, basis=basis)

    rows = [
        [
            label(each.a.group.label),
            label(each.b.group.label),
            points(each.raw, f"n={each.a.scored:,} and {each.b.scored:,}", found.whole.basis),
            points(each.gap.difference, f"n={each.a.drawn:,} and {each.b.drawn:,}"),
            Cell(
                display.SHARE.write_gaps(each.gap.low, each.gap.high),
                values={"low": each.gap.low * 100, "high": each.gap.high * 100},
            ),
        ]
        for each in differences
    ]
    headings = ["a", "b", "By the grader", "Corrected", "95% interval"]
    notes = ["These intervals do not allow for how many pairs are shown."] * (len(rows) > 1)
    title = "Corrected differences: b − a, in points"
    return Table(title, headings, rows, 2, notes, main="Corrected") if rows else None


def people_table(found: Agreement) -> Table | None:
    rows = [[label(a), label(b), *_agreement_cells(n)] for (a, b), n in found.people.items()]
    headings = ["One", "The other", "Agreement", "Kappa"]
    return Table("People against each other", headings, rows, 2) if rows else None


def command_table(scope: Subset, found: Agreement, answer: dict[str, Any]) -> Table:
    table, counts = rates_table(scope, found), found.whole.counts
    cells = ", ".join(f"{kind} {answer[kind.replace(' ', '_')]:,}" for kind in CELLS)
    notes = [f"Kappa {kappa_text(counts)} on {counts.compared:,} labels: {cells}."]
    notes += filter(None, [found.errors_sentence])
    notes += [
        f"{a} and {b} agree on {n.agreed:,} of {n.compared:,}, kappa {kappa_text(n)}."
        for (a, b), n in found.people.items()
    ]
    notes += [
        f"{each['b']} − {each['a']}: {display.points(each['difference'])} points by the grader, "
        f"{display.points(each['corrected'])} corrected "
        f"({display.SHARE.write_gaps(each['low'], each['high'])})."
        for each in answer["differences"]
    ]
    records = [row | {"basis": answer["basis"]} for row in without_levels(answer["rows"])]
    return replace(table, notes=[*notes, *table.notes, *found.warnings], records=records)


def _agreement_cells(counts: Counts) -> list[AnyCell]:
    return [
        Value(counts.agreed / counts.compared, display.SHARE, counts.compared, counts.agreed),
        Cell(kappa_text(counts), values={"": counts.kappa}),
    ]


def _raw(graded: Graded) -> Value:
    unscored = len(graded.items) - graded.scored
    value = Value(
        *(graded.rate(), display.SHARE, graded.scored, int(np.nansum(graded.graded))),
        left_out={"unscored": unscored},
        basis=graded.basis,
    )
    if unscored and graded.scored:
        return replace(value, least=graded.rate(0), most=graded.rate(1))
    return value


def _more_labels(graded: Graded) -> Cell:
    if graded.corrected is None:
        return Cell()
    if (more := graded.corrected.more_labels) is None:
        return Cell("none would", "it takes more tasks", kind="quiet")
    return Cell(f"about {more:,}", values={"": more})
