"""How two sets of verdicts on the same things agree. A verdict is 1 or 0, and NaN for none."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from scoring.statistics.distributions import f_p
from scoring.statistics.units import Codes, Floats, occurring


@dataclass(frozen=True)
class Counts:
    both_pass: int
    only_people_pass: int
    only_people_fail: int
    both_fail: int

    @classmethod
    def of(cls, graded: Floats, people: Floats) -> "Counts":
        cells = ((1, 1), (0, 1), (1, 0), (0, 0))
        return cls(*(int(np.count_nonzero((graded == g) & (people == p))) for g, p in cells))

    @property
    def agreed(self) -> int:
        return self.both_pass + self.both_fail

    @property
    def compared(self) -> int:
        return self.agreed + self.only_people_pass + self.only_people_fail

    @property
    def kappa(self) -> float | None:
        """Cohen's. There is none where both sides gave one and the same verdict throughout."""
        n = self.compared
        graded, people = (
            self.both_pass + self.only_people_fail,
            self.both_pass + self.only_people_pass,
        )
        by_chance = graded * people + (n - graded) * (n - people)
        return (n * self.agreed - by_chance) / (n * n - by_chance) if by_chance < n * n else None


def majority(verdicts: Iterable[bool]) -> float:
    """A tie is no verdict."""
    lead = sum(1 if passes else -1 for passes in verdicts)
    return float(lead > 0) if lead else np.nan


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
