"""Records of other files, such as a judge's scores, found again by a key."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.mapping.language import Plan
from handoff.readers.mapping.records import find_records
from handoff.readers.mapping.rows import key_of
from handoff.readers.mapping.scope import Scope, scope_of
from handoff.readers.results import Problem
from scoring.values import InvalidValue


class Join:
    def __init__(self, name: str, plan: Plan, whole: Plan) -> None:
        self.name = name
        # Without any, the records are in the same files as the chains.
        self.globs: list[str] = plan.get("files", [])
        self._on = plan["on"]
        self._key = plan["key"]
        # The whole mapping comes along for the names of the columns that it reads.
        self._plan = {"records": plan.get("records", []), "mapping": whole}
        self._plan |= {key: whole[key] for key in ("encoding",) if key in whole}
        self._records: dict[tuple[str | None, ...], Any] = {}
        self._asked: set[tuple[str | None, ...]] = set()
        self._files: list[str] = []
        self._repeated = self._unmatched = 0

    def load(self, document: Document, max_records: int | None) -> Iterator[Problem]:
        file = document.source.path
        self._files.append(file)
        for record in islice(find_records([document], self._plan), max_records):
            if isinstance(record, Problem):
                yield record
                continue
            try:
                key = key_of(self._key, scope_of(record))
                if not any(key):
                    raise InvalidValue(f"joins.{self.name}.key: the record has no such value")
            except InvalidValue as error:
                yield Problem(file, record.where, str(error))
                continue
            self._repeated += self._records.get(key, record.value) != record.value
            self._records[key] = record.value

    def find(self, scope: Scope) -> Any:
        key = key_of(self._on, scope)
        if key in self._records:
            self._asked.add(key)
        else:
            self._unmatched += 1
        return self._records.get(key)

    def notes(self) -> Iterator[Problem]:
        where = f"joins.{self.name}"
        if not self._files:
            yield Problem("", where, f"no file matches {', '.join(self.globs)}", "note")
            return
        counts = {
            "chains that have no record here": self._unmatched,
            "records that belong to no chain": len(self._records) - len(self._asked),
            "records that replace an earlier one with the same key": self._repeated,
        }
        file = self._files[0] if len(self._files) == 1 else ""
        for what, count in counts.items():
            if count:
                yield Problem(file, where, f"{what}: {count:,}", "note")
