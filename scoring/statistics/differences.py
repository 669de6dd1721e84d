"""95% intervals for the difference between two sides."""

import math
from statistics import NormalDist

import numpy as np

from scoring.statistics.distributions import ALPHA, Z, t_critical
from scoring.statistics.intervals import Bounds
from scoring.statistics.units import Floats, mean, standard_error


def paired_rates(differences: Floats) -> Bounds:
    """Bonett and Price's interval: Wald's, after adding one task that favours each side.

    The added tasks differ by as much as any real one, which carries the method over to repeats.
    """
    largest = float(np.abs(differences).max()) or 1.0
    padded = np.append(differences, (-largest, largest))
    centre = mean(padded)
    half = Z * math.sqrt(mean((padded - centre) ** 2) / padded.size)
    return max(centre - half, -1.0), min(centre + half, 1.0)


def unpaired_rates(a: tuple[float, float, float], b: tuple[float, float, float]) -> Bounds:
    """Newcombe's interval, from each side's rate with its Wilson bounds."""
    (rate_a, low_a, high_a), (rate_b, low_b, high_b) = a, b
    return (
        rate_b - rate_a - math.hypot(rate_b - low_b, high_a - rate_a),
        rate_b - rate_a + math.hypot(high_b - rate_b, rate_a - low_a),
    )


def unpaired_means(a: Floats, b: Floats) -> Bounds | None:
    """Welch's interval, with the degrees of freedom rounded down."""
    error_a, error_b = standard_error(a), standard_error(b)
    error = math.hypot(error_a, error_b)
    if min(a.size, b.size) < 2 or not error:
        return None
    degrees = 1 / ((error_a / error) ** 4 / (a.size - 1) + (error_b / error) ** 4 / (b.size - 1))
    centre, half = mean(b) - mean(a), t_critical(int(degrees + 1e-9)) * error
    return centre - half, centre + half


def agree_with_test(bounds: Bounds, difference: float, p: float) -> Bounds:
    """Let the test, which is the more exact of the two, decide whether 0 lies inside."""
    low, high = bounds
    if p >= ALPHA:
        return min(low, 0.0), max(high, 0.0)
    if low <= 0 <= high:
        # Miettinen's test-based limit replaces the bound that crosses 0.
        near = difference * (1 + Z / NormalDist().inv_cdf(p / 2))
        return (near, high) if difference > 0 else (low, near)
    return bounds
