"""Every likely answer to "what is one run" for files of one shape, best first."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from handoff.readers.mapping.columns import Column, columns_of, spread
from handoff.readers.mapping.draft import grouping, texts
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.axes import axes_of, has_verdict
from handoff.readers.mapping.draft.design import is_condition
from handoff.readers.mapping.draft.pivots import pivots_of
from handoff.readers.mapping.draft.profile import Sampled
from handoff.readers.mapping.draft.runs import Runs, runs_of, tuple_columns
from handoff.readers.mapping.draft.shapes import names_in
from handoff.readers.mapping.expressions import quote
from handoff.readers.mapping.language import Mapping
from handoff.readers.results import Entry

_MAX_STEPS = 6
_BRANCHES = 3
_HOPELESS = -4.0
_KEPT = 4
_VALUES = 240


@dataclass(eq=False)
class Layout:
    documents: list[Sampled]
    keys: Mapping
    odds: float

    @cached_property
    def runs(self) -> Runs:
        return runs_of(self.documents, self.keys)


def layouts_of(documents: list[Sampled]) -> tuple[list[Layout], list[Layout]]:
    """Also gives other lists of records that the same files hold, apart from the best one's."""
    values = [value for document in documents for value in document.values]
    start: Mapping = {}
    if header := _header(documents):
        start["header"] = quote(header)
        values = [x for x in values if not isinstance(x, dict) or header not in x]
    lines = [e.data for document in documents for e in document.found if isinstance(e, Entry)]
    # A line that is a list is one run's turns, unless its items have verdicts as runs do.
    are_lists = len(lines) > len(documents) and all(isinstance(line, list) for line in lines)
    steps = ["[@]"] if are_lists and not has_verdict(columns_of(values[:_VALUES])) else []
    values = lines if steps else values
    is_varied = len(documents) > 1 and len(values) > 3 * len(documents)
    found = sorted(
        _descents(spread(values, _VALUES), steps, 0, is_varied), key=lambda each: -each[1]
    )
    layouts = [Layout(documents, start | keys, odds) for keys, odds in found[:_KEPT]]
    layouts = [layout for layout in layouts if layout.odds > layouts[0].odds + _HOPELESS]
    for layout in layouts[:2]:
        if "tree" in layout.keys or layout.odds < layouts[0].odds - 2 or not layout.runs.records:
            continue
        if fill := grouping.filled_columns(layout.runs):
            layout.keys = layout.keys | {"fill": fill}
            del layout.runs
        parents = len({id(record.parents[-1]) for record in layout.runs.records if record.parents})
        for keys, odds in grouping.groupings_of(layout.runs):
            grouped = Layout(documents, layout.keys | keys, layout.odds + odds)
            # Rows that are gathered just as the file had them are the level above, already listed.
            if len(grouped.runs.records) != parents:
                layouts.append(grouped)
    layouts.sort(key=lambda layout: -layout.odds)
    branches = {_branch(layouts[0].keys): layouts[0]}
    if len(values) == len(documents) and _branch(layouts[0].keys):
        for keys, odds in found:
            if (name := _branch(keys)) and odds > 0 and not v.has(name, v.SUMMARY, v.ASIDE):
                branches.setdefault(name, Layout(documents, keys, odds))
    return layouts, list(branches.values())[1:]


def _branch(keys: Mapping) -> str | None:
    """The field of the file that a layout goes into, if it keeps to one."""
    first: str = next(iter(keys.get("records", [])), "@")
    return None if "@" in first or "(" in first else first


def _descents(
    values: list[Any], steps: list[str], odds: float, is_varied: bool
) -> Iterator[tuple[Mapping, float]]:
    """The values themselves as the runs, and whatever lies further down."""
    columns = columns_of(values)
    keys: Mapping = {"records": steps} if steps else {}
    if tree := next((c for c in columns if len(c.path) == 1 and _is_recursive(c)), None):
        yield keys | {"tree": tree.expression}, odds + 4
    yield keys, odds + _fitness(values, columns)
    labels = [c for c in columns if len(c.path) == 1 and c.is_label and len(c.levels) > 1]
    is_varied |= any(is_condition(c) or v.are_models(c.levels) for c in labels)
    if len(steps) == _MAX_STEPS:
        return
    axes = [
        *axes_of(values, columns, steps in ([], ["[@]"])),
        *pivots_of(values, columns, is_varied),
    ]
    if steps and steps[-1].startswith("unpivot(") and len(values) > 1:
        # What the levels share would be read once for each of them.
        axes = [
            a
            for a in axes
            if a.holder.values[0] is None or a.holder.values[0] != a.holder.values[1]
        ]
    axes.sort(key=lambda axis: -axis.odds)
    for axis in axes[: _BRANCHES + (not steps)]:
        is_near = axis.odds > _HOPELESS and (not steps or axis.odds > axes[0].odds - 3)
        if is_near or (not steps and axis.own_odds > 2):
            inner = [item for item in axis.holder.items if item is not None]
            further = [*steps, axis.holder.expression]
            yield from _descents(inner, further, odds + axis.odds, is_varied or bool(axis.keys))


def _fitness(values: list[Any], columns: list[Column]) -> float:
    """Runs have texts or measures of their own. A bare list, or a table of means, is unlike one."""
    if not columns:
        inner = Column("", (), values)
        if inner.is_prose:
            return -1
        is_tuple = len(tuple_columns(values)) > 1
        return -3 if inner.kind != "list" or not any(texts.texts_in(values[:3])) else is_tuple - 1.5
    return -3.0 * are_totals(columns)


def are_totals(columns: list[Column]) -> bool:
    """Means and counts over runs, with no text."""
    numbers = [c for c in columns if v.is_number(c)]
    summed = [c for c in numbers if v.named(c, v.AVERAGE)]
    counted = any(c.name_words in ({"n"}, {"count"}, {"total"}) for c in numbers)
    is_summed = len(summed) * 3 >= len(numbers) > 0 or (counted and bool(summed))
    is_detailed = any(c.is_prose or (c.kind == "boolean" and len(c.values) > 50) for c in columns)
    if any(v.is_number(c) and v.named(c, ("accuracy",)) and c.is_verdict for c in summed):
        return False
    return is_summed and not is_detailed and len(columns[0].values) < 200


def _is_recursive(column: Column) -> bool:
    return column.kind == "list" and any(
        isinstance(item, dict) and isinstance(item.get(column.path[0]), list)
        for item in column.items
    )


def _header(documents: list[Sampled]) -> str | None:
    """A field of a first line that the other lines lack, where that line is unlike them."""
    first, *rest = documents[0].values[:12]
    if len(rest) < 2 or not isinstance(first, dict) or documents[0].was_table:
        return None
    names, usual = names_in([first], 1), names_in(rest, 1)
    own = [
        key
        for key in first
        if first[key] and not any(isinstance(x, dict) and key in x for x in rest)
    ]
    return own[0] if own and len(names & usual) * 3 < len(usual) else None
