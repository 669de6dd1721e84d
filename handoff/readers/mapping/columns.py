"""Sampled records turned sideways: each field, with its value in every record."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from handoff.readers.mapping.expressions import quote
from scoring.values import InvalidValue, as_name, as_number, as_verdict

MAX_COLUMNS = 600
_MAX_NESTING = 4
_MAX_NAME = 200
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\dA-Za-z_]+")


def words_of(name: str) -> list[str]:
    """agentA_output2 is agent, a, output, 2."""
    return [word.lower() for word in _WORD.findall(name)]


@dataclass(eq=False)
class Column:
    expression: str
    path: tuple[str, ...]
    values: list[Any]

    @cached_property
    def present(self) -> list[Any]:
        return [value for value in self.values if value is not None]

    @cached_property
    def name_words(self) -> set[str]:
        return set(words_of(self.path[-1])) if self.path else set()

    @cached_property
    def words(self) -> set[str]:
        return set(words_of(" ".join(self.path)))

    @cached_property
    def kind(self) -> str:
        """A table's cells are all text, so text that spells numbers or truth values counts."""
        if not self.present:
            return "empty"
        for kind, container in (("object", dict), ("list", list)):
            if any(isinstance(value, container) for value in self.present):
                return kind
        if all(str(value).strip().lower() in ("true", "false") for value in self.present):
            return "boolean"
        return "number" if self._reads_as(as_number) else "text"

    @cached_property
    def is_scalar(self) -> bool:
        return self.kind in ("text", "number", "boolean")

    @cached_property
    def is_verdict(self) -> bool:
        return self.is_scalar and self._reads_as(as_verdict)

    @cached_property
    def labels(self) -> list[str | None]:
        return [as_name(value) if self.is_scalar else None for value in self.values]

    @cached_property
    def levels(self) -> set[str]:
        return {label for label in self.labels if label is not None}

    @cached_property
    def is_prose(self) -> bool:
        """Sentences or code rather than labels."""
        texts = [value for value in self.present if isinstance(value, str) and value]
        wordy = sum(len(text[:200].split()) > 3 or len(text) > 80 for text in texts)
        return self.kind == "text" and wordy * 2 > len(texts)

    @cached_property
    def is_json_text(self) -> bool:
        return all(isinstance(value, str) and value.startswith('{"') for value in self.present)

    @cached_property
    def is_label(self) -> bool:
        return self.is_scalar and not self.is_prose

    @cached_property
    def items(self) -> list[Any]:
        """The items of all its lists."""
        return [item for value in self.present if isinstance(value, list) for item in value[:100]]

    def follows_from(self, others: Sequence["Column"]) -> bool:
        """Whether records that agree on the others always agree on this."""
        seen: dict[tuple[str | None, ...], str | None] = {}
        rows = zip(self.labels, *(other.labels for other in others), strict=True)
        return all(seen.setdefault(tuple(key), label) == label for label, *key in rows)

    def _reads_as(self, read: Any) -> bool:
        try:
            return bool({read(value, "") for value in self.present} - {None})
        except InvalidValue:
            return False


def columns_of(values: list[Any], root: str = "") -> list[Column]:
    """The fields of objects and of the objects in them, in the order they are written."""
    found: list[Column] = []

    def add(items: list[Any], expression: str, path: tuple[str, ...]) -> None:
        for name in _names_in_order(items):
            inner = [item.get(name) if isinstance(item, dict) else None for item in items]
            column = Column(f"{expression}.{quote(name)}".removeprefix("."), (*path, name), inner)
            # Deep fields give way, so that a wide object cannot crowd out its neighbours.
            if len(found) < MAX_COLUMNS * (1 if path else 2):
                found.append(column)
                if len(path) + 1 < _MAX_NESTING and column.kind == "object":
                    add(inner, column.expression, column.path)

    add(values, root, ())
    return found


def _names_in_order(items: list[Any]) -> list[str]:
    """The fullest object leads, so that a field which others lack still has its place."""
    objects = sorted((item for item in items if isinstance(item, dict)), key=len, reverse=True)
    names = dict.fromkeys(name for item in objects for name in item)
    return [name for name in names if 0 < len(name) <= _MAX_NAME][:MAX_COLUMNS]
