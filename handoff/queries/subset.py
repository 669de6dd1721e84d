"""The chains of a selection: what a table is made of, on a page or by a command."""

import sys
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from handoff.models import Experiment
from handoff.output.table import basis_of
from handoff.queries import measures
from handoff.queries.measures import Measure
from handoff.queries.results import Results
from handoff.queries.selection import Selection
from handoff.queries.tables import Group
from scoring.statistics.units import Codes, Mask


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

    def row_limit(self, on_a_page: int) -> int:
        """Only a page leaves rows out."""
        return sys.maxsize

    def chains_url(self, group: Group | None = None, **options: str) -> str:
        """Only a page has links."""
        return ""

    def basis(self, measure: Measure | str | None = None, rows: Codes | None = None) -> str:
        """What these chains' verdicts rest on besides rules. By default, all their outcomes."""
        if not isinstance(measure, Measure):
            measure = measures.find(self.results, measure or measures.OUTCOME)
        if not measure.is_verdict:
            return ""
        if measure.name not in self._bases:
            self._bases[measure.name] = _bases(self.results, measure)
        picked = self.rows if rows is None else rows
        return basis_of(*(int(mask[picked].sum()) for mask in self._bases[measure.name]))

    @cached_property
    def _bases(self) -> dict[str, list[Mask]]:
        return {}


def _bases(results: Results, measure: Measure) -> list[Mask]:
    """The verdicts that are decided, those that are claimed, and those that are model-labelled."""
    decided, marks = np.isfinite(measure.values), results.marks
    if measure.is_outcome:
        claimed = results.has("basis", "claimed", "mixed")
        labelled, mixed = results.has("basis", "model-labelled"), results.has("basis", "mixed")
        if mixed.any():
            labelled |= mixed & marks.having(lambda mark: mark.is_model_labelled)
    else:
        name = measure.name.removeprefix(measures.CHECK)
        claimed = marks.column(name, lambda mark: mark.basis == "claimed") == 1
        labelled = marks.column(name, lambda mark: mark.is_model_labelled) == 1
    return [decided, decided & claimed, decided & labelled]
