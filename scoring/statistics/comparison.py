"""Compare two levels of a factor, by the test that the design of the data allows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from scoring.statistics import differences, significance
from scoring.statistics.intervals import UNBOUNDED, Bounds, rate_interval, t_interval
from scoring.statistics.matching import Pairs, pair_up, uneven_factors
from scoring.statistics.units import ROUNDING, Codes, Floats, Mask, group_means, mean, number_units

TestName = Literal["mcnemar", "sign-flip", "fisher", "permutation"]


def _no_tasks() -> Codes:
    return np.empty(0, np.intp)


@dataclass(frozen=True)
class Comparison:
    test: TestName | None  # None when a side has no scored chain
    binary: bool
    n_a: int  # chains used
    n_b: int
    mean_a: float | None
    mean_b: float | None
    difference: float | None = None  # b - a
    low: float | None = None
    high: float | None = None
    p: float | None = None
    detectable: float | None = None  # the smallest gap that would have given p < 0.05
    paired: bool = False
    pairs: int = 0
    a_only: int | None = None  # tasks on which that side did better
    b_only: int | None = None
    left_out: int = 0  # tasks with a scored chain but no pair
    unmatched: int = 0  # chains of paired tasks, at factor levels that the other side lacks
    single_task: bool = False  # one task, or none recorded
    confounded: tuple[str, ...] = ()
    overlapping: tuple[str, ...] = ()  # those of `confounded` with a level on both sides
    unscored: int = 0  # chains whose verdict is still open
    least: float | None = None  # the difference if those all went a's way
    most: float | None = None  # and if they all went b's
    a_better: Codes = field(default_factory=_no_tasks, compare=False)
    b_better: Codes = field(default_factory=_no_tasks, compare=False)

    @property
    def is_open(self) -> bool:
        """Whether the unscored chains could change the order of the two sides."""
        if self.least is None or self.most is None or self.difference is None:
            return False
        gaps = (self.least, self.difference, self.most)
        return len({np.sign(gap) for gap in gaps}) > 1

    def lower_better(self) -> "Comparison":
        """For a measure on which the side with the lower value did better."""
        counted = replace(self, a_only=self.b_only, b_only=self.a_only)
        return replace(counted, a_better=self.b_better, b_better=self.a_better)


def compare(
    values: Floats,
    tasks: Codes,
    in_a: Mask,
    in_b: Mask,
    others: Mapping[str, Codes],
    *,
    binary: bool,
    within: Bounds = UNBOUNDED,
    unscored: Mask | None = None,
) -> Comparison:
    """Compare the chains of `in_b` with those of `in_a`, matched on task and on `others`.

    `within` is the range of a graded score. `unscored` marks verdicts that could go either way.
    """
    found = _compare_scored(values, tasks, in_a, in_b, others, binary)
    if found.low is not None and found.high is not None:
        width = within[1] - within[0]
        found = replace(found, low=max(found.low, -width), high=min(found.high, width))
    if unscored is None or not (count := int((unscored & (in_a | in_b)).sum())):
        return found
    least, most = (
        _compare_scored(np.where(unscored, passing, values), tasks, in_a, in_b, others, binary)
        for passing in (in_a, in_b)
    )
    return replace(found, unscored=count, least=least.difference, most=most.difference)


def _compare_scored(
    values: Floats, tasks: Codes, in_a: Mask, in_b: Mask, others: Mapping[str, Codes], binary: bool
) -> Comparison:
    scored = np.isfinite(values)
    rows_a, rows_b = np.flatnonzero(in_a & scored), np.flatnonzero(in_b & scored)
    rows = np.concatenate((rows_a, rows_b))
    values, tasks = values[rows].astype(np.float64), tasks[rows]
    on_b = np.arange(rows.size) >= rows_a.size
    units, task_count = number_units(tasks)
    if not rows_a.size or not rows_b.size:
        level = mean(group_means(values, units)) if rows.size else None
        mean_a, mean_b = (level, None) if rows_a.size else (None, level)
        return Comparison(None, binary, rows_a.size, rows_b.size, mean_a, mean_b)

    others = {name: codes[rows] for name, codes in others.items()}
    if pairs := pair_up(values, tasks, units, on_b, others):
        return _paired(pairs, int(units.max()) + 1, binary)
    return _unpaired(values, units, on_b, others, binary, single_task=task_count <= 1)


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Holm's adjusted p-values. A missing p stays missing, and is not counted as a test."""
    ranked = sorted((p, index) for index, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    highest = 0.0
    for rank, (p, index) in enumerate(ranked):
        highest = max(highest, min(1.0, p * (len(ranked) - rank)))
        adjusted[index] = highest
    return adjusted


def _paired(pairs: Pairs, all_tasks: int, binary: bool) -> Comparison:
    gaps = pairs.b - pairs.a
    gaps[np.abs(gaps) <= ROUNDING * np.abs(pairs.a)] = 0.0
    difference = _without_rounding(mean(gaps), float(np.abs(gaps).max()))
    p, detectable = significance.sign_flip(gaps, binary=binary)
    bounds = differences.paired_rates(gaps) if binary else t_interval(gaps)
    low, high = differences.agree_with_test(bounds, difference, p) if bounds else (None, None)
    a_better, b_better = pairs.tasks[gaps < 0], pairs.tasks[gaps > 0]
    return Comparison(
        test="mcnemar" if binary and pairs.n_a == pairs.n_b == gaps.size else "sign-flip",
        binary=binary,
        n_a=pairs.n_a,
        n_b=pairs.n_b,
        mean_a=mean(pairs.a),
        mean_b=mean(pairs.b),
        difference=difference,
        low=low,
        high=high,
        p=p,
        detectable=detectable,
        paired=True,
        pairs=gaps.size,
        a_only=a_better.size,
        b_only=b_better.size,
        left_out=all_tasks - gaps.size,
        unmatched=pairs.unmatched,
        confounded=pairs.confounded,
        a_better=a_better,
        b_better=b_better,
    )


def _unpaired(
    values: Floats,
    units: Codes,
    on_b: Mask,
    others: Mapping[str, Codes],
    binary: bool,
    single_task: bool,
) -> Comparison:
    side_a, side_b = ((values[side], units[side]) for side in (~on_b, on_b))
    a, b = group_means(*side_a), group_means(*side_b)
    mean_a, mean_b = mean(a), mean(b)
    difference = _without_rounding(mean_b - mean_a, abs(mean_a))
    verdicts = binary and all(((means == 0) | (means == 1)).all() for means in (a, b))
    if verdicts:
        p, detectable = significance.fisher(int(a.sum()), a.size, int(b.sum()), b.size)
    else:
        p, detectable = significance.permutation(a, b)
    bounds = (
        differences.unpaired_rates(rate_interval(*side_a), rate_interval(*side_b))
        if binary
        else differences.unpaired_means(a, b)
    )
    low, high = differences.agree_with_test(bounds, difference, p) if bounds else (None, None)
    uneven = uneven_factors(on_b, others)
    return Comparison(
        test="fisher" if verdicts else "permutation",
        binary=binary,
        n_a=side_a[0].size,
        n_b=side_b[0].size,
        mean_a=mean_a,
        mean_b=mean_b,
        difference=difference,
        low=low,
        high=high,
        p=p,
        detectable=detectable,
        single_task=single_task,
        confounded=uneven,
        overlapping=tuple(n for n in uneven if np.isin(others[n][on_b], others[n][~on_b]).any()),
    )


def _without_rounding(difference: float, scale: float) -> float:
    return difference if abs(difference) > ROUNDING * scale else 0.0
