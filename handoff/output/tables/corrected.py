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
from scoring.values import many

_CORRECTED = "A corrected rate estimates what people would find. Its n counts their random labels."
_GAPS = "A corrected difference estimates what people would find. Its n counts their random labels."
_MORE = "More labels to halve the interval"
_NONE_YET = f"A rate is corrected once its group has {MIN_LABELS} labels drawn at random."


def corrected_rates(scope: Subset, found: Correction) -> Table:
    rows = [
        [*label_cells(scope, g.group), corrected_value(scope, g), _raw(g), _more_labels(g)]
        for g in found.groups[: scope.row_limit(MAX_ROWS)]
    ]
    headings = [*found.by, "Corrected", "By the grader", _MORE]
    notes = [
        _CORRECTED if found.corrects_any else _NONE_YET,
        *rows_left_out(scope, len(found.groups)),
    ]
    title = f"Corrected pass rate on {found.subject.words}"
    method = "corrected rates" * found.corrects_any
    table = Table(title, headings, rows, len(found.by), notes, main="Corrected", method=method)
    return table.calling(scope.results.called)


def corrected_value(scope: Subset, graded: Graded) -> AnyCell:
    labels = graded.labels
    left_out = {"skipped": graded.count(labels.is_skipped), "tied": graded.count(labels.is_tied)}
    if isinstance(found := graded.correction, str):
        return _missing(found)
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
    return Table(title, headings, rows, 2, [_GAPS], main=headings[2], method=method)


def corrected_sentence(differences: Sequence[Difference]) -> str:
    """What people's labels say of them, and where the grader alone says the opposite."""
    if not (tested := [each for each in differences if each.gap]):
        return ""
    clear = [each for each in tested if each.is_clear]
    turned = [each for each in clear if each.is_reversed]
    if len(differences) == 1:
        said = f"Corrected by people's labels, {_in_words(tested[0])}."
        return said + " The grader alone has it the other way round." * bool(turned)
    said = (
        f"Corrected by people's labels, {len(clear):,} of {many(len(tested), 'difference')} "
        f"{'is' if len(clear) == 1 else 'are'} clear."
    )
    if len(tested) < len(differences):
        said += f" The labels cannot yet correct the other {len(differences) - len(tested):,}."
    if turned:
        first = min(turned, key=lambda each: each.p_holm or 0)
        count = f"{len(turned):,} of them the wrong way round{'. For one,' if turned[1:] else ':'}"
        said += f" The grader has {count} {_in_words(first)}."
    return said


def _in_words(found: Difference) -> str:
    assert found.gap is not None
    a, b, gap = found.a, found.b, found.gap
    basis = f"95% interval {display.SHARE.write_gaps(gap.low, gap.high)}"
    basis += f", {b.drawn:,} and {a.drawn:,} labels"
    if not found.is_clear:
        basis = f"{display.points(gap.difference)} points, {basis}"
        return f"{b.group.label} does not clearly differ from {a.group.label} ({basis})"
    size = f"{abs(gap.difference) * 100:.1f} points {'above' if gap.difference > 0 else 'below'}"
    return f"{b.group.label} is {size} {a.group.label} ({basis})"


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
        return [_missing(found.why_not or ""), *[Cell()] * 4]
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
        return _missing("needs more tasks")
    return _about(graded.more_labels)


def _missing(why: str) -> Cell:
    """In a file, the column of figures stays, empty, and the words have one of their own."""
    return Cell(note=why, kind="quiet", values={"": None, "note": why})


def _about(count: int | None) -> Cell:
    return Cell() if count is None else Cell(f"≈{count:,}", values={"": count})
