"""Seeded experiments with a known truth. Run with -s to print the figures in the docs."""

import os

import numpy as np
import pytest
from scipy.special import expit

from scoring.statistics.comparison import compare
from scoring.statistics.intervals import estimate_mean, estimate_rate

RUNS = int(os.environ.get("SIMULATION_RUNS", "200"))
# Three standard errors of a 5% share measured on this many runs.
SLACK = 3 * (0.05 * 0.95 / RUNS) ** 0.5
SIZES = (10, 30, 200)
POOLED_SLACK = SLACK / len(SIZES) ** 0.5
EFFECT = 0.7

designs = pytest.mark.parametrize(
    ("binary", "repeats"), [(True, 1), (True, 5), (False, 1), (False, 5)]
)


def run(rng, ease, repeats, binary):
    """Tasks differ in ease, and each condition suits some tasks better than others."""
    level = np.repeat(ease + rng.normal(0, 0.7, ease.size), repeats)
    if binary:
        return (rng.random(level.size) < expit(level)).astype(float)
    return level + rng.normal(size=level.size)


def true_mean(centre, binary):
    if not binary:
        return centre
    points, weights = np.polynomial.hermite_e.hermegauss(60)
    return expit(centre + np.hypot(1.5, 0.7) * points) @ weights / weights.sum()


def experiment(rng, size, repeats, binary, paired, effect):
    ease_a = rng.normal(0.5, 1.5, size)
    ease_b = ease_a if paired else rng.normal(0.5, 1.5, size)
    values = np.concatenate([run(rng, ease, repeats, binary) for ease in (ease_a, ease_b + effect)])
    tasks = np.repeat(np.arange(2 * size), repeats)
    in_b = tasks >= size
    return compare(values, tasks % size if paired else tasks, ~in_b, in_b, {}, binary=binary)


def report(label, binary, repeats, shares):
    figures = " / ".join(f"{100 * share:.1f}" for share in shares)
    print(f"\n{label}, {'verdicts' if binary else 'graded'}, {repeats} a task: {figures}")


def assert_near_95(shares):
    # Verdicts come in whole numbers, so Wilson's coverage swings with the rate and the size.
    assert min(shares) >= 0.92 - SLACK
    assert np.mean(shares) >= 0.945 - POOLED_SLACK
    assert shares[-1] <= 0.955 + SLACK


@designs
@pytest.mark.parametrize("centre", [0.5, 3.0])
def test_intervals_cover_the_true_mean(binary, repeats, centre):
    rng = np.random.default_rng(11)
    estimate, truth = estimate_rate if binary else estimate_mean, true_mean(centre, binary)
    shares = []
    for size in SIZES:
        tasks = np.repeat(np.arange(size), repeats)
        found = [
            estimate(run(rng, rng.normal(centre, 1.5, size), repeats, binary), tasks)
            for _ in range(RUNS)
        ]
        shares.append(np.mean([each.low <= truth <= each.high for each in found]))
    report(f"mean {truth:.2f} covered", binary, repeats, shares)
    assert_near_95(shares)


@designs
@pytest.mark.parametrize("paired", [True, False])
def test_a_true_null_is_rejected_at_most_one_time_in_twenty(binary, repeats, paired):
    rng = np.random.default_rng(12)
    shares = [
        np.mean([experiment(rng, size, repeats, binary, paired, 0).p < 0.05 for _ in range(RUNS)])
        for size in SIZES
    ]
    report(f"null rejected, {paired=}", binary, repeats, shares)
    assert max(shares) <= 0.05 + SLACK
    assert np.mean(shares) <= 0.05 + POOLED_SLACK


@designs
@pytest.mark.parametrize("paired", [True, False])
def test_a_true_difference_is_covered_and_found(binary, repeats, paired):
    rng = np.random.default_rng(13)
    truth = true_mean(0.5 + EFFECT, binary) - true_mean(0.5, binary)
    shares = []
    for size in SIZES:
        found = [experiment(rng, size, repeats, binary, paired, EFFECT) for _ in range(RUNS)]
        shares.append(np.mean([each.low <= truth <= each.high for each in found]))
    report(f"difference covered, {paired=}", binary, repeats, shares)
    assert_near_95(shares)
    assert np.mean([each.p < 0.05 for each in found]) > 0.45
