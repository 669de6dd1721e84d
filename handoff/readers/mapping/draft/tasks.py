"""Which column names the task: the finest one that comes back under every condition."""

import math
from collections import Counter

from handoff.readers.mapping.columns import Column, combinations
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.places import essence_of

_KINDS = ("type", "category", "kind", "hash", "sha")
_LIKELY, _SURE = 2.0, 4.5


def task_among(columns: list[Column], places: list[Column]) -> Column | None:
    """A file's name or a key is the task only where no field surely is."""
    ranked = [(_task_odds(column, column in places, places), column) for column in columns]
    ranked = [pair for pair in ranked if pair[0] > _SURE and pair[1] not in places] or ranked
    odds, task = max(ranked, key=lambda pair: pair[0], default=(0.0, None))
    return task if odds > _LIKELY else None


def _task_odds(column: Column, is_place: bool, places: list[Column]) -> float:
    levels, words = column.levels, column.name_words
    if not levels or column.kind == "boolean" or any("." in x for x in _numbers(column)):
        return 0
    is_figure = v.is_number(column) and not (words <= {*v.TASK, *v.NUMBER} or v.named(column, v.ID))
    is_result = v.says(column, v.OUTCOMES, v.ROLES, ("tokens", "count"))
    if is_place:
        odds = _place_task_odds(column, places)
    elif is_result and not v.named(column, ("id",)):
        return 0
    elif column.is_prose:
        odds = 2.1 if v.named(column, v.START, v.TASK) else -1.0 - 9 * column.is_json_text
        odds -= 2 * v.says(column, ("system", "template"), v.KEY)
    elif is_figure or v.named(column, v.CONDITION, v.STAGE, _KINDS):
        return 0
    elif v.named(column, v.TASK):
        odds = 3.0 if v.named(column, v.NUMBER) else 2.5 if words <= {*v.TASK, *v.NAMING} else 1.0
    elif v.named(column, v.CHAIN, ("uuid", "timestamp", "date", "request", "call", "parent")):
        odds = -2.0
    elif v.named(column, v.NAMING, ("file", "filename", "target")):
        odds = 2.2 if v.named(column, ("id",)) or words <= {*v.NUMBER} else 1.0
    else:
        odds = -0.5 if v.is_text(column) and len(levels) > 7 else -9
    counts = Counter(filter(None, column.labels)).values()
    comes_back = (sum(n for n in counts if n > 1) / sum(counts)) ** 2 * (len(levels) > 1)
    fineness = 0.35 * math.log2(min(len(levels), 256))
    return odds + 1.6 * comes_back + fineness - 3 * (1 - column.filled) - 0.1 * len(column.path)


def _place_task_odds(column: Column, places: list[Column]) -> float:
    levels = column.levels
    if len(levels) < 2 or v.are_models(levels) or any(v.has(x, v.BASELINE) for x in levels):
        return 2.0 if column.is_prose else -9
    numbered = all(any(map(str.isdecimal, x)) for x in levels) and bool(essence_of(column).levels)
    # A key or name is a task's only if it is as fine as the runs: no level holds a list of them.
    is_finest = combinations(places) * 8 > len(column.values)
    if not is_finest or (column.path == ("folder",) and len(levels) < 8):
        return -9
    return 2.2 if column.is_prose or len(levels) > 12 else 1.2 if numbered else -1.5


def _numbers(column: Column) -> set[str]:
    return column.levels if v.is_number(column) else set()
