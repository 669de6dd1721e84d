"""The chains of a selection: what a table is made of, on a page or by a command."""

import sys
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from handoff.models import Experiment
from handoff.queries import measures
from handoff.queries.groups import Group
from handoff.queries.measures import Measure
from handoff.queries.results import Results
from handoff.queries.selection import Selection
from scoring.statistics.units import Codes


@dataclass
class Subset:
    experiment: Experiment
    results: Results
    selection: Selection

    @cached_property
    def rows(self) -> Codes:
        return self.selection.rows(self.results)

    @cached_property
    def whole(self) -> Group:
        return Group(self.results, self.rows, {})

    def within(self, levels: dict[str, str]) -> Self:
        return replace(self, selection=self.selection.narrowed(levels))

    def among(self, levels: dict[str, tuple[str, ...]]) -> Self:
        """The levels are some of those that it has."""
        where = {**self.selection.where, **levels}
        return replace(self, selection=replace(self.selection, where=where))

    def row_limit(self, on_a_page: int) -> int:
        """Only a page leaves rows out."""
        return sys.maxsize

    def url(self, page: str, /, *args: Any, **more: Any) -> str:
        """Only a page has links."""
        return ""

    def chains_url(self, group: Group | None = None, **options: str) -> str:
        """Only a page has links."""
        return ""

    def basis(self, measure: Measure | None = None, rows: Codes | None = None) -> str:
        """What these chains' verdicts rest on besides rules. By default, all their outcomes."""
        group = self.whole if rows is None else Group(self.results, rows, {})
        return group.on(measure or measures.outcome(self.results)).basis
