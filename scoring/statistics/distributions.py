"""The few quantiles and probabilities that the methods need."""

import math
import sys
from functools import cache
from statistics import NormalDist

import numpy as np

from scoring.statistics.units import Floats

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)
# Reported in place of a probability that underflows, so that no p is 0.
SMALLEST_P = sys.float_info.min


def t_critical(degrees: int) -> float:
    """The 97.5th percentile of Student's t."""
    if degrees <= 100:
        return _t_by_bisection(degrees)
    # Abramowitz and Stegun 26.7.5, good to 1e-7 from here on.
    return (
        Z
        + (Z**3 + Z) / (4 * degrees)
        + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * degrees**2)
        + (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / (384 * degrees**3)
    )


@cache
def _t_by_bisection(degrees: int) -> float:
    low, high = Z, 13.0
    while high - low > 1e-10:
        middle = (low + high) / 2
        low, high = (middle, high) if _t_within(middle, degrees) < 1 - ALPHA else (low, middle)
    return high


def _t_within(t: float, degrees: int) -> float:
    """P(|T| < t), by the finite series of Abramowitz and Stegun 26.7.3 and 26.7.4."""
    angle = math.atan(t / math.sqrt(degrees))
    cosine, odd = math.cos(angle), degrees % 2
    total, term = 0.0, cosine if odd else 1.0
    for power in range(odd, degrees - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    series = math.sin(angle) * total
    return (angle + series) * 2 / math.pi if odd else series


def normal_p(z: float) -> float:
    """The two-sided tail of the standard normal."""
    return max(math.erfc(abs(z) / math.sqrt(2)), SMALLEST_P)


def coin_tails(flips: int) -> Floats:
    """For k from 0 to flips // 2, the two-sided p of k heads from a fair coin."""
    if flips <= 200:
        # Whole numbers keep the familiar values, such as 0.03125, exact.
        ways, total, tails = 1, 0, []
        for heads in range(flips // 2 + 1):
            total += ways
            tails.append(2 * total / 2**flips)
            ways = ways * (flips - heads) // (heads + 1)
        return np.minimum(tails, 1.0)
    counts = np.arange(flips)
    chances = chances_from_ratios((flips - counts) / (counts + 1))
    return np.clip(2 * np.cumsum(chances[: flips // 2 + 1]), SMALLEST_P, 1.0)


def chances_from_ratios(ratios: Floats) -> Floats:
    """The distribution in which each chance is the one before it times its ratio."""
    logs = np.concatenate(([0.0], np.cumsum(np.log(ratios))))
    weights: Floats = np.exp(logs - logs.max())
    return weights / float(weights.sum())
