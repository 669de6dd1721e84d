"""Where carried facts are held, lost and regained. Chains that ended in an error are left out."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from handoff.errors import BadQuery
from handoff.queries import drift
from handoff.queries.columns import used
from handoff.queries.groups import Group, group_by, parse_factors
from handoff.queries.results import Results
from handoff.queries.trails import Trails, in_running_order, load_trails
from scoring.statistics.intervals import NO_ESTIMATE, Estimate, rate_interval
from scoring.statistics.units import Codes, number_units
from scoring.survival import CAUSES, Event

COUNTED = (Event.HELD, Event.FIRST_LOST, *CAUSES, Event.REGAINED, Event.LOST_AGAIN)


def key_of(event: Event) -> str:
    """An event's name in JSON and in addresses."""
    return str(event.name).lower()


@dataclass
class Tally:
    """The entries that reached one stage, and what happened to each there."""

    carried: "Carried"
    stage: str

    @property
    def n(self) -> int:
        return self.count(Event.REACHED)

    def count(self, event: Event) -> int:
        return int(self.carried.path_counts[self._by_path & event.value > 0].sum())

    def listed(self, event: Event) -> Codes:
        """The entries that `count` counts: first losses first, and those that hold it last."""
        events = self._by_path[self.carried.paths]
        order = np.lexsort((events & Event.HELD.value > 0, events & Event.FIRST_LOST.value == 0))
        return self.carried.entries[order[events[order] & event.value > 0]]

    @cached_property
    def estimate(self) -> Estimate:
        """The share held; its `n` counts chains. The facts of a chain are not independent."""
        if not self.n:
            return NO_ESTIMATE
        reached = self.carried
        if self.n < reached.entries.size:
            reached = replace(reached, entries=reached.entries[self._by_path[reached.paths] > 0])
        units, chains, tasks = reached.units
        held = (self._by_path & Event.HELD.value > 0).astype(float).take(reached.paths)
        return Estimate(chains, tasks, *rate_interval(held, units), "Wilson, clustered by task")

    @cached_property
    def _by_path(self) -> Codes:
        return self.carried.trails.events_at(self.stage)

    def as_json(self) -> dict[str, Any]:
        counts = {key_of(event): self.count(event) for event in COUNTED}
        e = self.estimate
        share = {"rate": e.mean, "low": e.low, "high": e.high}
        return {"stage": self.stage, "n": self.n, **counts, **share}


@dataclass
class Carried:
    """Some chains' carried facts: all of them, or the one named `fact`."""

    results: Results
    trails: Trails
    entries: Codes
    fact: str = ""
    levels: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, results: Results, rows: Codes) -> "Carried":
        trails = load_trails(results)
        chosen = np.zeros(len(results), bool)
        chosen[rows] = True
        return cls(results, trails, np.flatnonzero(chosen.take(trails.row)))

    @cached_property
    def rows(self) -> Codes:
        return np.flatnonzero(self._sizes > 0)

    @cached_property
    def _sizes(self) -> Codes:
        return np.bincount(self.trails.row.take(self.entries))

    @cached_property
    def facts(self) -> list[str]:
        if self.fact and self.entries.size:
            return [self.fact]
        return [self.trails.facts[code] for code in used(self.trails.fact.take(self.entries))]

    @cached_property
    def paths(self) -> Codes:
        return np.asarray(self.trails.path.take(self.entries))

    @cached_property
    def path_counts(self) -> Codes:
        """Paths are few, so whatever is only counted is counted from these."""
        return np.bincount(self.paths, minlength=len(self.trails.paths))

    @cached_property
    def units(self) -> tuple[Codes, int, int]:
        """Each entry's independent unit; then how many chains and tasks they are."""
        units, tasks = number_units(self.results.tasks.take(self.rows))
        return np.repeat(units, self._sizes.take(self.rows)), self.rows.size, tasks

    @cached_property
    def stages(self) -> list[str]:
        paths = (self.trails.paths[code] for code in np.flatnonzero(self.path_counts).tolist())
        return in_running_order(dict.fromkeys(path.route for path in paths))

    @property
    def tallies(self) -> list[Tally]:
        return [self.at(stage) for stage in self.stages]

    @property
    def is_forbidding(self) -> bool:
        return self.trails.forbidding.issuperset([self.fact] if self.fact else self.facts)

    def at(self, stage: str) -> Tally:
        return Tally(self, stage)

    def only(self, fact: str) -> "Carried":
        if fact not in self.trails.facts:
            known = ", ".join(self.trails.facts[:20]) or "none"
            raise BadQuery(f"No carried check is named “{fact}”. The carried checks are: {known}.")
        is_it = self.trails.fact[self.entries] == self.trails.facts.index(fact)
        return replace(self, entries=self.entries[is_it], fact=fact)

    @cached_property
    def by_fact(self) -> list["Carried"]:
        parts = self._split(self.trails.fact.take(self.entries), len(self.trails.facts))
        return [
            replace(self, entries=entries, fact=name)
            for name, entries in zip(self.trails.facts, parts, strict=True)
            if entries.size
        ]

    def by_factors(self, factors: list[str]) -> list[tuple[Group, "Carried"]]:
        groups = group_by(self.results, self.rows, factors)
        group_of = np.zeros(len(self.results), np.min_scalar_type(len(groups)))
        for index, group in enumerate(groups):
            group_of[group.rows] = index
        parts = self._split(group_of.take(self.trails.row.take(self.entries)), len(groups))
        return [
            (group, replace(self, entries=entries, levels=group.levels))
            for group, entries in zip(groups, parts, strict=True)
        ]

    def _split(self, codes: Codes, count: int) -> list[Codes]:
        # The smallest type that fits gets numpy's radix sort.
        order = np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")
        return np.split(self.entries.take(order), np.bincount(codes, minlength=count).cumsum())[:-1]


def has_any(results: Results) -> bool:
    return bool(results.columns.trails.entries.name.values) or drift.has_any(results)


def survival_table(results: Results, rows: Codes, by: str | None = None) -> dict[str, Any]:
    """What `handoff survival` prints, and its route returns."""
    factors = parse_factors(results, by) if by else []
    carried = Carried.of(results, rows)
    judged = model_labelled(carried)
    listed = [
        group.with_levels(
            {"check": fact.fact, **tally.as_json()}
            | {"absent": fact.is_forbidding, "model_labelled": fact.fact in judged},
        )
        for group, part in carried.by_factors(factors)
        for fact in part.by_fact
        for tally in fact.tallies
    ]
    drifts = [
        group.with_levels(point.as_json())
        for group in group_by(results, rows, factors)
        for score in drift.score_names(results, group.rows)
        for point in drift.points(results, group.rows, score)
    ]
    errors = Group(results, rows, {}).errors
    return {"by": factors, "rows": listed, "drift": drifts, "errors": errors}


def model_labelled(carried: Carried) -> set[str]:
    """The facts that a judge model, not a rule, looked for."""
    judged = carried.results.marks.names_where(carried.rows, lambda mark: mark.is_model_labelled)
    return set(judged).intersection(carried.facts)
