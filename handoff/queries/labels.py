"""A grader's verdicts, and people's labels on the same things."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from handoff.errors import BadQuery
from handoff.queries import reviews
from handoff.queries.kept import kept
from handoff.queries.results import Results
from handoff.queries.reviews import Reviewed
from scoring.statistics.agreement import majority
from scoring.statistics.units import Codes, Floats, Mask

ALL_CHECKS = "*"
# The four counts by the grader's verdict and people's, in the words of the filter `labelled`.
CELLS = {
    "both pass": (1, 1),
    "only people pass": (0, 1),
    "only people fail": (1, 0),
    "both fail": (0, 0),
}
IN_SAMPLE = "at random"
CONTESTED = "people differ"
_KINDS = (*CELLS, IN_SAMPLE, CONTESTED)
_FILTER = re.compile(f"({'|'.join(_KINDS)})( as claimed)?(?: on (.+))?", re.DOTALL)
_PASSED = {"pass": 1.0, "fail": 0.0}


class Subject(NamedTuple):
    """What is labelled: whole chains, one check or all checks."""

    check: str | None = None
    # The grader is the file's claims, rather than the verdicts on view.
    claimed: bool = False

    @property
    def words(self) -> str:
        return {None: "whole chains", ALL_CHECKS: "all checks"}.get(self.check, self.check or "")

    def filter(self, kind: str) -> str:
        return kind + " as claimed" * self.claimed + (f" on {self.check}" if self.check else "")


@dataclass(frozen=True)
class Items:
    """An entry for each thing that can be labelled, in the order of its chain. No run broke."""

    rows: Codes
    checks: Codes
    names: list[str | None]
    graded: Floats
    is_claimed: Mask
    is_model_labelled: Mask

    @property
    def nbytes(self) -> int:
        return 26 * len(self.rows)

    def check_of(self, item: int) -> str | None:
        return self.names[int(self.checks[item])]

    def among(self, rows: Codes) -> Codes:
        starts = np.searchsorted(self.rows, rows)
        sizes = np.searchsorted(self.rows, rows, "right") - starts
        firsts: Codes = np.repeat(starts - np.cumsum(sizes) + sizes, sizes)
        return firsts + np.arange(len(firsts))

    def find(self, row: int, check: str | None) -> int | None:
        own = range(*np.searchsorted(self.rows, [row, row + 1]))
        return next((item for item in own if self.check_of(item) == check), None)


@kept
def items_of(results: Results, subject: Subject) -> Items:
    names: list[str | None]
    checks: Codes
    claimed: Mask | Floats
    labelled: Mask | Floats
    if subject.check is None:
        rows, checks, names = results.everything, np.zeros(len(results), np.intp), [None]
        graded, claims = results.passed, results.numbers("claimed")
        claimed = results.has("basis", "claimed", "mixed")
        labelled = results.has("basis", "model-labelled")
        wanted = ~results.has("outcome", "error")
    else:
        names = list(results.marks.names)
        rows, checks, (graded, claims, claimed, labelled) = results.marks.entries(
            lambda mark: _PASSED.get(mark.outcome),
            lambda mark: mark.claimed,
            lambda mark: mark.basis == "claimed",
            lambda mark: mark.is_model_labelled,
        )
        wanted = ~results.has("outcome", "error", rows=rows)
        if subject.check != ALL_CHECKS:
            results.check(subject.check)
            wanted &= checks == names.index(subject.check)
    graded = claims if subject.claimed else graded
    decided = np.isfinite(graded)
    bases = ((claimed == 1) | subject.claimed, (labelled == 1) & (not subject.claimed))
    marks = ((basis & decided)[wanted] for basis in bases)
    return Items(rows[wanted], checks[wanted], names, graded[wanted], *marks)


class Labels:
    """What people said of each item. A label on a text that has since changed says nothing."""

    def __init__(self, results: Results, subject: Subject) -> None:
        self.results, self.subject = results, subject
        self.items = items = items_of(results, subject)
        self.reviews = [r for r in reviews.listed(results, results.everything) if r.is_label]
        self.given: dict[int, list[Reviewed]] = defaultdict(list)
        # The majority of everyone, and that of the answers in the random sample.
        self.people, self.sampled = (np.full(len(items.rows), np.nan) for _ in range(2))
        self.is_outdated, self.is_contested, self.is_disputed, self.is_skipped, self.is_tied = (
            np.zeros(len(items.rows), bool) for _ in range(5)
        )
        for review in self.reviews:
            if (item := items.find(review.row, review.check)) is None:
                continue
            if review.outdated:
                self.is_outdated[item] = True
            else:
                self.given[item].append(review)
        for item, given in self.given.items():
            verdicts = [r.verdict == "pass" for r in given if r.verdict]
            answers = [r.sampled == "pass" for r in given if r.sampled in _PASSED]
            self.people[item], self.sampled[item] = majority(verdicts), majority(answers)
            self.is_contested[item] = len(set(verdicts)) > 1
            self.is_disputed[item] = 2 * sum(verdicts) == len(verdicts) > 0
            self.is_tied[item] = 2 * sum(answers) == len(answers) > 0
            self.is_skipped[item] = not answers and any(r.sampled for r in given)
        self.is_picked = np.isfinite(self.people) & np.isnan(self.sampled) & ~self.is_tied

    def of_kind(self, kind: str) -> Mask:
        if kind == IN_SAMPLE:
            return np.asarray(np.isfinite(self.sampled))
        if kind == CONTESTED:
            return self.is_contested
        graded, people = CELLS[kind]
        found: Mask = (self.items.graded == graded) & (self.people == people)
        return found


def labelled_checks(results: Results, found: list[Reviewed]) -> list[str | None]:
    """What has labels: whole chains first, then the checks that still exist."""
    names = {review.check for review in found if review.is_label}
    return [name for name in (None, *results.marks.names) if name in names]


def judged_check(results: Results) -> str | None:
    """The first that a model decides, whose verdicts most need people's labels."""
    judged = results.marks.names_where(results.everything, lambda mark: mark.is_model_labelled)
    return next((name for name in results.marks.names if name in judged), None)


def having(results: Results, value: str) -> Mask:
    """The chains of the filter `labelled`."""
    if not (asked := _FILTER.fullmatch(value)):
        kinds = ", ".join(_KINDS)
        raise BadQuery(f"`labelled` is one of {kinds}, then perhaps “on CHECK”; not “{value}”.")
    labels = Labels(results, Subject(asked[3], bool(asked[2])))
    return np.isin(results.everything, labels.items.rows[labels.of_kind(asked[1])])
