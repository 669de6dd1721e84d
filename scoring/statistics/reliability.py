"""How often a task passes on all of k tries (pass^k), or on any (pass@k)."""

from dataclasses import dataclass

import numpy as np

from scoring.statistics.units import Codes, Floats, number_tasks


@dataclass(frozen=True)
class Reliability:
    k: int
    tasks: int  # those with at least k scored runs
    pass_all: float
    pass_any: float


def reliability(values: Floats, tasks: Codes) -> list[Reliability]:
    """One entry for each k that at least half of the tasks have the scored runs for.

    A task with fewer than k runs is left out at that k. Stopping at half keeps one error from
    hiding the last k, and one much repeated task from standing for all.
    """
    scored = np.isfinite(values)
    if not scored.any():
        return []
    numbers, _ = number_tasks(tasks[scored])
    runs = np.bincount(numbers)
    passes = np.bincount(numbers, weights=values[scored]).astype(np.intp)
    tries = np.arange(np.sort(runs)[runs.size // 2])

    # Tasks with the same counts are worked out once.
    base = int(runs.max()) + 1
    kinds, weights = np.unique(runs * base + passes, return_counts=True)
    runs, passes = np.divmod(kinds[:, None], base)
    counted = weights[:, None] * (runs > tries)
    task_counts = counted.sum(axis=0)

    def all_drawn_from(some: Codes) -> Floats:
        """The mean over tasks of C(some, k) / C(runs, k), for every k."""
        chances = np.cumprod(np.maximum(some - tries, 0) / np.maximum(runs - tries, 1), axis=1)
        means: Floats = (chances * counted).sum(axis=0) / task_counts
        return means

    columns = (tries + 1, task_counts, all_drawn_from(passes), 1 - all_drawn_from(runs - passes))
    return [Reliability(*row) for row in zip(*(c.tolist() for c in columns), strict=True)]
