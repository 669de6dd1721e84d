"""A rate or a mean score, with its 95% interval."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from scoring.statistics.distributions import Z, t_critical
from scoring.statistics.units import Codes, Floats, group_means, mean, number_units, standard_error

# Imagined all-or-nothing tasks, which keep a few tasks that happen to agree from looking certain.
CAUTIOUS_TASKS = 2

Bounds = tuple[float, float]
UNBOUNDED = (-math.inf, math.inf)


@dataclass(frozen=True)
class Estimate:
    n: int  # scored chains
    tasks: int  # distinct recorded tasks among them
    mean: float | None
    low: float | None
    high: float | None
    method: str
    # Of graded scores: their mean with every run counted once, rather than every task.
    plain: float | None = field(default=None, compare=False)


NO_ESTIMATE = Estimate(0, 0, None, None, None, "nothing scored")


def estimate_rate(values: Floats, tasks: Codes) -> Estimate:
    """The pass rate of 0/1 values, each task weighing the same however often it was run."""
    scored = np.isfinite(values)
    if not scored.any():
        return NO_ESTIMATE
    if not scored.all():
        values, tasks = values[scored], tasks[scored]
    units, task_count = number_units(tasks)
    rate, low, high = rate_interval(values, units)
    method = "Wilson" if units.max() + 1 == units.size else "Wilson, clustered by task"
    return Estimate(units.size, task_count, rate, low, high, method)


def range_of(values: Floats) -> Bounds:
    """Scores that all lie in 0 to 1 are taken to have that range. Others have none."""
    return UNBOUNDED if ((values < 0) | (values > 1)).any() else (0.0, 1.0)


def estimate_mean(values: Floats, tasks: Codes, within: Bounds = UNBOUNDED) -> Estimate:
    """The mean of graded scores. Scores that do not vary say nothing of their spread."""
    scored = np.isfinite(values)
    if not scored.any():
        return NO_ESTIMATE
    units, task_count = number_units(tasks[scored])
    means = group_means(values[scored], units)
    bounds = t_interval(means)
    # The true mean lies in the range, so cutting the interval to it costs no coverage.
    low, high = (max(bounds[0], within[0]), min(bounds[1], within[1])) if bounds else (None, None)
    if low is None:
        method = "no interval: " + ("one score" if units.size == 1 else "no spread to measure")
    else:
        method = "t" if means.size == units.size else "t, clustered by task"
    return Estimate(units.size, task_count, mean(means), low, high, method, mean(values[scored]))


def rate_interval(values: Floats, units: Codes) -> tuple[float, float, float]:
    """The mean of the units' pass rates, and Wilson's bounds at their effective number."""
    runs = np.bincount(units)
    passes = np.bincount(units, weights=values).astype(np.intp)
    base = int(runs.max()) + 1
    # Units with the same counts are worked out once, and in an order that is not the rows'.
    kinds, counts = np.unique(runs * base + passes, return_counts=True)
    alike = zip(kinds.tolist(), counts.tolist(), strict=True)
    tallies = [_Tally(kind // base, kind % base, count) for kind, count in alike if kind]
    rate = _mean_over(tallies, lambda runs, passes: passes / runs)
    return rate, *wilson(rate, _effective_size(tallies, rate))


def wilson(rate: float, size: float, z: float = Z) -> tuple[float, float]:
    shrink = z**2 / size
    centre = (rate + shrink / 2) / (1 + shrink)
    half = math.sqrt(shrink * rate * (1 - rate) + shrink**2 / 4) / (1 + shrink)
    return (0.0 if rate == 0 else centre - half), (1.0 if rate == 1 else centre + half)


def t_interval(values: Floats) -> tuple[float, float] | None:
    error = standard_error(values)
    if not error:
        return None
    centre, half = mean(values), t_critical(values.size - 1) * error
    return centre - half, centre + half


class _Tally(NamedTuple):
    """How many units have this many runs and passes."""

    runs: int
    passes: int
    units: int


def _mean_over(tallies: list[_Tally], of: Callable[[int, int], float]) -> float:
    total = math.fsum(of(runs, passes) * units for runs, passes, units in tallies)
    return total / sum(tally.units for tally in tallies)


def _effective_size(tallies: list[_Tally], rate: float) -> float:
    """How many independent verdicts would be as precise: from the tasks up to the chains."""
    tasks = sum(tally.units for tally in tallies)
    if all(passes in (0, runs) for runs, passes, _ in tallies):
        return tasks
    spread = _mean_over(tallies, lambda runs, passes: (passes / runs - rate) ** 2)
    spread = (tasks * spread / (rate * (1 - rate)) + CAUTIOUS_TASKS) / (tasks + CAUTIOUS_TASKS)
    # Counts that share a divisor may be copies, which must not narrow the interval.
    copies = math.gcd(*(math.gcd(runs, passes) for runs, passes, _ in tallies))
    return min(tasks / spread, tasks / _mean_over(tallies, lambda runs, _: copies / runs))
