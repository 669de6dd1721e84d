"""The quantiles and probabilities that the methods need.

SciPy is imported on first use, so that a command which tests nothing does not wait for it.
"""

import math
import sys
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from scoring.statistics.units import Floats

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)
# Reported in place of a probability that underflows, so that no p is 0.
SMALLEST_P = sys.float_info.min


@lru_cache(maxsize=1024)
def t_critical(degrees: float) -> float:
    """The 97.5th percentile of Student's t."""
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 1 - ALPHA / 2))


def f_p(f: float, above: float, below: float) -> float:
    """The upper tail of F, with these degrees of freedom above and below the line."""
    from scipy.special import fdtrc

    return max(float(fdtrc(above, below, f)), SMALLEST_P)


def normal_p(z: float) -> float:
    """The two-sided tail of the standard normal."""
    return max(math.erfc(abs(z) / math.sqrt(2)), SMALLEST_P)


def coin_tails(flips: int) -> Floats:
    """For k from 0 to flips // 2, the two-sided p of k heads from a fair coin."""
    from scipy.special import betainc

    heads = np.arange(flips // 2 + 1)
    tails: Floats = np.clip(2 * betainc(flips - heads, heads + 1, 0.5), SMALLEST_P, 1.0)
    # The middle outcome's two tails cover everything, which rounding would not quite show.
    tails[-1] = 1.0
    return tails


def table_chances(on_a: Floats, n_a: int, on_b: Floats, n_b: int) -> Floats:
    """The hypergeometric chance of each way to split a total of passes between two sides."""
    from scipy.special import betaln, softmax

    logs = -betaln(on_a + 1, n_a - on_a + 1) - betaln(on_b + 1, n_b - on_b + 1)
    chances: Floats = softmax(logs)
    return chances
