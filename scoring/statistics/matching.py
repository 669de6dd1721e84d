"""Line two sides up by task and by every other factor that allows it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from scoring.statistics.units import Codes, Floats, Mask, group_means, renumber

# The share of a side's chains that would have to change level for the two mixes to agree.
UNEVEN_MIX = 0.2


@dataclass(frozen=True, eq=False)
class Pairs:
    """Each side's mean on every shared task."""

    tasks: Codes
    a: Floats
    b: Floats
    n_a: int
    n_b: int
    unmatched: int
    confounded: tuple[str, ...]


def pair_up(
    values: Floats, tasks: Codes, units: Codes, on_b: Mask, others: Mapping[str, Codes]
) -> Pairs | None:
    """Pair the cells (a task at one level of each factor) that both sides ran; None if none.

    A factor that would leave no such cell changes with the compared one, and is only named.
    """
    cells, shared = units, _on_both_sides(units, on_b)
    if not shared.any():
        return None
    confounded = []
    for name in sorted(others):
        if others[name].min() == others[name].max():
            continue
        levels, level_count = renumber(others[name])
        finer, _ = renumber(cells * level_count + levels)
        still_shared = _on_both_sides(finer, on_b)
        if still_shared.any():
            cells, shared = finer, still_shared
        else:
            confounded.append(name)

    task_of_cell = np.full(int(cells.max()) + 1, -1)
    task_of_cell[cells[shared]] = tasks[shared]
    task_of_cell = task_of_cell[task_of_cell >= 0]
    task_numbers, task_count = renumber(task_of_cell)
    codes = np.empty(task_count, np.intp)
    codes[task_numbers] = task_of_cell
    rows_a, rows_b = np.flatnonzero(shared & ~on_b), np.flatnonzero(shared & on_b)
    a, b = (
        group_means(group_means(values[rows], cells[rows]), task_numbers)
        for rows in (rows_a, rows_b)
    )
    paired_tasks = np.bincount(units, weights=shared) > 0
    unmatched = int(np.count_nonzero(paired_tasks[units] & ~shared))
    return Pairs(codes, a, b, rows_a.size, rows_b.size, unmatched, tuple(confounded))


def uneven_factors(on_b: Mask, others: Mapping[str, Codes]) -> tuple[str, ...]:
    """The factors whose mix of levels differs between two sides that cannot be paired."""
    names = []
    for name in sorted(others):
        levels, count = renumber(others[name])
        a, b = (np.bincount(levels[side], minlength=count) for side in (~on_b, on_b))
        if np.abs(a * b.sum() - b * a.sum()).sum() > 2 * UNEVEN_MIX * a.sum() * b.sum():
            names.append(name)
    return tuple(names)


def _on_both_sides(cells: Codes, on_b: Mask) -> Mask:
    """For each chain, whether its cell holds chains of both sides."""
    from_b = np.bincount(cells, weights=on_b)
    both: Mask = (from_b > 0) & (from_b < np.bincount(cells))
    return both[cells]
