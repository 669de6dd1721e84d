"""Reduce chains to the independent units that every method counts."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.integer]
Mask = NDArray[np.bool_]

# Figures closer than this share of their size differ by rounding alone.
ROUNDING = 1e-12


def occurring(codes: Codes) -> Codes:
    """The distinct codes, which are -1 or more, in order. Counting is quicker than `np.unique`."""
    return np.flatnonzero(np.bincount(codes + 1)) - 1


def renumber(codes: Codes) -> tuple[Codes, int]:
    """The codes as 0, 1, 2... in the same order, and how many distinct ones there are."""
    if not codes.size:
        return codes.astype(np.intp), 0
    offsets = np.subtract(codes, codes.min(), dtype=np.intp)
    if offsets.max() > 16 * codes.size:
        distinct, numbers = np.unique(offsets, return_inverse=True)
        return numbers, distinct.size
    # A look-up table saves the sort.
    ranks = np.cumsum(np.bincount(offsets) > 0)
    count = int(ranks[-1])
    return (offsets if count == ranks.size else (ranks - 1).take(offsets)), count


def number_tasks(tasks: Codes) -> tuple[Codes, int]:
    """A number for each chain's task, and the count of recorded tasks.

    A chain without a task gets a number of its own, after those of the recorded tasks.
    """
    recorded = tasks >= 0
    if recorded.all():
        return renumber(tasks)
    numbers = np.empty(tasks.size, np.intp)
    numbers[recorded], count = renumber(tasks[recorded])
    numbers[~recorded] = np.arange(count, count + np.count_nonzero(~recorded))
    return numbers, count


def number_units(tasks: Codes) -> tuple[Codes, int]:
    """As `number_tasks`, but with one task or none every chain is a unit."""
    numbers, count = number_tasks(tasks)
    return (numbers if count > 1 else np.arange(tasks.size)), count


def group_means(values: Floats, groups: Codes) -> Floats:
    """The mean of each group that occurs, in the order of their numbers."""
    sizes = np.bincount(groups)
    if sizes.max() > 2 and (values != np.rint(values)).any():
        # Fractions added in order of size round alike however the rows were ordered.
        order = np.argsort(values)
        values, groups = values[order], groups[order]
    present = sizes > 0
    return np.bincount(groups, weights=values)[present] / sizes[present]


def mean(values: Floats) -> float:
    """The mean, the same to the last digit in any order."""
    return float(np.sort(values).sum() / values.size)


def standard_error(values: Floats) -> float:
    """The standard error of the mean; 0 for values that do not vary."""
    ordered = np.sort(values)
    scale = float(max(-ordered[0], ordered[-1]))
    if ordered[-1] - ordered[0] <= ROUNDING * scale:
        return 0.0
    return scale * float((ordered / scale).std(ddof=1) / np.sqrt(values.size))
