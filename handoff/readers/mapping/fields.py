"""What a mapping editor shows: the fields that it can pick from, and those still unused."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.mapping.chains import ChainBuilder
from handoff.readers.mapping.columns import Column, columns_of
from handoff.readers.mapping.expressions import literal
from handoff.readers.mapping.language import Plan
from handoff.readers.mapping.reader import MappedReader, ShapeReader
from handoff.readers.mapping.records import items_of
from handoff.readers.mapping.samples import (
    context_columns,
    is_storable,
    path_columns,
    sample_files,
    sample_records,
)
from handoff.readers.mapping.scope import Scope, TooCostly
from handoff.readers.reading import unpacked
from handoff.readers.sources import Source
from scoring.values import InvalidValue, as_number, as_text, clean, excerpt, storable

_FILES = 30
_RECORDS = 150
_SAMPLES = 3
_CATEGORIES = 8
_TOP_GRADE = 10


@dataclass(frozen=True)
class Field:
    """`kind` is text, number, boolean, list, object or empty.

    `unused` is true where the mapping leaves the field on the chain or call as it is.
    """

    expression: str
    kind: str
    samples: list[str]
    unused: bool = False
    # The values of a field that has only a few, such as a judge's grades.
    categories: tuple[str, ...] = ()
    # Where it is a scale such as 1 to 5, the grades from which a run might pass.
    pass_marks: tuple[float, ...] = ()


@dataclass(frozen=True)
class Fields:
    """`stages` and `checks` go with the mapping's entries: the fields that each can pick from."""

    record: list[Field]
    stages: list[list[Field]]
    checks: list[list[Field]]
    # For a stage within a stage, by the index at each level.
    inner: dict[tuple[int, ...], list[Field]] = field(default_factory=dict)

    @property
    def unused(self) -> list[str]:
        """The record's unused fields, then those of its stages' items."""
        own = [field.expression for field in self.record if field.unused]
        return own + [
            f"stages[{index}]: {field.expression}"
            for index, fields in enumerate(self.stages)
            for field in fields
            if field.unused and fields is not self.record
        ]


def survey(sources: Iterable[Source], mapping: Any, reading: int = 0) -> Fields:
    """The fields of the first records under one of a mapping's readings.

    Raises only InvalidMapping.
    """
    reader = MappedReader(mapping).shapes[reading]
    with unpacked(sources) as (files, _), suppress(TooCostly):
        samples = [_Sample(reader.plan, scope) for scope in sample_scopes(files, reader)]
        return _fields(reader.plan, samples)
    return _fields(reader.plan, [])


def sample_scopes(files: list[Source], reader: ShapeReader) -> Iterator[Scope]:
    """The first records of unpacked files, each with what is joined to it."""
    for _problem in reader.load_joins(files, max_records=10 * _RECORDS):
        continue
    chosen = sample_files([source for source in files if reader.selects(source)], _FILES)
    for source in chosen:
        for record in sample_records(Document(source), reader.plan, _RECORDS // len(chosen)):
            with suppress(InvalidValue):
                yield reader.scope(record)


class _Sample:
    def __init__(self, plan: Plan, scope: Scope) -> None:
        self.scope = scope
        builder = ChainBuilder(plan, replace(scope), {})
        self.ledger = builder.ledger
        # A mapping that is still being edited may fail part of the way.
        with suppress(InvalidValue):
            builder.build()

    def items(self, spec: Plan, source: Any) -> list[Any]:
        """The first items of a stage's or check's `each`."""
        with suppress(InvalidValue):
            found = spec["each"].evaluate(source, self.scope)
            self.ledger.alive.append(found)
            items = [item for _, item in items_of(found, "")][:10]
            clean(items)
            return items
        return []


def _fields(plan: Plan, samples: list[_Sample]) -> Fields:
    records = [sample.scope.record for sample in samples]
    values = [(sample, sample.scope.record.value) for sample in samples]
    own = _described(values)
    for name in plan.get("joins", {}):
        joined = [(sample, sample.scope.joined[name]) for sample in samples]
        own += _described(joined, f"joined({literal(name)})")
    if any(record.rows for record in records):
        own.append(_field(Column("rows()", (), [record.rows for record in records])))
    own += map(_field, [*context_columns(records), *path_columns(records)])

    stages = dict(_entries(plan.get("stages", []), values, own))
    return Fields(
        own,
        [fields for place, fields in stages.items() if len(place) == 1],
        [fields for _, fields in _entries(plan.get("checks", []), values, own)],
        {place: fields for place, fields in stages.items() if len(place) > 1},
    )


def _entries(
    specs: list[Plan], values: list[tuple[_Sample, Any]], fields: list[Field]
) -> Iterator[tuple[tuple[int, ...], list[Field]]]:
    """Each entry's place and fields. Without `each`, they are those of what holds it."""
    for index, spec in enumerate(specs):
        items, own = values, fields
        if "each" in spec:
            items = [(s, item) for s, value in values[:_RECORDS] for item in s.items(spec, value)]
            own = _described(items)
        yield (index,), own
        for place, inner in _entries(spec.get("stages", []), items, own):
            yield (index, *place), inner


def _described(pairs: list[tuple[_Sample, Any]], root: str = "") -> list[Field]:
    values = [value for _, value in pairs]
    if not any(isinstance(value, dict) for value in values):
        return [_field(Column(root or "@", (), values))] if values else []
    left = [
        sample.ledger.leftovers(value)
        for sample, value in pairs
        if value is not None and is_storable(value)
    ]
    times_left = {column.expression: len(column.present) for column in columns_of(left, root)}
    return [
        _field(c, c.kind != "object" and times_left.get(c.expression) == len(c.present))
        for c in columns_of(values, root)
    ]


def _field(column: Column, unused: bool = False) -> Field:
    shown: dict[str, None] = {}
    for value in column.present[: 10 if column.kind in ("list", "object") else None]:
        with suppress(InvalidValue):
            shown[excerpt(as_text(_masked(column, value)) or "", 120)] = None
        if len(shown) == _SAMPLES:
            break
    expression, few = storable(column.expression), _categories(column)
    return Field(expression, column.kind, list(shown), unused, few, _pass_marks(column))


def _pass_marks(column: Column) -> tuple[float, ...]:
    is_measure = column.kind == "number" and column.name_words.isdisjoint(("id", "idx", "index"))
    if not is_measure or column.is_verdict or not column.reads_as(as_number):
        return ()
    grades = sorted({n for value in column.present if (n := as_number(value, "")) is not None})
    is_scale = all(0 <= grade <= _TOP_GRADE and (grade * 2) % 1 == 0 for grade in grades)
    return tuple(grades[1:]) if is_scale else ()


def _categories(column: Column) -> tuple[str, ...]:
    if column.kind != "text" or column.is_verdict or column.is_prose:
        return ()
    distinct = sorted({value for value in column.present if isinstance(value, str) and value})
    shown = tuple(_masked(column, value) for value in distinct[: _CATEGORIES + 1])
    return shown if 1 < len(shown) <= _CATEGORIES and list(shown) == distinct else ()


def _masked(column: Column, value: Any) -> Any:
    """As it would be stored: without a secret that its field's name gives away."""
    (masked,) = clean({column.path[-1] if column.path else "": value}, mask=True).values()
    return masked
