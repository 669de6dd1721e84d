"""The checks that chains brought in their files. Every chain is read: a sample would miss some."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from handoff.models import CheckList
from handoff.queries.results import Results
from handoff.store import sql
from handoff.store.checks import Json
from scoring.format import restore_check
from scoring.overrides import Override
from scoring.rules.table import kind_of
from scoring.statistics.units import Codes

_BATCH = 10_000
_SETTINGS = ("rule", "stage", "carried", "observe")


@dataclass
class OwnCheck:
    """The checks of one name. `varies` if any two are set differently, or a chain has none."""

    given: Json
    varies: bool = False
    kinds: set[str] = field(default_factory=set)

    @property
    def example(self) -> Override:
        """The first of them, as the override that would change nothing."""
        own = restore_check(self.given)
        return Override(own.name, own.rule, own.stage, own.carried, observe=own.observe)

    def add(self, check: Json) -> None:
        self.varies |= any(check.get(name) != self.given.get(name) for name in _SETTINGS)
        self.kinds.add(kind_of(check.get("rule") or {}))


def by_name(results: Results, rows: Codes, names: list[str]) -> dict[str, OwnCheck]:
    found: dict[str, OwnCheck] = {}
    everywhere = set(names)
    for checks in _distinct_lists(results, rows):
        everywhere &= {check["name"] for check in checks}
        for check in checks:
            if check["name"] in names:
                found.setdefault(check["name"], OwnCheck(check)).add(check)
    for name in found.keys() - everywhere:
        found[name].varies = True
    return found


def _distinct_lists(results: Results, rows: Codes) -> Iterator[list[Json]]:
    pks = np.sort(results.pks[rows])
    for start in range(0, len(pks), _BATCH):
        batch = pks[start : start + _BATCH].tolist()
        stored = sql.fetch(CheckList.objects.filter(chain__in=batch).order_by("pk"), "checks")
        yield from (sql.decode(text) for (text,) in dict.fromkeys(stored))
        if len(stored) < len(batch):
            yield []
