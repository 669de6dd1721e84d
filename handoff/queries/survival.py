"""Where carried facts are held, lost and regained. Chains that ended in an error are left out."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from handoff.errors import BadQuery
from handoff.queries import drift
from handoff.queries.results import Results
from handoff.queries.tables import Group, group_by, parse_factors
from handoff.queries.trails import Trails, load_trails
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
    entries: Codes
    events: Codes

    @property
    def n(self) -> int:
        return self.entries.size

    def count(self, event: Event) -> int:
        return int(np.count_nonzero(self.events & event.value))

    def listed(self, event: Event) -> Codes:
        """The entries that `count` counts: first losses first, and those that hold it last."""
        is_held = self.events & Event.HELD.value > 0
        order = np.lexsort((is_held, self.events & Event.FIRST_LOST.value == 0))
        return self.entries[order[self.events[order] & event.value > 0]]

    @cached_property
    def estimate(self) -> Estimate:
        """The share held; its `n` counts chains. The facts of a chain are not independent."""
        if not self.n:
            return NO_ESTIMATE
        rows = self.carried.trails.row[self.entries]
        is_first = np.diff(rows, prepend=-1) > 0
        units, tasks = number_units(self.carried.results.tasks[rows[is_first]])
        held = (self.events & Event.HELD.value > 0).astype(float)
        rate, low, high = rate_interval(held, units[is_first.cumsum() - 1])
        return Estimate(units.size, tasks, rate, low, high, "Wilson, clustered by task")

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
        return cls(results, trails, np.flatnonzero(chosen[trails.row]))

    @cached_property
    def rows(self) -> Codes:
        return np.flatnonzero(np.bincount(self.trails.row[self.entries]))

    @cached_property
    def facts(self) -> list[str]:
        used = np.flatnonzero(np.bincount(self.trails.fact[self.entries]))
        return [self.trails.facts[code] for code in used.tolist()]

    @cached_property
    def stages(self) -> list[str]:
        return self.trails.stages_of(self.entries)

    @cached_property
    def tallies(self) -> list[Tally]:
        return [self.at(stage) for stage in self.stages]

    @property
    def is_forbidding(self) -> bool:
        return self.trails.forbidding.issuperset([self.fact] if self.fact else self.facts)

    def at(self, stage: str) -> Tally:
        events = self.trails.events_at(stage)[self._paths]
        reached = events > 0
        return Tally(self, stage, self.entries[reached], events[reached])

    def only(self, fact: str) -> "Carried":
        if fact not in self.trails.facts:
            known = ", ".join(self.trails.facts[:20]) or "none"
            raise BadQuery(f"No carried check is named “{fact}”. The carried checks are: {known}.")
        is_it = self.trails.fact[self.entries] == self.trails.facts.index(fact)
        return replace(self, entries=self.entries[is_it], fact=fact)

    def by_fact(self) -> list["Carried"]:
        parts = self._split(self.trails.fact[self.entries], len(self.trails.facts))
        return [
            replace(self, entries=entries, fact=name)
            for name, entries in zip(self.trails.facts, parts, strict=True)
            if entries.size
        ]

    def by_factors(self, factors: list[str]) -> list[tuple[Group, "Carried"]]:
        groups = group_by(self.results, self.rows, factors)
        group_of = np.zeros(len(self.results), np.intp)
        for index, group in enumerate(groups):
            group_of[group.rows] = index
        parts = self._split(group_of[self.trails.row[self.entries]], len(groups))
        return [
            (group, replace(self, entries=entries, levels=group.levels))
            for group, entries in zip(groups, parts, strict=True)
        ]

    @cached_property
    def _paths(self) -> Codes:
        return np.asarray(self.trails.path[self.entries])

    def _split(self, codes: Codes, count: int) -> list[Codes]:
        # The smallest type that fits gets numpy's radix sort.
        order = np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")
        return np.split(self.entries[order], np.bincount(codes, minlength=count).cumsum())[:-1]


def has_any(results: Results) -> bool:
    return bool(results.columns.trails.entries.name.values) or drift.has_any(results)


def survival_table(results: Results, rows: Codes, by: str | None = None) -> dict[str, Any]:
    """What `handoff survival` prints, and its route returns."""
    factors = parse_factors(results, by) if by else []
    carried = Carried.of(results, rows)
    judged = model_labelled(carried)
    listed = [
        with_levels(
            group,
            {"check": fact.fact, **tally.as_json()}
            | {"absent": fact.is_forbidding, "model_labelled": fact.fact in judged},
        )
        for group, part in carried.by_factors(factors)
        for fact in part.by_fact()
        for tally in fact.tallies
    ]
    drifts = [
        with_levels(group, point.as_json())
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


def with_levels(group: Group, figures: dict[str, Any]) -> dict[str, Any]:
    """The levels are also under `levels`, in case a factor is named like one of the figures."""
    levels = {name: group.results.levels(name).value(code) for name, code in group.codes.items()}
    return levels | figures | {"levels": levels}
