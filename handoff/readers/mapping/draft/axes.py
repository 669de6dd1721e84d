"""Ways to go one level down into records, each with the odds that it leads to runs.

The items of a list, the keys of an object and the suffixes of columns are all axes. Along one lie
either more runs (tasks, conditions, repeats) or the stages of one run.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations as pairs_of
from typing import Any

from handoff.readers.mapping import reshaping
from handoff.readers.mapping.columns import Column, columns_of, spread, words_of
from handoff.readers.mapping.draft import texts, verdicts
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.design import is_condition
from handoff.readers.mapping.draft.lists import parent_link
from handoff.readers.mapping.draft.runs import any_scope
from handoff.readers.mapping.draft.shapes import is_keyed


@dataclass(eq=False)
class Axis:
    """`holder` has, for each record, the list or object whose items the axis gives."""

    holder: Column
    odds: float = 0.0
    # The odds if nothing else were there.
    own_odds: float = 0.0

    @cached_property
    def keys(self) -> set[str]:
        return {key for x in self.holder.probe if isinstance(x, dict) for key in list(x)[:200]}

    @cached_property
    def inner(self) -> list[Column]:
        return [c for c in columns_of(self.holder.items) if len(c.path) <= 2]

    def varies_within(self, column: Column) -> float:
        """The share of a record's items that the field tells apart, beyond the first."""
        labels, spare, distinct = iter(column.labels), 0, 0
        for members in self.holder.members:
            distinct += len({next(labels) for _ in members}) - 1
            spare += len(members) - 1
        return distinct / max(spare, 1)


def axes_of(values: list[Any], columns: list[Column], is_top: bool) -> list[Axis]:
    found = [Axis(holder) for holder in _holders(values, columns, is_top)]
    # What lies under one of several like keys is reached by way of all of them.
    axes = [a for a in found if not any(_is_inside(a, o) and len(o.keys) > 1 for o in found)]
    weights = {axis: _weight(axis.holder.values) for axis in axes}
    outermost = [a for a in axes if not any(_is_inside(a, other) for other in axes)]
    total = sum(weights[axis] for axis in outermost) or 1
    for axis in axes:
        # Other data beside it is left behind, and so are the records that lack it.
        lost = 5 * (1 - min(weights[axis] / total, 1)) + 4 * (1 - axis.holder.filled)
        axis.own_odds = _odds(axis, columns, len(values))
        axis.odds = axis.own_odds - lost
    return axes


def _holders(values: list[Any], columns: list[Column], is_top: bool) -> Iterator[Column]:
    itself = Column("@", (), values)
    for column in (itself, *(c for c in columns if len(c.path) <= 3)):
        inner = column.inner if column.kind in ("list", "object") else None
        if (
            inner is None
            or inner.kind not in ("list", "object")
            or (column is itself and is_top and column.kind == "list")
        ):
            continue
        objects = [x for x in spread(column.probe, 6) if isinstance(x, dict) and x]
        if column.kind == "list" or sum(map(_may_be_keyed, objects)) * 2 > len(objects):
            yield column
            if column is itself and inner.kind == "object":
                return
    if itself.kind == "object" and min(itself.sizes) > 7 and all(c.is_prose for c in columns):
        yield itself
    lists = [c for c in columns if len(c.path) == 1 and c.kind == "list" and c.items]
    sizes = {c.sizes[0] for c in lists}
    are_columns = len(lists) > 1 and not any(isinstance(c.items[0], dict) for c in lists)
    if is_top and are_columns and len(sizes) == 1 and sizes.pop() > 3:
        turned = [reshaping.side_by_side(any_scope(), value) for value in spread(values, 20)]
        yield Column("side_by_side(@)", ("rows",), turned)


def _may_be_keyed(value: dict[str, Any]) -> bool:
    """One key alone may be a model's or a task's. Words for a file's parts are neither."""
    if v.are_collections(list(value)[:50]):
        return False
    return is_keyed(value) or [*map(type, value.values())] in ([dict], [list])


def _is_inside(axis: Axis, other: Axis) -> bool:
    own, outer = axis.holder.path, other.holder.path
    return (
        "(" not in axis.holder.expression and len(outer) < len(own) and own[: len(outer)] == outer
    )


def _weight(value: Any, room: int = 4096) -> float:
    """About how much data it is, from a few of its items at each level."""
    if not isinstance(value, dict | list):
        return min(len(value), 2_000) + 8 if isinstance(value, str) else 8
    items = list(value.values()) if isinstance(value, dict) else value
    is_record = isinstance(value, dict) and len(value) < 30
    if not room:
        return 20 * len(items)
    some = items if is_record else spread(items, 4)
    inner = room // (2 if is_record else 4)
    return sum(_weight(item, inner) for item in some) * len(items) / max(len(some), 1)


