"""Which factors matter, worked out in memory for designs from the usual to the widest."""

import numpy as np

from benchmarks.product import Bench, say, seconds
from scoring.statistics.effects import effects
from scoring.statistics.terms import Factor

# Each has a number of tasks, and each factor's number of levels.
DESIGNS = {
    "3 x 4 levels": (8_000, [3, 4]),
    "4 factors": (500, [3, 4, 5, 6]),
    "8 factors": (500, [3] * 8),
    "200 levels": (500, [200, 2]),
    "5,000 levels": (500, [5_000, 3, 4]),
}


def by_design(bench: Bench) -> None:
    count = 10 * bench.count
    for name, (tasks, sizes) in DESIGNS.items():
        say(f"effects on {count:,} chains, {name}: {_timed(count, tasks, sizes):.2f} s")


def _timed(count: int, tasks: int, sizes: list[int]) -> float:
    """The first factor is numeric. The better of two, since the first call imports SciPy."""
    rng = np.random.default_rng(0)
    factors = {
        str(index): Factor(rng.integers(size, size=count), None if index else np.arange(1.0 * size))
        for index, size in enumerate(sizes)
    }
    values, codes = rng.random(count), rng.integers(tasks, size=count)
    return min(seconds(lambda: effects(values, codes, factors)) for _ in range(2))
