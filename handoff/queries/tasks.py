"""Results task by task: the hardest tasks, and the two chains that best show a task's gap."""

from dataclasses import dataclass

import numpy as np

from handoff.queries.comparisons import matched_on
from handoff.queries.measures import Measure
from handoff.queries.results import Results
from scoring.statistics.units import Codes, occurring

_MAX_CANDIDATES = 500


@dataclass(frozen=True)
class Difficulty:
    """The tasks that have a result, worst first. Unscored runs count as passes in that order."""

    tasks: Codes
    never_pass: int
    always_pass: int
    # With no pass so far, and a run that is unscored.
    may_pass: int


def difficulty(results: Results, rows: Codes, measure: Measure) -> Difficulty:
    rows = rows[results.tasks[rows] >= 0]
    codes, values = results.tasks[rows], measure.values[rows]
    is_open = measure.unscored[rows] if measure.unscored is not None else np.zeros(len(rows))
    tasks = occurring(codes[known := np.isfinite(values)])
    runs, total, unscored = (
        np.bincount(codes, each)[tasks] for each in (known, np.where(known, values, 0), is_open)
    )
    order = np.argsort((total + unscored) / (runs + unscored) * measure.sign, kind="stable")
    kinds = total + unscored == 0, total == runs + unscored, (total == 0) & (unscored > 0)
    return Difficulty(tasks[order], *(int(kind.sum()) * measure.is_verdict for kind in kinds))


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
