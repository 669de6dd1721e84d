"""Reviewers' notes, tags and verdicts, beside the verdicts on view."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.http import Http404
from django.urls import reverse

from handoff.models import Chain, Experiment, Review
from handoff.queries.results import Results
from handoff.store import anchors
from handoff.store.reviews import version_of
from scoring.statistics.units import Codes, Mask

# The choices of the filter `review`.
KINDS = ("any", "none", "pass", "fail", "agrees", "differs")
# How a reviewer's verdict stands to the one on view.
STANDINGS = ("agrees", "reviewer_passes", "reviewer_fails", "undecided")
UNNAMED = "local reviewer"
# For so few chains, only their own reviews are read.
_FEW = 500


@dataclass(frozen=True)
class Reviewed:
    """A review of the chain in `row`, or of its `check`.

    `outcome` and `basis` are of the verdict on view, and None for a check that is gone.
    """

    row: int
    check: str | None
    verdict: str | None
    tags: list[str]
    note: str
    outcome: str | None
    basis: str | None
    # None for the local reviewer.
    author: str | None = None
    version: str = ""
    # It was written on another version of the chain.
    inherited: bool = False
    # The answer in the random sample, if the chain was drawn.
    sampled: str | None = None
    # The texts that were judged are not those that the chain has now.
    outdated: bool = False

    @property
    def is_label(self) -> bool:
        return bool(self.verdict or self.sampled)

    @property
    def standing(self) -> str | None:
        if self.verdict is None:
            return None
        if self.outcome not in ("pass", "fail"):
            return "undecided"
        if self.verdict == self.outcome:
            return "agrees"
        return "reviewer_passes" if self.verdict == "pass" else "reviewer_fails"

    @property
    def by(self) -> str:
        return self.author or UNNAMED

    @property
    def differs(self) -> bool:
        return self.standing in ("reviewer_passes", "reviewer_fails")

    def is_of_kind(self, kind: str) -> bool:
        return kind in ("any", self.verdict, self.standing) or (kind == "differs" and self.differs)

    def own_parts(self) -> dict[str, Any]:
        return {"check": self.check, "verdict": self.verdict, "tags": self.tags, "note": self.note}

    def exported(self) -> dict[str, Any]:
        outdated = self.outdated and self.is_label
        more = {"author": self.author, "sampled": self.sampled, "outdated": outdated}
        return self.own_parts() | {name: value for name, value in more.items() if value}


def listed(results: Results, rows: Codes) -> list[Reviewed]:
    """The rows' reviews in order of import, each chain's own before those of its checks."""
    if not len(rows):
        return []
    stored = Review.objects.filter(experiment__slug__in=results.slugs)
    if len(rows) <= _FEW:
        stored = anchors.near(Chain.objects.filter(pk__in=results.pks[rows].tolist()))
    wanted = np.zeros(len(results), bool)
    wanted[rows] = True
    found, places = [], anchors.placed(stored)
    doubtful = tuple({pk: 0 for (pk, _, _), review in places.items() if review.may_be_outdated})
    texts = results.kept.get(("texts", doubtful), lambda: anchors.texts_of(doubtful))
    for (pk, check, author), review in places.items():
        row = results.row_of(pk)
        if row is None or not wanted[row]:
            continue
        outcome, basis = results.value("outcome", row), results.value("basis", row)
        if check is not None:
            mark = results.marks.at(row).get(check)
            outcome, basis = (mark.outcome, mark.basis) if mark else (None, None)
        said = (review.opinion, review.tags, review.note)
        marks = (author or None, version_of(review), review.is_inherited)
        label = (review.sampled, review.is_outdated(texts.get(pk, "")))
        found.append(Reviewed(row, check, *said, outcome, basis, *marks, *label))
    return sorted(found, key=lambda review: (review.row, review.check or "", review.author or ""))


def set_aside(experiment: Experiment) -> list[Review]:
    """Those whose chain is not on view. They come back with it."""
    stored = experiment.reviews.all()
    shown = {review.pk for review in anchors.placed(stored).values()}
    return [review for review in stored.order_by("pk") if review.pk not in shown]


def by_row(results: Results, rows: Codes) -> dict[int, list[Reviewed]]:
    grouped = defaultdict(list)
    for review in listed(results, rows):
        grouped[review.row].append(review)
    return dict(grouped)


def row_of(results: Results, chain_id: int) -> int:
    if (row := results.row_of(chain_id)) is None:
        raise Http404("There is no such chain.")
    return row


def of_chain(results: Results, chain_id: int) -> list[Reviewed]:
    return listed(results, np.array([row_of(results, chain_id)]))


def as_json(results: Results, review: Reviewed) -> dict[str, Any]:
    number = int(results.pks[review.row])
    return {
        "number": number,
        "page": reverse("transcript", args=[results.value("experiment", review.row), number]),
        **review.own_parts(),
        **{name: getattr(review, name) for name in ("author", "version", "inherited")},
        **{name: getattr(review, name) for name in ("outcome", "basis", "standing")},
    }


def having(results: Results, option: str, value: str) -> Mask:
    """The chains with this `tag` or kind of `review`, on themselves or on a check."""
    reviews = listed(results, results.everything)
    kind = "any" if value == "none" else value
    rows = [r.row for r in reviews if (value in r.tags if option == "tag" else r.is_of_kind(kind))]
    return np.isin(results.everything, rows, invert=(option, value) == ("review", "none"))


def tag_counts(reviews: Iterable[Reviewed]) -> dict[str, int]:
    """Each tag's number of chains, commonest first."""
    tagged = dict.fromkeys((tag, review.row) for review in reviews for tag in review.tags)
    return dict(Counter(tag for tag, _ in tagged).most_common())


def agreement(reviews: Iterable[Reviewed]) -> list[dict[str, Any]]:
    """A row for whole chains and for each check, split by what the verdict on view rests on."""
    tallies: dict[tuple[str | None, str | None], Counter[str]] = defaultdict(Counter)
    for review in reviews:
        if review.standing:
            tallies[review.check, review.basis][review.standing] += 1
    return [
        {
            "check": check,
            "basis": basis,
            "compared": tally.total() - tally["undecided"],
            **{standing: tally[standing] for standing in STANDINGS},
        }
        for (check, basis), tally in sorted(tallies.items(), key=lambda item: item[0][0] or "")
    ]
