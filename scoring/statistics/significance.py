"""Two-sided tests. Each gives its p and the smallest gap that it would have called significant.

The seeded tests cross 100 random rows with 100 random columns in one matrix product. Any two of
the 10,000 draws are independent, so they are as precise as 10,000 made one by one.
"""

import math
from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from scoring.statistics.distributions import (
    ALPHA,
    SMALLEST_P,
    Z,
    coin_tails,
    normal_p,
    table_chances,
)
from scoring.statistics.units import Codes, Floats, mean, standard_error

SEED = 1
SIDE = 100
DRAWS = SIDE * SIDE
TIE = 1e-9  # statistics this close, on values scaled to 1, count as the same
FEWEST_FLIPS = 6  # five tasks that all go one way give p = 0.0625
EXACT_FLIPS = 20
DRAWN_FLIPS = 512
NORMAL_SIDE = 500
LARGE_POOL = 20 * NORMAL_SIDE
# Larger products wake BLAS threads, which take tens of times longer on a busy machine.
BLOCK = 25


class Finding(NamedTuple):
    p: float
    detectable: float | None


def sign_flip(differences: Floats, *, binary: bool) -> Finding:
    """Test per-task differences against 0. With one size of difference this is exact McNemar."""
    tasks = differences.size
    sizes = np.sort(np.abs(differences[differences != 0]))
    scale = float(sizes[-1]) if sizes.size else 1.0
    sizes /= scale
    observed = abs(mean(differences)) * tasks / scale
    can_show = tasks >= FEWEST_FLIPS and (binary or sizes.size > 0)

    if not sizes.size or sizes[0] > 1 - TIE:
        fewer = int(min((differences > 0).sum(), (differences < 0).sum()))
        p = float(coin_tails(sizes.size)[fewer])
        flips = max(sizes.size, FEWEST_FLIPS)
        lead = flips - 2 * (int(np.count_nonzero(coin_tails(flips) < ALPHA)) - 1)
        return Finding(p, lead * scale / tasks if can_show else None)

    padding = np.full(max(FEWEST_FLIPS - sizes.size, 0), sizes.mean())
    sums = _drawn_sums(np.concatenate((padding, sizes)))
    if sizes.size <= EXACT_FLIPS:
        p = _exact_flip_p(sizes, observed)
    else:
        drawn = (int(np.count_nonzero(sums >= observed - TIE)) + 1) / (DRAWS + 1)
        # Hoeffding's bound always holds, and reaches below what the draws can resolve.
        bound = 2 * math.exp(-(observed**2) / (2 * float(np.square(sizes).sum())))
        p = max(min(drawn, bound), SMALLEST_P)
    gap = _smallest_gap(sums[sums > _critical(sums) + TIE], observed, p)
    return Finding(p, gap * scale / tasks if can_show and gap else None)


