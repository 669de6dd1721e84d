"""The checks that chains brought in their files. Every chain is read: a sample would miss some."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from itertools import chain

import numpy as np
from django.db.models import Q

from handoff.models import CheckList, ScoringRun
from handoff.queries.kept import Kept
from handoff.queries.results import Results
from handoff.store import sql
from scoring.format import restore_check
from scoring.overrides import Override
from scoring.rules.table import kind_of
from scoring.statistics.units import Codes
from scoring.values import Json

_BATCH = 2_000
_SETTINGS = ("rule", "stage", "carried", "observe")
_read = Kept(2**23)


@dataclass(frozen=True)
class OwnCheck:
    """The checks of one name. `varies` if any two are set differently, or a chain has none."""

    given: Json
    varies: bool
    kinds: set[str]
    nbytes = 1_000

    @property
    def example(self) -> Override:
        """The first of them, as the override that would change nothing."""
        own = restore_check(self.given)
        return Override(own.name, own.rule, own.stage, own.carried, observe=own.observe)

    def joined(self, later: "OwnCheck") -> "OwnCheck":
        differs = any(later.given.get(name) != self.given.get(name) for name in _SETTINGS)
        if later.kinds <= self.kinds and (self.varies or not (differs or later.varies)):
            return self
        return OwnCheck(self.given, True, self.kinds | later.kinds)


def by_name(results: Results, rows: Codes, names: list[str]) -> dict[str, OwnCheck]:
    pks = np.sort(results.pks[rows])
    # A chain's checks never change. Its id can come again after a restore, but not with this time.
    runs = tuple(ScoringRun.objects.filter(pk__in=results.run_ids).values_list("created"))
    batches = [
        _read.get((runs, sha256(batch.data).digest()), partial(_of_batch, batch.tolist()))
        for batch in (pks[start : start + _BATCH] for start in range(0, len(pks), _BATCH))
    ]
    return _joined([{name: own[name] for name in names if name in own} for own in batches])


def _of_batch(pks: list[int]) -> dict[str, OwnCheck]:
    is_unbroken = pks[-1] - pks[0] < len(pks)
    among = Q(pk__gte=pks[0], pk__lte=pks[-1]) if is_unbroken else Q(pk__in=pks)
    stored = sql.fetch(CheckList.objects.filter(among).order_by("pk"), "checks")
    lists = [
        {c["name"]: OwnCheck(c, False, {kind_of(c.get("rule") or {})}) for c in sql.decode(text)}
        for (text,) in dict.fromkeys(stored)
    ]
    return _joined(lists + [{}] * (len(stored) < len(pks)))


def _joined(parts: list[dict[str, OwnCheck]]) -> dict[str, OwnCheck]:
    found: dict[str, OwnCheck] = {}
    for name, own in chain.from_iterable(part.items() for part in parts):
        found[name] = found[name].joined(own) if name in found else own
    having = Counter(chain.from_iterable(parts))
    return {
        n: own if having[n] == len(parts) else replace(own, varies=True) for n, own in found.items()
    }
