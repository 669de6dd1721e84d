"""Conditions that stand side by side in one record, as the endings or keys of its fields."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations as pairs_of
from itertools import pairwise
from typing import Any

from handoff.readers.mapping import reshaping
from handoff.readers.mapping.columns import Column, spread
from handoff.readers.mapping.draft import texts
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.axes import Axis, has_verdict
from handoff.readers.mapping.draft.runs import any_scope
from handoff.readers.mapping.draft.shapes import names_in, resembles

_TOKEN = re.compile(r"[^\W_]+?(?:\.\d+)?(?:(?![^\W_]|\.\d)|(?<=[a-z])(?=[A-Z]))")


def pivots_of(values: list[Any], columns: list[Column], is_varied: bool) -> Iterator[Axis]:
    """`is_varied`: a model or condition already varies from record to record."""
    shallow = [c for c in columns if len(c.path) <= 2 and c.kind != "empty"][:200]
    found = {tuple(levels) for levels in (*_affixes(shallow), *_siblings(shallow))}
    for levels in sorted(found, key=lambda each: (-len(each), each))[:8]:
        some = spread(values, 24)
        views = [reshaping.unpivot(any_scope(), value, list(levels)) for value in some]
        order = dict.fromkeys(reshaping.level_in(c.path[-1], levels)[0] for c in shallow)
        if any(views):
            axis = Axis(Column(f"unpivot(@, {v.listed(filter(None, order))})", (), views))
            axis.odds = _odds(axis, is_varied, len(values))
            yield axis


def _affixes(columns: list[Column]) -> Iterator[list[str]]:
    """The beginnings, or the endings, that one kind of result has in several columns."""
    levels: dict[tuple[tuple[str, ...], str, str, str], list[str]] = defaultdict(list)
    for column in columns:
        name = column.path[-1]
        tokens = list(_TOKEN.finditer(name))[:8]
        for before, after in pairwise(tokens):
            head, tail = name[: before.end()], name[after.start() :].rstrip(")]")
            for side, stem, level in (("head", head, tail), ("tail", tail, head)):
                if v.has(stem, v.MEASURES, v.RECORD_LIST) and not v.has(level, v.NO_LEVEL):
                    levels[column.path[:-1], side, stem, column.kind].append(level)
        is_keyed = len(column.path) == 2 and v.has(column.path[0], v.MEASURES)
        if is_keyed and not v.has(column.path[0], v.SPEAKER, v.STEP, v.STAGE_LIST):
            levels[column.path[:1], "key", "", column.kind].append(name)
    for names in levels.values():
        own = [name for name in names if not v.has(name, v.JUDGE)]
        if 1 < len(own) <= 24 and not any(v.has(name, v.NO_LEVEL) for name in own):
            yield sorted(own)


def _siblings(columns: list[Column]) -> Iterator[list[str]]:
    """Objects or lists that are alike, beside other fields."""
    holders = [c for c in columns if len(c.path) == 1 and c.kind in ("object", "list")]
    shapes = {c: names_in(spread(c.probe, 5), 2) for c in holders[:40]}
    for first in (c for c in shapes if shapes[c]):
        like = [c for c in shapes if c.kind == first.kind and resembles(shapes[first], shapes[c])]
        if 1 < len(like) <= 24 and not v.are_collections([c.path[0] for c in like]):
            yield sorted(column.path[0] for column in like)


def _odds(axis: Axis, is_varied: bool, records: int) -> float:
    keys = axis.keys
    own = [c for c in axis.inner if c.kind != "object" and _is_each_levels(axis, c)]
    if len(keys) < 2 or not own:
        return -9
    shared = [c for c in axis.inner if c.is_scalar and axis.varies_within(c) == 0]
    nested = any(c.kind == "list" and c.inner.kind == "object" for c in own)
    wrote = any(c.is_scalar and texts.output_odds(c, texts.Evidence()) > 0 for c in own)
    judged = has_verdict(own)
    graded = judged or any(v.is_number(c) and _is_a_score(c) for c in own)
    stage_like = sum(v.is_stage_name(k) or k.isdecimal() or len(k) == 1 for k in keys) / len(keys)
    odds = -1.5 + 1.2 * graded + 1.2 * (graded and wrote) + 0.8 * judged
    odds += 2.0 * (v.are_levels(keys) or v.are_models(keys))
    odds -= (1.5 if judged and any(v.has(key, v.BASELINE) for key in keys) else 3.5) * stage_like
    odds -= 2.0 * any(c not in own for c in _verdicts(shared))
    if nested and not wrote:
        are_parts = any(v.has(key, v.STAGE_LIST, v.DETAIL_LIST, v.TOTALS) for key in keys)
        return odds + (0.8 if records < 3 else -0.5) - 3 * are_parts
    has_more = any(c.is_prose and texts.name_odds(c) > 1 for c in shared) or any(
        c.kind == "list" and c not in own and v.says(c, v.STAGE_LIST, v.ROLES) for c in axis.inner
    )
    if not graded:
        return odds - 2.2 * has_more - 1.5 * (not wrote) - 0.7 * is_varied
    # One text with several sets of scores was measured in several ways, not run in several.
    is_plain = judged and any(v.has(key, v.BASELINE) for key in keys)
    return (
        odds if wrote or is_plain else odds - (1.0 if judged else 2.5) * is_varied - 2.5 * has_more
    )


def _is_a_score(column: Column) -> bool:
    is_fraction = any("." in level for level in column.levels)
    return v.says(column, v.SCORE) or (is_fraction and not v.says(column, v.DURATION, ("cost",)))


def _verdicts(columns: list[Column]) -> list[Column]:
    return [c for c in columns if len(c.levels) > 1 and has_verdict([c])]


def _is_each_levels(axis: Axis, column: Column) -> bool:
    """Whether most levels have the field, each with a value of its own."""
    if column.filled <= 0.5:
        return False
    values = iter(column.values)
    rows = [[next(values) for _ in members] for members in axis.holder.members]
    return any(
        x is not None and y is not None and x != y for row in rows for x, y in pairs_of(row, 2)
    )
