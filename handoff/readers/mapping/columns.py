"""Sampled records turned sideways: each field, with its value in every record."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, TypeVar

from handoff.readers.mapping.expressions import quote
from scoring.values import InvalidValue, as_name, as_number, as_verdict

MAX_COLUMNS = 600
_MAX_NESTING = 4
_MAX_NAME = 200
_PROBED = 120
# An object with more keys than this, all of them holding more, is a collection and not a record.
_MAX_INNER_OBJECTS = 24
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\dA-Za-z_]+")
# Scripts of South and East Asia, whose sentences may have no spaces.
_UNSPACED = re.compile("[\u0900-\u109f\u1780-\u17ff\u3040-\u30ff\u4e00-\u9fff]")

Item = TypeVar("Item")


@lru_cache(maxsize=8192)
def words_of(name: str) -> tuple[str, ...]:
    """agentA_output2 is agent, a, output, 2."""
    return tuple(word.lower() for word in _WORD.findall(name[:_MAX_NAME]))


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """Up to `count` items from all over, at steps that do not keep time with a loop's."""
    if len(items) <= count:
        return list(items)
    step = len(items) / count
    return [items[int((n + n * 0.618 % 1) * step)] for n in range(count)]


def is_prose(value: Any) -> bool:
    """Sentences or code rather than a label, a path or a hash."""
    if not isinstance(value, str):
        return False
    start = value[:200]
    gaps = len(start.split())
    if gaps > 3 or (gaps > 1 and len(value) > 80):
        return True
    return not start.isascii() and len(_UNSPACED.findall(start)) > 9


@dataclass(eq=False)
class Column:
    expression: str
    path: tuple[str, ...]
    values: list[Any]

    @cached_property
    def present(self) -> list[Any]:
        return [value for value in self.values if value is not None]

    @cached_property
    def probe(self) -> list[Any]:
        """Enough of its values to tell their kind."""
        return spread(self.present, _PROBED)

    @property
    def filled(self) -> float:
        return len(self.present) / max(len(self.values), 1)

    @cached_property
    def name_words(self) -> set[str]:
        return set(words_of(self.path[-1])) if self.path else set()

    @cached_property
    def words(self) -> set[str]:
        return {word for name in self.path for word in words_of(name)}

    @cached_property
    def kind(self) -> str:
        """A table's cells are all text, so text that spells numbers or truth values counts."""
        types = set(map(type, self.present))
        if not types:
            return "empty"
        if dict in types or list in types:
            return "object" if dict in types else "list"
        if all(str(value)[:9].strip().lower() in ("true", "false") for value in self.probe):
            return "boolean"
        return "number" if _share_read_as(as_number, self.probe) > 0.9 else "text"

    @cached_property
    def is_scalar(self) -> bool:
        return self.kind in ("text", "number", "boolean")

    @cached_property
    def is_verdict(self) -> bool:
        return self.is_label and len(self.levels) < 9 and self.reads_as(as_verdict)

    @cached_property
    def labels(self) -> list[str | None]:
        if not self.is_scalar:
            return [None] * len(self.values)
        if self.is_prose:
            return [None if value is None else str(value) or None for value in self.values]
        names = {value: as_name(value) for value in set(self.values)}
        return [names[value] for value in self.values]

    @cached_property
    def levels(self) -> set[str]:
        return {label for label in set(self.labels) if label is not None}

    @cached_property
    def is_prose(self) -> bool:
        texts = [value for value in self.probe if value != ""]
        return self.kind == "text" and sum(map(is_prose, texts)) * 5 > len(texts) * 2

    @cached_property
    def is_json_text(self) -> bool:
        return all(isinstance(value, str) and value.startswith('{"') for value in self.probe)

    @cached_property
    def is_label(self) -> bool:
        return self.is_scalar and not self.is_prose

    @cached_property
    def members(self) -> list[list[Any]]:
        """For some of its lists or objects, their first items."""
        holders = spread([v for v in self.probe if v and isinstance(v, dict | list)], 40)
        room = max(12, 240 // max(len(holders), 1))
        return [list(islice(v.values() if isinstance(v, dict) else v, room)) for v in holders]

    @cached_property
    def sizes(self) -> list[int]:
        """For each record, how many items it has here."""
        return [len(value) if isinstance(value, dict | list) else 0 for value in self.values]

    @cached_property
    def items(self) -> list[Any]:
        return [item for members in self.members for item in members]

    @cached_property
    def inner(self) -> "Column":
        """Its `items`, as a column of their own."""
        return Column("@", (), self.items)

    def follows_from(self, others: Sequence["Column"]) -> bool:
        """Whether records that agree on the others always agree on this."""
        return combinations([*others, self]) == combinations(others)

    def reads_as(self, read: Callable[[Any, str], Any]) -> bool:
        """Whether every one of its values does."""
        return _share_read_as(read, list(set(self.present))) == 1


def combinations(columns: Sequence[Column]) -> int:
    """How many kinds of record the columns tell apart."""
    return len(set(zip(*(column.labels for column in columns), strict=True))) or 1


def _share_read_as(read: Callable[[Any, str], Any], values: list[Any]) -> float:
    """Words for a missing value, such as N/A, count neither way."""
    good = bad = 0
    for value in values:
        try:
            good += not (isinstance(value, str) and len(value) > 40) and read(value, "") is not None
            bad += isinstance(value, str) and len(value) > 40
        except InvalidValue:
            bad += 1
    return good / max(good + bad, 1)


def columns_of(values: list[Any], root: str = "") -> list[Column]:
    """The fields of objects and of the objects in them, in the order they are written."""
    found: list[Column] = []

    def add(items: list[Any], expression: str, path: tuple[str, ...]) -> None:
        objects = [item if isinstance(item, dict) else {} for item in items]
        names = _names_in_order(objects)
        is_collection = len(names) > _MAX_INNER_OBJECTS and all(
            isinstance(value, dict) for value in next(filter(None, objects)).values()
        )
        for name in names:
            # Deep fields give way, so that a wide object cannot crowd out its neighbours.
            if len(found) >= MAX_COLUMNS * (1 if path else 2):
                return
            inner = [item.get(name) for item in objects]
            column = Column(f"{expression}.{quote(name)}".removeprefix("."), (*path, name), inner)
            found.append(column)
            if len(path) + 1 < _MAX_NESTING and not is_collection and column.kind == "object":
                add(inner, column.expression, column.path)

    add(values, root, ())
    return found


def _names_in_order(objects: list[dict[str, Any]]) -> list[str]:
    """The fullest object leads, and a field that it lacks goes after its own predecessor."""
    names: list[str] = []
    for layout in sorted(dict.fromkeys(map(tuple, objects)), key=len, reverse=True):
        if len(names) >= MAX_COLUMNS:
            break
        known, at = set(names), 0
        for name in layout[:MAX_COLUMNS] if not known.issuperset(layout) else ():
            if name not in known:
                names.insert(at, name)
            at = (names.index(name) if name in known else at) + 1
    return [name for name in names if 0 < len(name) <= _MAX_NAME][:MAX_COLUMNS]
