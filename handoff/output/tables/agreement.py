"""A grader against people, as tables. On a page, each count opens its chains."""

from dataclasses import replace
from typing import Any

import numpy as np

from handoff.output import display
from handoff.output.table import AnyCell, Cell, Table, Value, count_cell, label
from handoff.output.tables.commands import without_levels
from handoff.output.tables.corrected import corrected_differences, corrected_rates
from handoff.output.tables.groups import MAX_ROWS, label_cells, rows_left_out
from handoff.queries.agreement import Agreement
from handoff.queries.corrected import Correction, Graded
from handoff.queries.labels import CELLS
from handoff.queries.subset import Subset
from scoring.statistics.agreement import Counts
from scoring.values import many


def kappa_cell(counts: Counts) -> Cell:
    values = {"": counts.kappa, "low": counts.kappa_low, "high": counts.kappa_high}
    if counts.kappa is None:
        return Cell(values=values)
    kappa, low, high = (f"{value:.2f}".replace("-", "−") for value in values.values())
    return Cell(kappa, f"{low} to {high}", values=values | {"n": counts.compared})


def kappa_in_words(graded: Graded) -> str:
    """On the random labels alone, as only they correct a rate."""
    counts = Counts.of(graded.graded, graded.labels.sampled[graded.items], graded.units)
    said = f"agrees with people on {counts.agreed:,} of {many(counts.compared, 'random label')}"
    kappa = kappa_cell(counts)
    return said + f" (kappa {kappa.text}, 95% interval {kappa.note})" * bool(kappa.note)


def with_agreement(table: Table, found: Correction) -> Table:
    """A corrected table away from the Labels tab, which has the agreement above it."""
    if not table.method:
        return table
    return replace(table, notes=[*table.notes, f"The grader {kappa_in_words(found.whole)}."])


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
        f"Agreement of the grader with people, on {found.subject.words}",
        [*found.by, "Agreement", "Kappa", *map(str.capitalize, CELLS)],
        rows,
        len(found.by),
        rows_left_out(scope, len(groups)),
        found.whole.basis,
        name="Reviewers against the verdicts on view",
    ).calling(scope.results.called)


def people_table(found: Agreement) -> Table | None:
    rows = [[label(a), label(b), *_agreement_cells(n)] for (a, b), n in found.people.items()]
    headings, name = ["One", "The other", "Agreement", "Kappa"], "People against each other"
    return Table("Agreement between people", headings, rows, 2, name=name) if rows else None


def command_table(scope: Subset, found: Agreement, answer: dict[str, Any]) -> Table:
    table, counts = corrected_rates(scope, found), found.whole.counts
    cells = ", ".join(f"{kind} {answer[kind.replace(' ', '_')]:,}" for kind in CELLS)
    kappa = kappa_cell(counts)
    bounds = f" ({kappa.note})" * bool(kappa.note)
    notes = [f"Kappa {kappa.text}{bounds} on {counts.compared:,} labels: {cells}."]
    notes += filter(None, [found.errors_sentence, *table.notes, *found.warnings])
    records = [row | {"basis": answer["basis"]} for row in without_levels(answer["rows"])]
    below = filter(None, [corrected_differences(found.differences()), people_table(found)])
    return replace(table, notes=notes, records=records, below=list(below))


def _agreement_cells(counts: Counts) -> list[AnyCell]:
    return [
        Value(counts.agreed / counts.compared, display.SHARE, counts.compared, counts.agreed),
        kappa_cell(counts),
    ]