def _odds(axis: Axis, around: list[Column], records: int) -> float:
    holder, inner = axis.holder, axis.inner
    outside = [c for c in around if holder.path and c.path[: len(holder.path)] != holder.path]
    outside = [c for c in outside if len(c.path) <= 2 and c.is_scalar]
    size = sum(len(x) for x in holder.probe if isinstance(x, dict | list)) / len(holder.probe)
    is_run = size < 8 or records > size
    odds = 1.0 if records < 3 else 0.0
    odds += 1.5 * (size >= 15 and size > records) + 1.0 * _has_totals(outside)
    odds += 2.0 * v.named(holder, v.RECORD_LIST) - 3.0 * v.named(holder, v.STAGE_LIST)
    odds -= 3.0 * (v.named(holder, v.DETAIL_LIST) and records > 1)
    own_verdict = has_verdict(outside) and is_run
    odds += -3.5 if own_verdict else 2.0 * has_verdict(inner)
    odds -= 1.5 * (is_run and any(c.is_prose and texts.name_odds(c) > 2 for c in outside))
    odds += _key_odds(axis, records)
    if not inner:
        holds_text = any(isinstance(y, str) for x in holder.items if isinstance(x, list) for y in x)
        return odds + (-1.5 if holds_text and holder.path and records > 2 else 1.0)
    labels = [c for c in inner if c.is_scalar and len(c.path) == 1]
    told = {column: axis.varies_within(column) for column in labels}
    named = [c for c in labels if v.best([c], v.STAGE, v.is_label, (*v.NUMBER, "name"))]
    asks = [c for c in labels if v.named(c, v.TASK, v.GIVEN)]
    asks = [
        c
        for c in asks
        if (v.named(c, v.START) if c.is_prose else c.name_words <= {*v.TASK, *v.NUMBER})
    ]
    sets = [c for c in labels if is_condition(c) or v.best([c], v.REPEAT, v.is_label, v.NUMBER)]
    has_own_input = any(told[c] > 0.05 for c in asks) and not _flows(axis)
    if any(told[c] > 0.9 or (told[c] > 0 and not has_own_input) for c in named):
        odds -= 1.5 if all(v.named(c, v.STEP_OR_REPEAT) for c in named) else 3
    odds += 2.5 * has_own_input + 2.5 * any(told[c] > 0 for c in sets) - 3.0 * _flows(axis)
    odds += 1.0 * any(told[c] > 0 for c in labels if v.named(c, v.MODEL))
    odds += 0.7 * any(v.says(c, v.SCORE) for c in inner)
    has_stages = any(not c.is_scalar and v.named(c, v.STAGE_LIST) for c in inner)
    is_tree = bool(holder.path) and any(c.path == holder.path[-1:] for c in inner)
    odds += 2.5 * has_stages - 9 * is_tree - 3 * (records > 1 and bool(parent_link(inner)))
    if own_verdict and records > 2:
        # What has a verdict of its own is a run, and its items are tries or steps.
        return min(odds, -1.0 if any(told[c] > 0 and is_condition(c) for c in sets) else -2.0)
    return odds


def _key_odds(axis: Axis, records: int) -> float:
    keys = axis.keys
    if not keys:
        return 0
    if sum(map(v.is_stage_name, keys)) * 2 > len(keys) and not v.are_levels(keys):
        return -3
    if all(key.isdecimal() for key in keys):
        return 1.5 if records < 3 else -2
    if sum(v.has(key, v.NO_LEVEL) and len(words_of(key)) < 3 for key in keys) > 0.7 * len(keys):
        return -2
    are_agents = v.named(axis.holder, v.SPEAKER, v.STAGE_LIST)
    return 2.5 if v.are_levels(keys) or (v.are_models(keys) and not are_agents) else 0.7


def has_verdict(columns: list[Column]) -> bool:
    return any(claim.odds >= verdicts.LIKELY for claim in verdicts.claims_among(columns))


def _has_totals(columns: list[Column]) -> bool:
    return any(v.is_number(c) and v.named(c, v.AVERAGE) for c in columns)


def _flows(axis: Axis) -> bool:
    """Whether what one item wrote is in what the next one received."""
    prose = [column for column in axis.inner if column.is_prose][:6]
    return any(
        texts.comes_back(first.values[:-1], second.values[1:])
        and not texts.comes_back(first.values, second.values)
        and not texts.comes_back(first.values[:-1], first.values[1:])
        for a, b in pairs_of(prose, 2)
        for first, second in ((a, b), (b, a))
    )
