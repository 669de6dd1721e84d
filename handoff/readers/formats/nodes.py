"""Walking a log that may be damaged: a wrong type names its place, and costs one record."""

import json
import re
from collections.abc import Callable, Container, Generator, Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.results import Entry, Problem, Unreadable
from scoring.values import (
    MAX_DEPTH,
    InvalidValue,
    Json,
    as_count,
    as_list,
    as_name,
    as_number,
    as_object,
    as_text,
    as_verdict,
    storable,
    unexpected,
)

Found = Iterator[Entry | Problem]
_RESULT_FIELD = re.compile(
    r"(^|_)(pass(ed)?|correct|success|scores?|reward|verdict|outcome|label|grade|checks?|results?"
    r"|condition|variant|arm|expected|answer|truth|stages?|hops?)($|_)",
    re.IGNORECASE,
)


class Node:
    """A JSON value and its path. What is missing or null is empty; a wrong type raises."""

    __slots__ = ("path", "value")

    def __init__(self, value: Any, path: str = "") -> None:
        self.value = value
        self.path = path

    def __getitem__(self, key: str) -> "Node":
        return Node(self.fields.get(key), f"{self.path}.{key}" if self.path else key)

    def __iter__(self) -> Iterator["Node"]:
        for index, item in enumerate(as_list(self.value, self.path or "record")):
            yield Node(item, f"{self.path}[{index}]")

    def __bool__(self) -> bool:
        return bool(self.value)

    def first(self, *keys: str) -> "Node":
        """The first of these fields that is not null."""
        fields = self.fields
        return self[next((key for key in keys if fields.get(key) is not None), keys[0])]

    def cased(self, *keys: str) -> "Node":
        """As `first`, for formats that spell `a_field` as `aField` in some of their exports."""
        return self.first(*(spelt for key in keys for spelt in (key, camel(key))))

    def decoded(self) -> "Node":
        """JSON inside a string. Exporters cut long values, and what is cut stays text."""
        if isinstance(self.value, str) and self.value.lstrip().startswith(("[", "{")):
            try:
                return Node(json.loads(self.value), self.path)
            except ValueError:
                return self
        return self

    def items(self) -> list[tuple[str, "Node"]]:
        return [(key, self[key]) for key in self.fields]

    def keep(self, *keys: str) -> Json:
        """Those of these fields that hold something, to be kept with a chain as they are."""
        fields = self.fields
        return {key: fields[key] for key in keys if fields.get(key) not in (None, "", [], {})}

    def one_or_many(self) -> list["Node"]:
        if isinstance(self.value, list):
            return list(self)
        return [] if self.value is None else [self]

    @property
    def fields(self) -> Json:
        return as_object(self.value, self.path or "record")

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else as_text(self.value) or ""

    @property
    def name(self) -> str | None:
        return as_name(self.value)

    @property
    def count(self) -> int | None:
        return as_count(self.value, self.path)

    @property
    def number(self) -> float | None:
        return as_number(self.value, self.path)

    @property
    def verdict(self) -> bool | None:
        return as_verdict(self.value, self.path)

    @property
    def seconds_as_ms(self) -> float | None:
        seconds = self.number
        return None if seconds is None else seconds * 1000

    @property
    def time(self) -> float | None:
        """Seconds since 1970, from ISO 8601 (UTC unless it says otherwise) or milliseconds."""
        if not isinstance(self.value, str):
            return None if self.number is None else self.number / 1000
        try:
            moment = datetime.fromisoformat(self.value)
        except ValueError:
            raise unexpected(self.value, self.path, "a time such as 2030-01-31T12:00:00Z") from None
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


@cache
def camel(key: str) -> str:
    first, *others = key.split("_")
    return first + "".join(word.title() for word in others)


def peek(value: Any, *keys: str) -> Any:
    """The value under these keys, or None, whatever the shape. For recognisers."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def has(value: Any, *keys: str) -> bool:
    return isinstance(value, dict) and all(key in value for key in keys)


def has_cased(value: Any, *keys: str) -> bool:
    return isinstance(value, dict) and all(key in value or camel(key) in value for key in keys)


def has_results(value: Any, own: Container[str] = ()) -> bool:
    """Whether an experiment added fields to a format's `own`, which its reader would lose."""
    return isinstance(value, dict) and any(_RESULT_FIELD.search(k) for k in value if k not in own)


def head(document: Document) -> list[Any]:
    """The first few records, be they lines, items of an array or the document itself."""
    if not document.is_lines:
        return leading(document.first)
    lines = (entry.data for entry in islice(document.entries(), 5) if isinstance(entry, Entry))
    return [record for line in lines for record in leading(line)]


def records(document: Document) -> Iterator[Node | Problem]:
    """Each line, or each item of an array."""
    for entry in document.entries():
        if isinstance(entry, Entry):
            yield from Node(entry.data, entry.where).one_or_many()
        else:
            yield entry


def sound(found: Iterable[Node | Problem]) -> Generator[Problem, None, list[Node]]:
    """Yields the problems and returns the rest: `nodes = yield from sound(found)`."""
    nodes = []
    for item in found:
        if isinstance(item, Problem):
            yield item
        else:
            nodes.append(item)
    return nodes


def leading(value: Any) -> list[Any]:
    """A list's first few items, so that one damaged record does not hide a format."""
    return value[:5] if isinstance(value, list) else [value]


def contained(file: str, where: str, found: Iterable[Entry | Problem]) -> Found:
    """What `found` yields until it meets damage, which becomes a problem at `where`."""
    try:
        yield from found
    except InvalidValue as error:
        yield Problem(file, where, storable(str(error)))
    except Unreadable as error:
        yield Problem(file, ", ".join(filter(None, [where, error.where])), storable(str(error)))
    except RecursionError:
        yield Problem(file, where, f"nested deeper than the limit of {MAX_DEPTH} levels")


def each_value(document: Document, read: Callable[[Node], Found]) -> Found:
    """Reads the document, or each of its lines."""
    for entry in document.entries():
        if isinstance(entry, Problem):
            yield entry
        else:
            root = Node(entry.data, entry.where)
            yield from contained(document.source.path, "", read(root))


def each_record(file: str, records: Iterable[Node], convert: Callable[[Node], Json]) -> Found:
    """A chain for each record, or the problem that lost it."""

    def entry(record: Node) -> Found:
        if not record:
            raise InvalidValue("the record is empty")
        yield Entry(convert(Node(record.value)), record.path)

    for record in records:
        yield from contained(file, record.path, entry(record))
