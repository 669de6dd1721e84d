"""Chains grouped by any factors, with their rates, claims, usage, checks and scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from handoff.errors import BadQuery
from handoff.output import display
from handoff.output.table import basis_of
from handoff.queries import measures
from handoff.queries.measures import Measure
from handoff.queries.results import Results
from scoring.statistics.intervals import Estimate, estimate_rate
from scoring.statistics.reliability import Reliability, reliability
from scoring.statistics.units import Codes, Floats, Mask

DEFAULT_FACTORS = ("model", "condition")
MAX_K = 100


@dataclass
class Summary:
    """Some chains on one measure. `tasks` is the column of all chains' tasks."""

    measure: Measure
    rows: Codes
    tasks: Codes

    @cached_property
    def estimate(self) -> Estimate:
        return self.measure.estimate(self.rows, self.tasks)

    @cached_property
    def passed(self) -> int:
        return int(np.count_nonzero(self.measure.values.take(self.rows) == 1))

    @cached_property
    def unscored(self) -> int:
        """Verdicts that could still go either way. A graded measure has none."""
        return self._count(self.measure.unscored)

    @property
    def claimed(self) -> int:
        """Verdicts that rest, wholly or in part, on what the file claims."""
        return self._count(self.measure.claimed)

    @property
    def model_labelled(self) -> int:
        return self._count(self.measure.model_labelled)

    @property
    def basis(self) -> str:
        """Such as "partly model-labelled". Empty for recomputed verdicts and graded measures."""
        others = self.claimed, self.model_labelled
        return basis_of(self.estimate.n, *others) if any(others) else ""

    @cached_property
    def least(self) -> Estimate:
        """The figure if every unscored verdict failed."""
        return self._if_unscored(0.0)

    @cached_property
    def most(self) -> Estimate:
        """The figure if every unscored verdict passed."""
        return self._if_unscored(1.0)

    @property
    def text(self) -> str:
        """The figure or, where verdicts are open, all that it may yet be."""
        if self.unscored and self.estimate.n:
            return display.bounds(self.least.mean, self.most.mean)
        return self.measure.unit.write(self.estimate.mean)

    @property
    def share(self) -> str:
        """The counts behind the figure."""
        if self.measure.is_verdict:
            return display.share(self.passed, self.estimate.n, self.estimate.mean)
        return display.sample(self.estimate.n, self.measure.unit.is_moved(self.estimate))

    def _count(self, chains: Mask | None) -> int:
        if chains is None or not chains.any():
            return 0
        return int(np.count_nonzero(np.take(chains, self.rows)))

    def _if_unscored(self, verdict: float) -> Estimate:
        if self.measure.unscored is None or not self.unscored:
            return self.estimate
        values = np.where(self.measure.unscored[self.rows], verdict, self.measure.values[self.rows])
        return estimate_rate(values, self.tasks[self.rows])


@dataclass(frozen=True)
class Recorded:
    """A quantity over the `n` chains that record it."""

    n: int
    total: float

    @property
    def mean(self) -> float:
        return self.total / self.n


