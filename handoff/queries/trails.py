"""The stored trails of carried facts as columns, with an entry for each fact of each chain."""

from collections.abc import Iterable, Sequence

import numpy as np

from handoff.models import ScoringRun
from handoff.queries.columns import used
from handoff.queries.kept import Kept, kept
from handoff.queries.results import Results
from scoring.statistics.units import Codes
from scoring.survival import events
from scoring.survival_words import is_forbidding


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
        stored = results.columns.trails
        facts, paths = stored.entries.name, stored.entries.value
        self.row: Codes = np.repeat(np.arange(len(results), dtype=np.int32), stored.sizes())
        self.fact, self.facts = facts.codes, facts.values
        self.path, self.paths = paths.codes, paths.values
        self.forbidding = self._forbidding(results.run_ids) if self.facts else set()
        self.kept = Kept(2**20)
        self.nbytes = self.row.nbytes

    @kept
    def events_at(self, stage: str) -> Codes:
        """Each path's events at the stage; none where it does not go through it."""
        found = [
            events(path.trail)[path.route.index(stage)] if stage in path.route else 0
            for path in self.paths
        ]
        return np.array(found, dtype=np.uint16)

    def _forbidding(self, run_ids: list[int]) -> set[str]:
        """The names of the `absent` checks, which survive by staying out of the text."""
        paths = [code for code, path in enumerate(self.paths) if path.is_forbidding]
        own = used(self.fact[np.isin(self.path, paths)]) if paths else []
        runs = ScoringRun.objects.filter(pk__in=run_ids)
        added = {check.name: is_forbidding(check.rule) for run in runs for check in run.overrides}
        every = {self.facts[code]: True for code in own} | added
        return {name for name, forbids in every.items() if forbids}


@kept
def load_trails(results: Results) -> Trails:
    return Trails(results)
