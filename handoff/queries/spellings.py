"""Experiments' merged labels, applied to their levels as those are loaded."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from handoff.models import ScoringRun
from handoff.store.columns.kinds import Coded
from scoring.preferences import Preferences
from scoring.spellings import Alike, Merges, find_alike
from scoring.values import Json, as_name


class Spellings:
    """Each chain follows the merges of its own experiment."""

    def __init__(self, run_ids: Sequence[int]) -> None:
        runs = ScoringRun.objects.filter(pk__in=run_ids)
        self._details = dict(runs.values_list("pk", "experiment__details"))
        # The first experiment's, where several are compared.
        self.preferences = Preferences.of(self._details.get(run_ids[0], {}))
        self._merges = {run: Merges(details) for run, details in self._details.items()}
        # By factor and level, the other spellings that chains are stored with.
        self._stored: dict[tuple[str, str | None], dict[str, None]] = defaultdict(dict)

    def __bool__(self) -> bool:
        return any(self._merges.values())

    def merged(self, runs: Coded[int], column: Coded[Json]) -> Coded[Json]:
        """A column of levels by factor, with each level under the label that it counts as."""
        count = len(column.values)
        pairs, codes = np.unique(runs.codes * np.intp(count) + column.codes, return_inverse=True)
        items = []
        for pair in pairs.tolist():
            run, stored = runs.values[pair // count], column.values[pair % count]
            items.append(item := self._merges[run].applied_to(stored))
            for factor, value in stored.items():
                if item[factor] != value:
                    self._stored[factor, as_name(item[factor])][as_name(value) or ""] = None
        return Coded(codes, items)

    def tasks(self, runs: Coded[int], tasks: Coded[str | None]) -> Coded[str | None]:
        merged = self.merged(runs, Coded(tasks.codes, [{"task": name} for name in tasks.values]))
        return Coded(merged.codes, [item["task"] for item in merged.values])

    def level(self, factor: str, asked: str) -> str:
        """What a user means by a label. Across several experiments, it is taken as it is spelt."""
        merges = list(self._merges.values())
        return str(merges[0].level(factor, asked)) if len(merges) == 1 else asked

    def stored_as(self, factor: str, level: str) -> list[str]:
        return [level, *self._stored.get((factor, level), ())]

    def undecided(self, counted: list[tuple[Json, int]]) -> list[Alike]:
        """Decisions are one experiment's, so nothing is offered across several."""
        details = list(self._details.values())
        return find_alike(counted, details[0]) if len(details) == 1 else []
