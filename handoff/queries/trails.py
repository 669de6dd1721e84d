"""The stored trails of carried facts as columns, with an entry for each fact of each chain."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, wraps
from itertools import chain
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from handoff.models import Chain, CheckList, ScoringRun, Verdict
from handoff.queries.results import Objects, Results
from handoff.store import sql
from scoring.statistics.units import Codes
from scoring.survival import events
from scoring.survival_words import is_forbidding

T = TypeVar("T")


def kept_with_results(work_out: Callable[[Results], T]) -> Callable[[Results], T]:
    """A cache that lasts as long as the results do, which is until the revision changes."""
    kept: WeakKeyDictionary[Results, T] = WeakKeyDictionary()

    @wraps(work_out)
    def cached(results: Results) -> T:
        if results not in kept:
            kept[results] = work_out(results)
        return kept[results]

    return cached


def in_running_order(routes: Iterable[Sequence[str]]) -> list[str]:
    """The stages of all routes. One that only some have goes before the stage it led to."""
    order: list[str] = []
    known: set[str] = set()
    for route in sorted(routes, key=len, reverse=True):
        waiting: list[str] = []
        for stage in route:
            if stage not in known:
                waiting.append(stage)
            elif waiting:
                at = order.index(stage)
                order[at:at], waiting = waiting, []
        order += waiting
        known.update(route)
    return order


class Trails:
    """`row`, `fact` and `path` have an item an entry. A path is a trail on a route of stages."""

    def __init__(self, results: Results) -> None:
        stored = dict(sql.fetch(with_trails(results), "chain_id", "trails"))
        objects = Objects(pd.Series(map(stored.get, results.pks.tolist()), dtype=object))
        facts: dict[str, int] = {}
        paths: dict[tuple[tuple[str, ...], str], int] = {}
        carried = []
        for item in objects.distinct:
            route = tuple(item.get("stages", ()))
            carried.append(
                [
                    (facts.setdefault(name, len(facts)), paths.setdefault((route, t), len(paths)))
                    for name, t in item.get("facts", {}).items()
                    if t
                ]
            )
        sizes = np.array([len(each) for each in carried], dtype=np.intp)
        counts = sizes[objects.codes]
        self.row: Codes = np.repeat(results.everything, counts)
        # How far each chain's entries lie from those of the distinct object that it shares.
        shift = (sizes.cumsum() - sizes)[objects.codes] - (counts.cumsum() - counts)
        pairs = np.array(list(chain.from_iterable(carried)), dtype=np.intp).reshape(-1, 2)
        self.fact, self.path = pairs[np.arange(self.row.size) + shift[self.row]].T.copy()
        self.facts = list(facts)
        self.trails = [trail for _, trail in paths]
        # A check on an early stage has a trail shorter than its chain.
        self.routes = [route[: len(trail)] for route, trail in paths]
        self.forbidding = _forbidding(results) if facts else set()
        self.events_at = lru_cache(256)(self._events_at)

    def stages_of(self, entries: Codes) -> list[str]:
        used = np.flatnonzero(np.bincount(self.path[entries])).tolist()
        return in_running_order(dict.fromkeys(self.routes[path] for path in used))

    def _events_at(self, stage: str) -> Codes:
        """Each path's events at the stage; none where it does not go through it."""
        found = [
            events(trail)[route.index(stage)] if stage in route else 0
            for route, trail in zip(self.routes, self.trails, strict=True)
        ]
        return np.array(found, dtype=np.uint16)


load_trails = kept_with_results(Trails)


def with_trails(results: Results) -> Any:
    """A run that broke is not scored, so it has no trails."""
    return Verdict.objects.filter(run_id__in=results.run_ids, trails__isnull=False)


def _forbidding(results: Results) -> set[str]:
    """The names of the `absent` checks, which survive by staying out of the text."""
    runs = list(ScoringRun.objects.filter(pk__in=results.run_ids))
    own = CheckList.objects.filter(
        chain__in=Chain.objects.filter(experiment__in=[run.experiment_id for run in runs]),
        checks__icontains="absent",
    )
    rules = [
        (check["name"], check.get("rule"))
        for (checks,) in sql.fetch(own.distinct(), "checks")
        for check in json.loads(checks)
    ]
    added = {check.name: check.rule for run in runs for check in run.overrides}
    return {name for name, rule in [*rules, *added.items()] if is_forbidding(added.get(name, rule))}
