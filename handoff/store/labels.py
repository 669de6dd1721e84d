"""Keeping people's verdicts from the queue or a file. Each is a part of its author's review."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction

from handoff.errors import Stale
from handoff.models import Chain, Experiment, Review
from handoff.store import anchors, experiments, sql
from handoff.store.reviews import says_something

GONE = "That chain is no longer on view. An upload may have replaced it, or been removed."


class Label(NamedTuple):
    chain: int
    check: str | None
    author: str
    # "pass", "fail" or, in a random sample, "skip".
    verdict: str
    is_random: bool


@transaction.atomic
def give(experiment: Experiment, labels: Sequence[Label], remove: bool = False) -> Counter[str]:
    """Counts what became of them. Notes stay, and a picked label never enters the sample."""
    experiment, done = experiments.lock(experiment.pk), Counter[str]()
    # The sample first, since a picked label may be a later opinion on one of its chains.
    for is_random in (True, False):
        for part in sql.in_parts([label for label in labels if label.is_random == is_random]):
            owned = _reviews_of(experiment, part)
            for label, review in zip(part, owned, strict=True):
                done[_take(review) if remove else _put(review, label)] += 1
            _store(owned)
    return done


@transaction.atomic
def answer(experiment: Experiment, label: Label) -> None:
    """From the queue. Sending it again changes nothing, and another answer is not overwritten."""
    (review,) = _reviews_of(experiments.lock(experiment.pk), [label])
    if review.sampled not in (None, label.verdict):
        raise Stale(f"You had already answered “{review.sampled}” for that one, and it was kept.")
    review.sampled = label.verdict
    _store([review])


@transaction.atomic
def take_back(experiment: Experiment, label: Label) -> None:
    (review,) = _reviews_of(experiments.lock(experiment.pk), [label])
    if review.sampled:
        review.sampled = None
        _store([review])


def _put(review: Review, label: Label) -> str:
    before = review.sampled if label.is_random else review.opinion
    if label.is_random and before != label.verdict:
        review.sampled, review.verdict = label.verdict, None
    elif before != label.verdict:
        review.verdict = None if label.verdict == review.sampled else label.verdict
        if review.sampled:
            return "second_thoughts"
    return "unchanged" if before == label.verdict else "changed" if before else "added"


def _take(review: Review) -> str:
    had, review.verdict, review.sampled = review.verdict or review.sampled, None, None
    return "removed" if had else "unchanged"


def _reviews_of(experiment: Experiment, labels: Sequence[Label]) -> list[Review]:
    """For each label, its author's review as it stands on the chain on view, not yet saved."""
    on_view = experiment.chains.filter(pk__in=[label.chain for label in labels])
    chains: dict[int, Chain] = on_view.defer("answer", "details").in_bulk()
    stored, texts = anchors.placed(anchors.near(on_view)), anchors.texts_of(list(chains))
    found = []
    for pk, check, author, *_ in labels:
        if pk not in chains:
            raise Stale(GONE)
        old = stored.get((pk, check, author)) or Review()
        review = Review(
            **anchors.anchor_of(chains[pk]),
            **{"seen": texts[pk], "check_name": check, "author": author},
            **{"pk": old.pk, "tags": old.tags, "note": old.note},
        )
        if not old.is_outdated(texts[pk]):
            review.verdict, review.sampled = old.verdict, old.sampled
        elif old.is_inherited:
            # It stays as it is, in case the chain that it was given on returns.
            review.pk = None
        found.append(review)
    return found


def _store(reviews: list[Review]) -> None:
    Review.objects.filter(pk__in=[review.pk for review in reviews if review.pk]).delete()
    Review.objects.bulk_create(review for review in reviews if says_something(vars(review)))
