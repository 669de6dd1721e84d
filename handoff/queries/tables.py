"""Chains grouped by any factors, with their rates, claims, usage, checks and scores."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from handoff.errors import BadQuery
from handoff.output import display
from handoff.output.table import basis_of
from handoff.queries import measures
from handoff.queries.measures import Measure
from handoff.queries.results import Results
from handoff.queries.selection import USAGE
from scoring.statistics.intervals import Estimate, estimate_rate
from scoring.statistics.reliability import Reliability, reliability
from scoring.statistics.units import Codes, Floats, Mask, occurring

DEFAULT_FACTORS = ("model", "condition")
MAX_K = 100
BROKEN = "Runs that broke still count in "
_MAX_NAMED = 3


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
        return f"n={self.estimate.n:,}"

    def as_json(self) -> dict[str, Any]:
        e = self.estimate
        if not self.measure.is_verdict:
            return asdict(e)
        rate = {"scored": e.n, "passed": self.passed, "rate": e.mean, "low": e.low, "high": e.high}
        return rate | {"least": self.least.mean, "most": self.most.mean}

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

    def usage(self, column: str) -> Recorded | None:
        return _recorded(self.results.numbers(column)[self.rows])

    def check(self, name: str) -> Summary:
        return self.on(measures.check(self.results, name))

    def score(self, name: str) -> Estimate:
        return self.on(measures.find(self.results, name)).estimate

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

    def as_json(self, *also: str) -> dict[str, Any]:
        """`also` names further measures for its `scores`."""
        results = self.results
        levels = {name: results.levels(name).value(code) for name, code in self.codes.items()}
        tokens, latency, cost = map(self.usage, USAGE)
        grader_tokens = self.usage("grader_tokens")
        names = [*results.scores.names_in(self.rows), *also]
        scores = {name: asdict(self.score(name)) for name in names}
        return levels | {
            "chains": self.chains,
            **self.rate.as_json(),
            "errors": self.errors,
            "unscored": self.unscored,
            "tasks": self.rate.estimate.tasks,
            "method": self.rate.estimate.method,
            "claims": self.claims.n if self.claims else 0,
            "claimed_passed": self.claims and int(self.claims.total),
            "recomputed": self.recomputed,
            "model_labelled": self.model_labelled,
            "on_claims": self.on_claims,
            "disagreements": self.disagreements,
            "tokens": tokens and int(tokens.total),
            "tokens_n": tokens.n if tokens else 0,
            "grader_tokens": grader_tokens and int(grader_tokens.total),
            "latency_ms": latency and latency.mean,
            "latency_n": latency.n if latency else 0,
            "cost": cost and cost.total,
            "cost_n": cost.n if cost else 0,
            "checks": self._checks_json(),
            "scores": scores,
            "pass_hat_k": {str(at.k): at.pass_all for at in self.reliability},
            "pass_at_k": {str(at.k): at.pass_any for at in self.reliability},
            "pass_hat_k_bounds": self._bounds_json("pass_all"),
            "pass_at_k_bounds": self._bounds_json("pass_any"),
            "tasks_at_k": {str(at.k): at.tasks for at in self.reliability},
            # Again, in case a factor is named like one of the figures.
            "levels": levels,
        }

    def _checks_json(self) -> dict[str, dict[str, Any]]:
        """Where tasks name their own checks, most have the same marks. Each kind is done once."""
        results = self.results
        names, starts, rows, marks = results.marks.by_name(self.rows)
        sizes, tasks = np.diff(starts, append=len(rows)), results.tasks[rows]
        # Of their tasks, it matters only which are the same and which are missing.
        steps = np.where(tasks < 0, 0, tasks - np.repeat(tasks[starts], sizes))
        broke = results.has("outcome", "error", rows=rows)
        entries = np.stack([marks, steps, tasks < 0, broke], axis=1, dtype=np.int32)
        found, by_kind = {}, {}
        for name, start, end in zip(names, starts.tolist(), (starts + sizes).tolist(), strict=True):
            if (kind := entries[start:end].tobytes()) not in by_kind:
                check = Summary(measures.check(results, name), rows[start:end], results.tasks)
                rest = {"unscored": check.unscored, "basis": check.basis or None}
                by_kind[kind] = check.as_json() | rest
            found[name] = by_kind[kind]
        return found

    def _bounds_json(self, figure: str) -> dict[str, dict[str, float]]:
        return {
            str(least.k): {"least": getattr(least, figure), "most": getattr(most, figure)}
            for least, most in (zip(*self.reliability_bounds, strict=True) if self.unscored else ())
        }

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


def table(
    results: Results, rows: Codes, by: str | None = None, score: str | None = None
) -> dict[str, Any]:
    measure = measures.chosen(results, rows, score)
    also = list(filter(None, [score or measure.score]))
    factors = parse_factors(results, by) if by else list(DEFAULT_FACTORS)
    groups = group_by(results, rows, factors)
    uneven = [] if "task" in factors else warnings(groups, measure)
    return {
        "by": factors,
        "score": measure.score,
        "rows": [group.as_json(*also) for group in groups],
        "warnings": uneven + with_way_out(broken_in_any_mean(results, rows, measure)),
    }


def warnings(groups: list[Group], measure: Measure | None = None) -> list[str]:
    """Rates on different tasks differ for that reason alone."""
    if not groups:
        return []
    results = groups[0].results

    def differ(members: list[Codes]) -> bool:
        return len({occurring(results.tasks[rows]).tobytes() for rows in members if rows.size}) > 1

    if differ([group.rows for group in groups]):
        return ["These groups were not run on the same tasks, so a gap may come from the tasks."]
    values = measure.values if measure else results.passed
    if differ([group.rows[np.isfinite(values[group.rows])] for group in groups]):
        return ["Some chains have no result, so these figures are not on the same tasks."]
    return []


def provenance(whole: Group, measure: Measure) -> list[str]:
    """Says so where verdicts were not recomputed by a rule, or a figure counts broken runs."""
    kinds = [
        (whole.on(measure).claimed, "Verdicts that rest on the files' claims, not recomputed"),
        (whole.on(measure).model_labelled, "Verdicts that are model-labelled"),
    ]
    notes = [f"{what}: {n:,} of {whole.chains:,}." for n, what in kinds if n]
    return notes + broken_runs(whole.results, whole.rows, measure)


def broken_runs(results: Results, rows: Codes, *shown: Measure) -> list[str]:
    """A run that broke early looks cheap and quick, and its score may be a placeholder."""
    broken = rows[results.has("outcome", "error", rows=rows)]
    counted = {m.statistic: np.isfinite(m.values[broken]) for m in shown if m.is_in(broken)}
    if not counted:
        return []
    names, count = list(counted), np.any(list(counted.values()), axis=0).sum()
    if len(names) > _MAX_NAMED:
        names[_MAX_NAMED - 1 :] = [f"{len(names) - _MAX_NAMED + 1:,} other means"]
    figures = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
    return [f"{BROKEN}the {figures}, with whatever they recorded: {count:,}."]


def broken_in_any_mean(results: Results, rows: Codes, first: Measure) -> list[str]:
    """For a table that also has the other scores and the mean latency."""
    broken = rows[results.has("outcome", "error", rows=rows)]
    if not broken.size:
        return []
    scores = (measures.score(results, name) for name in results.scores.names_in(broken))
    return broken_runs(results, rows, first, *scores, measures.usage(results, "latency_ms"))


def with_way_out(notes: list[str]) -> list[str]:
    """For a command. A page has a link instead."""
    hint = " Leave them out with --where outcome=unbroken."
    return [note + hint * note.startswith(BROKEN) for note in notes]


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