def fisher(passed_a: int, n_a: int, passed_b: int, n_b: int) -> Finding:
    """Fisher's exact test: the chance of all tables no likelier than this one."""
    total, passed = n_a + n_b, passed_a + passed_b
    gaps, ps = _tables(passed, n_a, n_b)
    p = float(ps[passed_b - max(0, passed - n_a)])
    observed = abs(passed_b / n_b - passed_a / n_a)
    # Where nearly all verdicts agree, no table is significant until a few more differ.
    rarer = min(passed, total - passed)
    for count in range(rarer, max(rarer, min(FEWEST_FLIPS, total // 2)) + 1):
        gaps, ps = _tables(count, n_a, n_b)
        if gap := _smallest_gap(gaps[ps < ALPHA], observed, p):
            return Finding(p, gap)
    return Finding(p, None)


def permutation(a: Floats, b: Floats) -> Finding:
    """Shuffle units between the sides. Welch's statistic keeps unequal spreads from misleading."""
    few, many = sorted((np.sort(a), np.sort(b)), key=len)
    pooled = np.sort(np.concatenate((few, many)))
    if not standard_error(pooled):
        return Finding(1.0, None)
    error = math.hypot(standard_error(few), standard_error(many))
    if few.size >= NORMAL_SIDE and error:
        return Finding(normal_p((mean(few) - mean(many)) / error), Z * error)

    centre, scale = mean(pooled), float(pooled[-1] - pooled[0])
    pooled, few = (pooled - centre) / scale, (few - centre) / scale
    exact = math.comb(pooled.size, few.size) <= DRAWS
    if exact:
        chosen = pooled[_subsets(pooled.size, few.size)]
        sums, squares = chosen.sum(axis=1), np.square(chosen).sum(axis=1)
    else:
        sums, squares = _drawn_subset_sums(pooled, few.size)
    # The observed split goes last, and counts as one more draw unless all splits are listed.
    sums, squares = np.append(sums, few.sum()), np.append(squares, np.square(few).sum())
    gaps, statistics = _welch(sums, squares, few.size, pooled)
    null = statistics[:-1] if exact else statistics
    p = int(np.count_nonzero(null >= statistics[-1] - TIE)) / null.size
    gap = _smallest_gap(gaps[statistics > _critical(null) + TIE], float(gaps[-1]), p)
    return Finding(p, gap * scale if gap else None)


def _critical(null: Floats) -> float:
    """The largest statistic of a null distribution that is not significant."""
    rank = null.size - math.ceil(ALPHA * null.size)
    return float(np.partition(null, rank)[rank])


def _smallest_gap(significant: Floats, observed: float, p: float) -> float | None:
    """The least of the significant gaps, on the side of the observed gap that p implies."""
    if p < ALPHA:
        return float(significant.min(initial=observed))
    larger = significant[significant > observed + TIE]
    return float(larger.min()) if larger.size else None


def _exact_flip_p(sizes: Floats, observed: float) -> float:
    """Count all sign patterns, as the sums of one half looked up among those of the other."""
    if observed <= TIE:
        return 1.0
    left, right = (_all_signs(half.size) @ half for half in (sizes[::2], sizes[1::2]))
    below = np.searchsorted(np.sort(right), observed - TIE - left)
    return 2 * (1 - int(below.sum()) / (left.size * right.size))


@cache
def _all_signs(count: int) -> Floats:
    return 1.0 - 2 * (np.arange(2**count)[:, None] >> np.arange(count) & 1)


@cache
def _flip_draws() -> tuple[Floats, Floats, Floats]:
    rng = np.random.default_rng(SEED)
    rows, columns = rng.choice([-1.0, 1.0], (2, SIDE, DRAWN_FLIPS))
    return rows, columns, rng.standard_normal(DRAWS)


def _drawn_sums(sizes: Floats) -> Floats:
    """Absolute sums under random signs, from sizes in rising order.

    Past the largest 512, none holds over 1/512 of the variance, so the rest is drawn as normal.
    """
    rows, columns, normal = _flip_draws()
    rest, largest = sizes[:-DRAWN_FLIPS], sizes[-DRAWN_FLIPS:]
    sums = _crossed(rows[:, : largest.size] * largest, columns[:, : largest.size])
    if not rest.size:
        return np.abs(sums)
    # Sums of evenly spaced sizes move in steps, and a smooth draw must still count the ties.
    steps = np.diff(sizes, prepend=0.0)
    smooth: Floats = np.abs(sums + math.sqrt(np.square(rest).sum()) * normal)
    return smooth + float(steps[steps > TIE].min())


def _tables(passed: int, n_a: int, n_b: int) -> tuple[Floats, Floats]:
    """The gap and the p of each table with this many passes, by rising passes on side b."""
    on_b = np.arange(max(0, passed - n_a), min(passed, n_b) + 1, dtype=np.float64)
    on_a = passed - on_b
    chances = table_chances(on_a, n_a, on_b, n_b)
    rising = np.sort(chances)
    tails = np.cumsum(rising)
    ps = tails[np.searchsorted(rising, chances * (1 + 1e-7), side="right") - 1] / tails[-1]
    return np.abs(on_b / n_b - on_a / n_a), np.maximum(ps, SMALLEST_P)


@lru_cache(maxsize=32)
def _subsets(count: int, size: int) -> Codes:
    return np.array(list(combinations(range(count), size)), dtype=np.intp)


def _drawn_subset_sums(pooled: Floats, size: int) -> tuple[Floats, Floats]:
    """The sums, and sums of squares, of random subsets of this size."""
    rng = np.random.default_rng(SEED)
    if pooled.size > LARGE_POOL:
        # Under 5% of the pool is drawn, so drawing with replacement barely widens the result.
        sums, squares = np.zeros((2, DRAWS))
        for _ in range(size):
            drawn = rng.choice(pooled, DRAWS)
            sums += drawn
            squares += np.square(drawn)
        return sums, squares
    membership = (np.arange(pooled.size) < size).astype(np.float64)
    members, shuffled = (
        rng.permuted(np.tile(row, (SIDE, 1)), axis=1) for row in (membership, pooled)
    )
    return _crossed(members, shuffled), _crossed(members, np.square(shuffled))


def _crossed(rows: Floats, columns: Floats) -> Floats:
    """The dot product of every row with every column."""
    products = np.zeros((SIDE, SIDE))
    for start in range(0, rows.shape[1], BLOCK):
        products += rows[:, start : start + BLOCK] @ columns[:, start : start + BLOCK].T
    return products.ravel()


def _welch(sums: Floats, squares: Floats, size: int, pooled: Floats) -> tuple[Floats, Floats]:
    """For each subset against the rest: the absolute gap, and a statistic that rises with |t|."""
    rest = pooled.size - size
    rest_sums, rest_squares = pooled.sum() - sums, np.square(pooled).sum() - squares
    gaps = np.abs(sums / size - rest_sums / rest)
    variance = (squares - sums**2 / size) / (size * max(size - 1, 1))
    variance += (rest_squares - rest_sums**2 / rest) / (rest * max(rest - 1, 1))
    # t / sqrt(1 + t²) stays finite where neither side varies.
    return gaps, gaps / np.sqrt(gaps**2 + np.maximum(variance, 0))
