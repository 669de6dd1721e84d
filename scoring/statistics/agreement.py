"""How two sets of verdicts on the same things agree. A verdict is 1 or 0, and NaN for none."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from scoring.statistics.distributions import f_p
from scoring.statistics.intervals import rate_interval
from scoring.statistics.significance import sign_flip
from scoring.statistics.units import Codes, Floats, occurring


@dataclass(frozen=True)
class Counts:
    both_pass: int
    only_people_pass: int
    only_people_fail: int
    both_fail: int
    kappa_low: float | None = field(default=None, compare=False)
    kappa_high: float | None = field(default=None, compare=False)

    @classmethod
    def of(cls, graded: Floats, people: Floats, units: Codes) -> "Counts":
        """Kappa's interval is that of the agreement, clustered by unit, on kappa's scale."""
        cells = ((1, 1), (0, 1), (1, 0), (0, 0))
        found = cls(*(int(np.count_nonzero((graded == g) & (people == p))) for g, p in cells))
        if (kappa := found.kappa) is None:
            return found
        kept, chance = np.isfinite(graded + people), found._by_chance / found.compared**2
        _, *bounds = rate_interval((graded == people)[kept] * 1.0, units[kept])
        low, high = (max((bound - chance) / (1 - chance), -1.0) for bound in bounds)
        return replace(found, kappa_low=min(low, kappa), kappa_high=max(high, kappa))

    @property
    def agreed(self) -> int:
        return self.both_pass + self.both_fail

    @property
    def compared(self) -> int:
        return self.agreed + self.only_people_pass + self.only_people_fail

    @property
    def kappa(self) -> float | None:
        """Cohen's. There is none where both sides gave one and the same verdict throughout."""
        n, by_chance = self.compared, self._by_chance
        return (n * self.agreed - by_chance) / (n * n - by_chance) if by_chance < n * n else None

    @property
    def _by_chance(self) -> int:
        graded = self.both_pass + self.only_people_fail
        people = self.both_pass + self.only_people_pass
        return graded * people + (self.compared - graded) * (self.compared - people)


def majority(verdicts: Iterable[bool]) -> float:
    """A tie is no verdict."""
    lead = sum(1 if passes else -1 for passes in verdicts)
    return float(lead > 0) if lead else np.nan


def lean(graded: Floats, people: Floats, units: Codes) -> tuple[float, float] | None:
    """How many more the grader passes than people do, and the p of "as many", by unit."""
    if not (kept := np.isfinite(graded + people)).any():
        return None
    gaps = np.bincount(units[kept], (graded - people)[kept]).astype(float)
    return float(gaps.sum()), sign_flip(gaps, binary=True).p


def errors_differ(graded: Floats, people: Floats, levels: Codes, units: Codes) -> float | None:
    """The p of "the grader errs alike at every level". None if there is nothing to test.

    Wrong passes and wrong fails are tested apart, since a level that truly fails more often has
    more chances of a wrong pass. Each level is set against the rest with errors clustered by unit,
    and the smallest p is multiplied by the number of tests.
    """
    found = []
    for truth in (0, 1):
        kept = (people == truth) & np.isfinite(graded)
        if len(present := occurring(levels[kept])) < 2:
            continue
        wrong, degrees = graded[kept] != truth, max(len(occurring(units[kept])) - 1, 1)
        for level in present[len(present) == 2 :]:
            inside = levels[kept] == level
            centred = inside - inside.mean()
            left = wrong - np.where(inside, wrong[inside].mean(), wrong[~inside].mean())
            clustered = (np.bincount(units[kept], centred * left) ** 2).sum()
            # A level with a handful of labels shows too little spread of its own.
            plain = inside.size * inside.var() * wrong.var()
            variance = max(clustered * (degrees + 1) / degrees, plain)
            gap = max(abs(centred @ wrong) - 0.5, 0.0)
            found.append(f_p(gap**2 / variance, 1, degrees) if variance else 1.0)
    return min(1.0, min(found) * len(found)) if found else None
