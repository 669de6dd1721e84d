"""Rates and differences as people would have found them, beside the grader's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from handoff.output import display
from handoff.output.table import AnyCell, Cell, Table, Value, gaps_cell, label, p_cell, pooled
from handoff.output.tables.groups import MAX_ROWS, label_cells, rows_left_out
from handoff.queries.corrected import Correction, Difference, Graded
from handoff.queries.labels import IN_SAMPLE
from handoff.queries.subset import Subset
from scoring.statistics.correction import MIN_LABELS

_CORRECTED = "A corrected rate is what people would have found, judging by n random labels."
_GAPS = "A corrected difference is what people would have found, judging by n random labels a side."
_MORE = "More labels to halve the interval"
_NONE_YET = f"A rate is corrected once its group has {MIN_LABELS} labels drawn at random."


def corrected_rates(scope: Subset, found: Correction) -> Table:
    rows = [
        [*label_cells(scope, g.group), _raw(g), corrected_value(scope, g), _more_labels(g)]
        for g in found.groups[: scope.row_limit(MAX_ROWS)]
    ]
    is_any = any(group.corrected for group in found.groups)
    headings = [*found.by, "By the grader", "Corrected", _MORE]
    notes = [_CORRECTED if is_any else _NONE_YET, *rows_left_out(scope, len(found.groups))]
    title = f"Corrected pass rate on {found.subject.words}"
    method = "corrected rates" * is_any
    return Table(title, headings, rows, len(found.by), notes, main="Corrected", method=method)


def corrected_value(scope: Subset, graded: Graded) -> AnyCell:
    labels = graded.labels
    left_out = {"skipped": graded.count(labels.is_skipped), "tied": graded.count(labels.is_tied)}
    if isinstance(found := graded.correction, str):
        return Cell(note=found, kind="quiet")
    href = scope.chains_url(graded.group, labelled=labels.subject.filter(IN_SAMPLE))
    value = Value(found.rate, display.SHARE, found.labels, low=found.low, high=found.high)
    return replace(value, left_out=left_out, href=href)


def corrected_differences(differences: Sequence[Difference]) -> Table | None:
    if not differences:
        return None
    headings = ["a", "b", "Corrected (points)", "95% interval", "p", "Holm p", "Finding"]
    headings.append("By the grader (points)")
    rows = [
        [label(each.a.group.label), label(each.b.group.label), *_gap(each), _raw_gap(each)]
        for each in differences
    ]
    if any(each.more_labels for each in differences):
        headings.append(_MORE)
        rows = [[*row, _about(d.more_labels)] for row, d in zip(rows, differences, strict=True)]
    method = "corrected differences" * any(each.gap for each in differences)
    title = "Corrected differences: b − a"
    return Table(title, headings, rows, 2, [_GAPS], main="Holm p", method=method)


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


def _raw_gap(found: Difference) -> Cell:
    a, b = found.a, found.b
    gaps = {"": found.raw()}
    text = display.points(gaps[""])
    if (least := found.raw(0)) != (most := found.raw(1)):
        gaps, text = {"": None, "least": least, "most": most}, display.SHARE.write_gaps(least, most)
    values = {name: gap and gap * 100 for name, gap in gaps.items()}
    values |= {"n a": a.scored, "n b": b.scored}
    basis = pooled(side.basis for side in (a, b))
    return Cell(text, f"n={a.scored:,} and {b.scored:,}", values=values, basis=basis)


def _gap(found: Difference) -> list[Cell]:
    if not (gap := found.gap):
        return [Cell(note=found.why_not or "", kind="quiet"), *[Cell()] * 4]
    a, b = found.a.drawn, found.b.drawn
    values = {"": gap.difference * 100, "n a": a, "n b": b}
    side = "higher" if gap.difference > 0 else "lower"
    return [
        Cell(display.points(gap.difference), f"n={a:,} and {b:,}", values=values),
        gaps_cell(display.SHARE, gap.low, gap.high),
        p_cell(gap.p),
        p_cell(found.p_holm),
        Cell(f"b is {side}", kind="clear") if found.is_clear else Cell("not clear", kind="quiet"),
    ]


def _more_labels(graded: Graded) -> Cell:
    if graded.corrected and graded.more_labels is None:
        return Cell("none would", "it takes more tasks", kind="quiet")
    return _about(graded.more_labels)


def _about(count: int | None) -> Cell:
    return Cell() if count is None else Cell(f"about {count:,}", values={"": count})
