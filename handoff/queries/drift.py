"""Graded scores that were given at each hop, and their means from stage to stage."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from handoff.errors import BadQuery
from handoff.queries.kept import kept
from handoff.queries.results import Results
from handoff.queries.trails import in_running_order
from scoring.statistics.intervals import Bounds, Estimate, estimate_mean, range_of
from scoring.statistics.units import Codes, Floats, Mask, occurring


class Hops(NamedTuple):
    """An item for each stage of each chain at which one score was given."""

    row: Codes
    value: Floats
    position: Codes
    stage: Codes

    def take(self, which: Codes | Mask) -> "Hops":
        return Hops._make(column[which] for column in self)


@dataclass
class Point:
    """One score at one stage."""

    results: Results
    score: str
    stage: str
    hops: Hops
    within: Bounds

    @cached_property
    def estimate(self) -> Estimate:
        return estimate_mean(self.hops.value, self.results.tasks[self.hops.row], self.within)

    def as_json(self) -> dict[str, Any]:
        e = self.estimate
        figures = {"n": e.n, "mean": e.mean, "low": e.low, "high": e.high}
        return {"score": self.score, "stage": self.stage, **figures}


def has_any(results: Results) -> bool:
    return bool(repeated_scores(results))


def score_names(results: Results, rows: Codes) -> list[str]:
    return [name for name in repeated_scores(results) if _hops(results, rows, name).row.size]


def points(results: Results, rows: Codes, score: str) -> list[Point]:
    """In the order that the stages ran."""
    hops, within = _hops(results, rows, score), range_of(_all_hops(results, score).value)
    return [
        Point(results, score, _stages(results)[code], hops.take(hops.stage == code), within)
        for code in occurring(hops.stage).tolist()
    ]


def lowest_first(results: Results, rows: Codes, score: str, stage: str) -> Hops:
    hops, stages = _hops(results, rows, score), _stages(results)
    hops = hops.take(hops.stage == (stages.index(stage) if stage in stages else -1))
    return hops.take(np.argsort(hops.value, kind="stable"))


def rows_with(results: Results, rows: Codes, score: str) -> Codes:
    return occurring(_hops(results, rows, score).row)


@kept
def is_of_stages(results: Results, score: str) -> bool:
    """Whether every chain's value is just that of its last stage to have the score."""
    if all(place.score != score for place in results.columns.hops.entries.name.values):
        return False
    hops = _all_hops(results, score)
    latest = np.full(len(results), -1)
    np.maximum.at(latest, hops.row, hops.position)
    last, values = hops.take(hops.position == latest[hops.row]), np.full(len(results), np.nan)
    values[last.row] = last.value
    return np.array_equal(values, results.score(score), equal_nan=True)


def _hops(results: Results, rows: Codes, score: str) -> Hops:
    if score not in repeated_scores(results):
        known = ", ".join(repeated_scores(results)[:20]) or "none"
        raise BadQuery(f"No score “{score}” is given at each hop. Those that are: {known}.")
    hops = _all_hops(results, score)
    return hops.take(np.isin(hops.row, rows))


@kept
def repeated_scores(results: Results) -> list[str]:
    """Those that some chain has at two stages or more."""
    places = results.columns.hops.entries.name.values
    repeated = {place.score for place in places if place.is_repeated}
    return [name for name in dict.fromkeys(place.score for place in places) if name in repeated]


@kept
def _stages(results: Results) -> list[str]:
    places = results.columns.hops.entries.name.values
    return in_running_order(dict.fromkeys(place.route for place in places))


@kept
def _all_hops(results: Results, score: str) -> Hops:
    stored, order = results.columns.hops, {name: n for n, name in enumerate(_stages(results))}
    places, codes = stored.entries.name.values, stored.entries.name.codes
    entries = np.flatnonzero(np.array([place.score == score for place in places])[codes])
    position, stage = np.array([(p.position, order[p.stage]) for p in places])[codes[entries]].T
    return Hops(stored.rows_of(entries), stored.entries.value.array[entries], position, stage)
