"""The records that one way of reading some files gives, as columns."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

from handoff.readers.mapping.columns import Column, columns_of, spread
from handoff.readers.mapping.draft.profile import MAX_ROWS, Sampled
from handoff.readers.mapping.expressions import Expression, literal
from handoff.readers.mapping.language import Mapping, compile_mapping
from handoff.readers.mapping.reader import ShapeReader
from handoff.readers.mapping.samples import context_columns
from handoff.readers.mapping.scope import Record, Scope, TooCostly
from scoring.values import InvalidValue, as_name, to_json

# The keys that say where a mapping's runs are, as opposed to what each of them holds.
LAYOUT = (
    *("encoding", "records", "header", "fill", "filter", "group", "order", "across_files"),
    *("links", "tree", "joins", "when"),
)
_MAX_RECORDS = 10 * MAX_ROWS
_STRETCH = 200


class Runs:
    """`joinable` are the files that the layout's joins may name."""

    def __init__(
        self, documents: list[Sampled], layout: Mapping, joinable: tuple[Sampled, ...] = ()
    ) -> None:
        self.documents, self.layout = documents, layout
        self.is_thinned = any(document.is_thinned for document in documents)
        known = {document.source: document for document in (*documents, *joinable)}
        self.reader = ShapeReader(compile_mapping(layout), known.__getitem__)
        self._values: dict[str, list[Any]] = {}
        self.scopes: list[Scope] = []
        with suppress(TooCostly):
            own = [document.source for document in documents]
            for _problem in self.reader.load_joins(list(known), own=own):
                continue
            self.scopes.extend(self._kept(self._found()))
        self.records = [scope.record for scope in self.scopes]

    def _found(self) -> list[Record]:
        found = (item for document in self.documents for item in self.reader.records(document))
        records = [item for item in islice(found, _MAX_RECORDS) if isinstance(item, Record)]
        if len(records) <= MAX_ROWS * 1.25:
            return records
        self.is_thinned = True
        period = len(records) * _STRETCH // MAX_ROWS
        return [record for number, record in enumerate(records) if number % period < _STRETCH]

    def _kept(self, records: list[Record]) -> Iterator[Scope]:
        for record in records:
            with suppress(InvalidValue):
                if self.reader.keeps(scope := self.reader.scope(record)):
                    yield scope

    @cached_property
    def values(self) -> list[Any]:
        return [record.value for record in self.records]

    @property
    def name(self) -> str:
        """The field of their file that holds the runs."""
        steps = self.layout.get("records") or ["runs"]
        return str(next(iter(steps))).partition(".")[0].strip('"')

    @cached_property
    def has_rows(self) -> bool:
        return any(record.rows for record in self.records)

    @cached_property
    def rows(self) -> Column:
        """A tree's nodes are without their children."""
        rows = [record.rows or [] for record in self.records]
        if (children := self.layout.get("tree")) is not None:
            rows = [[x | {children: None} for x in nodes if isinstance(x, dict)] for nodes in rows]
        return Column("rows()", ("stages",), rows)

    @cached_property
    def fields(self) -> list[Column]:
        """The records' own. Those of a tree's root are a stage's."""
        if "tree" in self.layout:
            return []
        if not any(isinstance(value, dict) for value in self.values):
            return tuple_columns(self.values)
        return columns_of(self.values)

    @cached_property
    def joined(self) -> list[Column]:
        return [
            column
            for name in self.layout.get("joins", {})
            for column in columns_of(
                [scope.joined.get(name) for scope in self.scopes], f"joined({literal(name)})"
            )
        ]

    @cached_property
    def joined_to_each(self) -> list[Column]:
        """Without the joins whose one record serves many runs, as a task or a total does."""
        names = self.layout.get("joins", {})
        counts = {n: Counter(id(s.joined[n]) for s in self.scopes if s.joined[n]) for n in names}
        own = [
            f"joined({literal(n)})"
            for n, found in counts.items()
            if found.total() < 1.5 * len(found)
        ]
        return [column for column in self.joined if column.expression.startswith(tuple(own))]

    @cached_property
    def context(self) -> list[Column]:
        """The keys and objects that lead to the records, and their header."""
        steps = enumerate(self.reader.plan.get("records", []))
        pivoted = tuple(f"parents()[{n}]" for n, step in steps if step.text.startswith("unpivot("))
        return [c for c in context_columns(self.records) if not c.expression.startswith(pivoted)]

    @cached_property
    def file(self) -> Column:
        return Column("concat('/', path())", (), [record.file for record in self.records])

    def is_the_runs(self, column: Column) -> bool:
        """Whether the rows of a run never differ on the field."""
        return not self.has_rows or all(
            _agrees(row.get(name), record.value.get(name))
            for name in column.path[:1]
            for record in spread(self.records, 300)
            for row in record.rows or []
        )

    def column(self, source: str | Expression, path: tuple[str, ...] = ()) -> Column:
        expression = Expression("", source) if isinstance(source, str) else source
        if expression.text not in self._values:
            self._values[expression.text] = [value_of(expression, s) for s in self.scopes]
        return Column(expression.text, path, self._values[expression.text])


def _agrees(own: Any, runs: Any) -> bool:
    """As labels do when rows are grouped: spaces around one, or its Unicode form, do not count."""
    return own in (None, runs) or (isinstance(own, str) and as_name(own) == as_name(runs))


def runs_of(documents: list[Sampled], layout: Mapping, joinable: tuple[Sampled, ...] = ()) -> Runs:
    """Many rival mappings share their runs, so each way of finding them is run once."""
    known = documents[0].read_as
    key = (to_json(layout, sort_keys=True), *documents, *joinable)
    if key not in known:
        known[key] = Runs(documents, layout, joinable)
    found: Runs = known[key]
    return found


def value_of(expression: Expression, scope: Scope) -> Any:
    try:
        return expression.evaluate(scope.record.value, fresh(scope))
    except (InvalidValue, TooCostly):
        return None


def any_scope() -> Scope:
    """For calling one of the language's functions on a value."""
    return Scope(Record(None, []))


def fresh(scope: Scope) -> Scope:
    return Scope(scope.record, key=scope.key, joined=scope.joined)


def tuple_columns(values: list[Any]) -> list[Column]:
    """A record that is a short list has a field at each place. Any other is its own one field."""
    lists = [value for value in values if isinstance(value, list)]
    sizes = {len(value) for value in lists}
    if len(sizes) != 1 or (size := sizes.pop()) > 6 or len({*map(type, lists[0])}) < 2:
        return [Column("@", ("text",), values)]
    places = [[v[n] if isinstance(v, list) else None for v in values] for n in range(size)]
    columns = [Column(f"[{n}]", (f"item {n + 1}",), items) for n, items in enumerate(places)]
    return columns + [inner for c in columns for inner in columns_of(c.values, c.expression)]
