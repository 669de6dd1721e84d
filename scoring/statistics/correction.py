"""The rate that people would have found, from a grader's verdicts and a random sample of labels.

This is prediction-powered inference with power tuning: the labels' own rate, moved by as much as
the grader finds the sample unlike the whole. The worse the grader, the less it moves.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scoring.statistics.differences import agree_with_test
from scoring.statistics.distributions import Z, normal_p
from scoring.statistics.intervals import CAUTIOUS_TASKS, wilson
from scoring.statistics.units import Codes, Floats, renumber

MIN_LABELS = 30
# Imagined errors, which keep a grader that made none in a small sample from looking perfect.
CAUTIOUS_ERRORS = 1
# A p is sought in steps of this size along the normal's z, as far as a float can tell its tail.
_STEP, _FARTHEST = 1e-6, 38


class Sample(NamedTuple):
    """An entry for each thing that was graded. Labels are random within each stratum."""

    graded: Floats  # NaN where the grader gave no verdict
    people: Floats  # NaN where there is no label
    weights: Floats
    units: Codes  # equal for things that are not independent, such as the repeats of a task
    strata: Codes


@dataclass(frozen=True, eq=False)
class Corrected:
    rate: float
    low: float
    high: float
    labels: int
    # How many independent labels would be as precise.
    size: float
    # The tasks, or other units, that have a label.
    units: int
    # About how many more would halve the interval. None if labelling everything would not.
    more_labels: int | None
    # Each unit's part in the error of the rate, as a share of its standard error.
    parts: Floats


class Gap(NamedTuple):
    difference: float
    low: float
    high: float
    p: float


def corrected_rate(sample: Sample) -> Corrected | None:
    """None without enough labels. Every stratum must have some."""
    is_labelled = np.isfinite(sample.people)
    if (n := int(is_labelled.sum())) < MIN_LABELS:
        return None
    graded, people = np.nan_to_num(sample.graded, nan=0.5), np.nan_to_num(sample.people)
    weights, strata = sample.weights / sample.weights.sum(), renumber(sample.strata)[0]
    shares, counts = np.bincount(strata, weights), np.bincount(strata, is_labelled)
    # The labels of a stratum stand for all of it.
    stands_for = (
        is_labelled * weights * (shares / np.bincount(strata, weights * is_labelled))[strata]
    )
    unseen = 1 - counts / np.bincount(strata)

    def stratum_means(values: Floats, by: Floats) -> Floats:
        means: Floats = (np.bincount(strata, by * values) / shares)[strata]
        return means

    def by_unit(values: Floats) -> Floats:
        return np.bincount(sample.units, values).astype(float)

    def fit(power: float) -> tuple[float, Floats, float]:
        """The rate, each unit's part in its error, and the variance that more labels remove."""
        errors = people - power * graded
        bias = stratum_means(errors, stands_for)
        rate = float(weights @ (power * graded + bias))
        # Each stratum's mean, and the power, were fitted to these same labels.
        lost = 1 + (power > 0) * shares
        scale = np.sqrt(1 + unseen * lost / np.maximum(counts - lost, 1))[strata]
        sampled = stands_for * (errors - bias) * scale
        parts = by_unit(weights * (power * graded + bias - rate) + sampled)
        return round(min(max(rate, 0.0), 1.0), 12), parts, float(sampled**2 @ unseen[strata])

    spread = (
        weights @ (graded - stratum_means(graded, weights)) ** 2 * len(graded) / (len(graded) - 1)
    )
    together = stands_for @ (graded * (people - stratum_means(people, stands_for)))
    most = len(graded) / max(len(graded) - n, 1)
    power = min(max(together / spread, 0.0), most) if spread > 1e-12 else 0.0

    clusters = 1 / (by_unit(stands_for) ** 2).sum()
    alone = float(stands_for @ people)
    parts = by_unit(stands_for * (people - alone))
    # The grader can only add to what the labels say alone.
    least = min(_size(alone, float(parts @ parts), clusters), 1 / (stands_for @ stands_for))
    rate, parts, removable = fit(power)
    caution = CAUTIOUS_ERRORS * min(power, 1) ** 2 * (shares**2 * unseen / counts).sum() / n
    if len(shares) > 1:
        # Labels that all agree show no spread, though the rest of their stratum may have some.
        is_unanimous = np.bincount(strata, people) % counts == 0
        caution += is_unanimous @ (shares**2 * unseen / counts / (counts + 2))
    variance = parts @ parts + caution
    size = min(max(_size(rate, variance, clusters), least), 1 / (weights @ weights))
    share = min((removable + caution) / variance, 1.0) if variance > 1e-18 else 1 - n / len(graded)
    more = _more_labels(rate, size, share, n, len(graded))
    parts = parts / max(math.sqrt(variance), 1e-9)
    units = int(np.count_nonzero(by_unit(stands_for)))
    return Corrected(rate, *wilson(rate, size), n, size, units, more, parts)


def corrected_gap(a: Corrected, b: Corrected) -> Gap:
    """b - a, with Newcombe's interval. A unit on both sides must have the same number on each.

    Its p is the level at which that interval just reaches 0, but never below what a clean
    sweep of so few units would give. Without that floor, three tasks raise false alarms.
    """
    shared = min(len(a.parts), len(b.parts))
    alike = min(float(a.parts[:shared] @ b.parts[:shared]), 1 - 2 / MIN_LABELS)

    def reach(lower: Corrected, upper: Corrected, z: float) -> float:
        """How far the one may rise and the other fall, together."""
        x = wilson(lower.rate, lower.size, z)[1] - lower.rate
        y = upper.rate - wilson(upper.rate, upper.size, z)[0]
        return math.sqrt(max(x * x + y * y - 2 * alike * x * y, 0.0))

    gap, sides = round(b.rate - a.rate, 12), (a, b) if a.rate <= b.rate else (b, a)
    least, most = (Z, _FARTHEST) if reach(*sides, Z) < abs(gap) else (0, Z)
    steps = range(int((most - least) / _STEP))
    at = bisect_left(steps, abs(gap), key=lambda step: reach(*sides, least + step * _STEP))
    p = max(normal_p(least + at * _STEP), 2.0 ** (1 - min(a.units, b.units)))
    return Gap(gap, *agree_with_test((gap - reach(a, b, Z), gap + reach(b, a, Z)), gap, p), p)


def _size(rate: float, variance: float, clusters: float) -> float:
    """How many independent labels would be as precise, with the caution of a plain rate."""
    if (widest := rate * (1 - rate)) < 1e-12:
        return float(clusters)
    spread = (clusters * clusters * variance / widest + CAUTIOUS_TASKS) / (
        clusters + CAUTIOUS_TASKS
    )
    return float(clusters / spread)


def _more_labels(rate: float, size: float, share: float, labels: int, things: int) -> int | None:
    """`share` of the variance comes from sampling, and falls as 1/labels - 1/things."""

    def width(times: float) -> float:
        low, high = wilson(rate, size * times)
        return high - low

    times = 2.0
    while width(times) > width(1) / 2:
        times *= 1.01
    if (left := 1 / times - (1 - share)) <= 0:
        return None
    return math.ceil(1 / (1 / things + (1 / labels - 1 / things) * left / share)) - labels
