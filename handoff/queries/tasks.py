"""Results task by task: the hardest tasks, and the two chains that best show a task's gap."""

from dataclasses import dataclass

import numpy as np

from handoff.queries.comparisons import matched_on
from handoff.queries.measures import Measure
from handoff.queries.results import Results
from scoring.statistics.units import Codes

_MAX_CANDIDATES = 500


@dataclass(frozen=True)
class Difficulty:
    """The tasks that have a result, worst first, and how many are at either extreme."""

    tasks: Codes
    never_pass: int
    always_pass: int


def difficulty(results: Results, rows: Codes, measure: Measure) -> Difficulty:
    values = measure.values
    rows = rows[np.isfinite(values[rows]) & (results.tasks[rows] >= 0)]
    runs = np.bincount(results.tasks[rows])
    tasks = np.flatnonzero(runs)
    means = np.bincount(results.tasks[rows], weights=values[rows])[tasks] / runs[tasks]
    never, always = (int((means == end).sum()) * measure.is_verdict for end in (0, 1))
    return Difficulty(tasks[np.argsort(means * measure.sign, kind="stable")], never, always)


def checks_never_passed(results: Results, rows: Codes) -> list[str]:
    """The checks that fail in these chains, and pass in none of them."""
    passed = set(results.marks.names_where(rows, lambda mark: mark.outcome == "pass"))
    failed = results.marks.names_where(
        rows, lambda mark: mark.outcome == "fail" and not mark.observe
    )
    return [name for name in failed if name not in passed]


def telling_pair(
    results: Results, left: Codes, right: Codes, by: str, measure: Measure
) -> tuple[int, int]:
    """A row from each side: two different ones, with results, at the same other settings.

    Among those, the pair that differs most in the direction of the sides' means, and then one of
    the same repeat.
    """
    left, right = left[:_MAX_CANDIDATES], right[:_MAX_CANDIDATES]
    values = measure.values
    gaps = values[right] - values[left, None]
    known = np.isfinite(gaps)
    gaps = np.where(known, gaps, 0)

    def same(name: str) -> Codes:
        codes = results.levels(name).codes
        return np.asarray(codes[right] == codes[left, None], np.intp)

    factors = matched_on(results, np.concatenate((left, right)), by)
    alike = sum(map(same, factors), np.zeros(gaps.shape, np.intp))
    direction = np.sign(gaps[alike == alike.max()].sum())
    telling = gaps * direction if direction else np.abs(gaps)
    keys = (same("repeat"), telling, alike, known, right != left[:, None])
    best = np.lexsort([-key.ravel().astype(float) for key in keys])[0]
    i, j = divmod(int(best), right.size)
    return int(left[i]), int(right[j])
