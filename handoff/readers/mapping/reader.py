"""Applies a mapping to the files of an upload."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.mapping.chains import ChainBuilder
from handoff.readers.mapping.expressions import Expression
from handoff.readers.mapping.functions import holds
from handoff.readers.mapping.joins import Join
from handoff.readers.mapping.language import Plan, compile_mapping, readings_of
from handoff.readers.mapping.records import find_records, selects
from handoff.readers.mapping.scope import Record, Scope, scope_of
from handoff.readers.results import Entry, Problem, Unreadable, problem_of
from handoff.readers.sources import Source
from scoring.values import InvalidValue, excerpt


class MappedReader:
    """Call `load_joins`, then `read` for each file that it `selects`, then `notes`."""

    def __init__(self, mapping: Any) -> None:
        self.shapes = [ShapeReader(plan) for plan in readings_of(compile_mapping(mapping))]

    def is_joined(self, source: Source) -> bool:
        return any(shape.is_joined(source) for shape in self.shapes)

    def selects(self, source: Source) -> bool:
        return any(shape.selects(source) for shape in self.shapes)

    def load_joins(self, files: list[Source]) -> Iterator[Problem]:
        for shape in self.shapes:
            yield from shape.load_joins(files)

    def read(self, document: Document) -> Iterator[Entry | Problem]:
        for shape in self.shapes:
            if shape.selects(document.source):
                yield from shape.read(document)

    def notes(self) -> Iterator[Problem]:
        for index, shape in enumerate(self.shapes):
            if shape.files:
                yield from shape.notes()
            else:
                yield Problem("", f"readings[{index}]", "none of the files is its own", "note")


class ShapeReader:
    """One reading of a mapping. `document_of` opens a file, or gives what is known of it."""

    def __init__(self, plan: Plan, document_of: Callable[[Source], Document] = Document) -> None:
        self.plan = plan
        self.files: list[Source] = []
        self._document_of = document_of
        self._joins = [Join(name, join, plan) for name, join in plan.get("joins", {}).items()]
        # Files of one record are judged together: one record may well lack an optional field.
        self._matched_in_single: dict[Expression, bool] = defaultdict(bool)
        self._unmatched: dict[Expression, list[str]] = {}

    def is_joined(self, source: Source) -> bool:
        return any(join.globs and selects(join.globs, source.path) for join in self._joins)

    def selects(self, source: Source) -> bool:
        return selects(self.plan.get("files", []), source.path) and not self.is_joined(source)

    def load_joins(
        self, files: list[Source], max_records: int | None = None, own: list[Source] | None = None
    ) -> Iterator[Problem]:
        """`own` are the files to read chains from, where that is already known."""
        self.files = own or list(filter(self.selects, files))
        for join in self._joins:
            for source in files if join.globs else self.files:
                if selects(join.globs, source.path):
                    try:
                        yield from join.load(self._document_of(source), max_records)
                    except Unreadable as error:
                        yield problem_of(source.path, error)

    def scope(self, record: Record) -> Scope:
        scope = scope_of(record)
        scope.joined = {join.name: join.find(scope) for join in self._joins}
        return scope

    def keeps(self, scope: Scope) -> bool:
        when = self.plan.get("when")
        return when is None or holds(when.evaluate(scope.record.value, scope))

    def records(self, document: Document) -> Iterable[Record | Problem]:
        """A chain with rows in several files belongs to the first of them."""
        if self.plan.get("across_files"):
            return self._across_files.get(document.source.path, [])
        return find_records([document], self.plan)

    @cached_property
    def _across_files(self) -> dict[str, list[Record | Problem]]:
        by_file: dict[str, list[Record | Problem]] = {}
        for record in find_records(map(self._document_of, self.files), self.plan):
            by_file.setdefault(record.file, []).append(record)
        return by_file

    def read(self, document: Document) -> Iterator[Entry | Problem]:
        file = document.source.path
        matched: dict[Expression, bool] = {}
        seen = left_out = 0
        for record in self.records(document):
            seen += 1
            if isinstance(record, Problem):
                yield record
                continue
            try:
                scope = self.scope(record)
                if self.keeps(scope):
                    yield Entry(ChainBuilder(self.plan, scope, matched).build(), record.where)
                else:
                    left_out += 1
            except InvalidValue as error:
                yield Problem(file, record.where, str(error))
        if not seen and self.plan.get("across_files"):
            return
        if not seen and self.plan.get("records"):
            steps = ", ".join(step.text for step in self.plan["records"])
            yield Problem(file, "", f"records: the mapping finds none at {excerpt(steps)}")
        elif not seen:
            yield Problem(file, "", "holds no records", "ignored")
        if left_out:
            yield Problem(file, "when", f"records left out: {left_out:,}", "note")
        for expression, found in matched.items():
            if seen == 1:
                self._matched_in_single[expression] |= found
            elif not found:
                self._unmatched.setdefault(expression, []).append(file)

    def notes(self) -> Iterator[Problem]:
        for join in self._joins:
            yield from join.notes()
        never = {e: [""] for e, found in self._matched_in_single.items() if not found}
        for expression, files in (never | self._unmatched).items():
            others = f", nor in {len(files) - 1:,} more file(s)" if len(files) > 1 else ""
            message = f"{excerpt(expression.text)} finds nothing in any record{others}"
            yield Problem(files[0], expression.key, message, "note")