@dataclass
class Group:
    """The chains at one combination of levels. Each figure is worked out when it is asked for."""

    results: Results
    rows: Codes
    codes: dict[str, int]
    _summaries: dict[str, Summary] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def levels(self) -> dict[str, str]:
        return {name: self.results.levels(name).name(code) for name, code in self.codes.items()}

    @cached_property
    def labels(self) -> dict[str, str]:
        """The levels' display names. Filters and JSON take `levels`."""
        return {name: self.results.preferences.label(name, v) for name, v in self.levels.items()}

    @property
    def label(self) -> str:
        return " · ".join(self.labels.values())

    @property
    def chains(self) -> int:
        return len(self.rows)

    def with_levels(self, figures: dict[str, Any]) -> dict[str, Any]:
        """A JSON row. The levels are under `levels` too, as a factor may be named like a figure."""
        levels = {name: self.results.levels(name).value(code) for name, code in self.codes.items()}
        return levels | figures | {"levels": levels}

    def on(self, measure: Measure) -> Summary:
        if measure.name not in self._summaries:
            self._summaries[measure.name] = Summary(measure, self.rows, self.results.tasks)
        return self._summaries[measure.name]

    @property
    def rate(self) -> Summary:
        return self.on(measures.outcome(self.results))

    @cached_property
    def errors(self) -> int:
        return self._count("outcome", "error")

    @cached_property
    def unscored(self) -> int:
        return self._count("outcome", "unscored")

    @cached_property
    def claims(self) -> Recorded | None:
        """Claimed passes among the chains that make a claim and did not break."""
        intact = self.rows[~self.results.has("outcome", "error", rows=self.rows)]
        return _recorded(self.results.numbers("claimed")[intact])

    @cached_property
    def recomputed(self) -> int:
        return self._count("basis", "recomputed")

    @cached_property
    def model_labelled(self) -> int:
        return self._count("basis", "model-labelled")

    @cached_property
    def on_claims(self) -> int:
        """Verdicts that rest, wholly or in part, on what the file claims."""
        return self._count("basis", "claimed", "mixed")

    @cached_property
    def disagreements(self) -> int | None:
        """None where nothing could be recomputed: unaudited is not clean."""
        if not self._count("basis", "recomputed", "model-labelled", "mixed"):
            return None
        return int(np.nansum(self.results.numbers("disagrees")[self.rows]))

    @property
    def audited(self) -> int:
        """The claims that could be checked."""
        return int(np.isfinite(self.results.numbers("disagrees")[self.rows]).sum())

    def usage(self, column: str) -> Recorded | None:
        return _recorded(self.results.numbers(column)[self.rows])

    @cached_property
    def reliability(self) -> list[Reliability]:
        """Runs of a task are repeats only where the model and every other factor are the same."""
        return reliability(self.results.passed[self.rows], self.results.trials[self.rows])[:MAX_K]

    @cached_property
    def reliability_bounds(self) -> list[list[Reliability]]:
        """The same if every unscored chain failed, and if every one passed."""
        if not self.unscored:
            return [self.reliability] * 2
        results, rows = self.results, self.rows
        filled = (np.where(results.unscored[rows], end, results.passed[rows]) for end in (0, 1))
        return [reliability(values, results.trials[rows])[:MAX_K] for values in filled]

    @property
    def most_tries(self) -> int:
        """The highest k that pass^k is known for, if only within bounds."""
        return len(self.reliability_bounds[0])

    def _count(self, column: str, *values: str) -> int:
        return int(np.count_nonzero(self.results.has(column, *values, rows=self.rows)))


def group_by(results: Results, rows: Codes, by: Sequence[str]) -> list[Group]:
    """The groups that have chains, in the order of their levels."""
    columns = {name: results.levels(name) for name in by}
    if not len(rows):
        return []
    if not columns:
        return [Group(results, rows, {})]
    # The smallest type that fits gets numpy's radix sort, and makes the missing level the last.
    keys = [c.codes[rows].astype(np.min_scalar_type(len(c.names))) for c in columns.values()]
    order = np.lexsort(keys[::-1])
    starts = np.flatnonzero(np.any([np.diff(key[order]) for key in keys], axis=0)) + 1
    return [
        Group(results, members, {name: int(c.codes[members[0]]) for name, c in columns.items()})
        for members in np.split(rows[order], starts)
    ]


def parse_factors(results: Results, text: str) -> list[str]:
    if text in results.groupable:
        return [text]
    names = list(dict.fromkeys(name.strip() for name in text.split(",") if name.strip()))
    if not names:
        raise BadQuery("`by` names factors, such as model,condition.")
    return names


def _recorded(values: Floats) -> Recorded | None:
    known = values[np.isfinite(values)]
    return Recorded(known.size, float(known.sum())) if known.size else None
