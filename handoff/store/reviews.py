"""Keeping what reviewers add to chains, whether typed on a page or read from an export."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.http import Http404

from handoff.errors import BadQuery
from handoff.models import Experiment
from handoff.models.reviews import Review
from handoff.store import experiments
from scoring.values import InvalidValue, as_list, as_name, as_object, as_text, as_verdict, clean

# The field of a `handoff/1` chain that carries them.
FIELD = "reviewer_notes"
MAX_NOTE = 10_000
MAX_TAGS = 20
MAX_TAG_LENGTH = 60
_PARTS = ("check", "verdict", "tags", "note")


def parse(data: Any) -> dict[str, Any]:
    """Tags are a list, or one text with commas between. Raises InvalidValue."""
    data = clean(as_object(data, "review"), mask=True)
    if unknown := [name for name in data if name not in _PARTS]:
        raise InvalidValue(f"{unknown[0]}: a review has only {', '.join(_PARTS)}")
    given = data.get("tags")
    given = [given] if isinstance(given, str) else as_list(given, "tags")
    names = (as_name(tag) for text in given for tag in (as_text(text) or "").split(","))
    tags = list(dict.fromkeys(" ".join(name.split()) for name in names if name))
    if len(tags) > MAX_TAGS or any(len(tag) > MAX_TAG_LENGTH for tag in tags):
        raise InvalidValue(f"tags: the limit is {MAX_TAGS}, of {MAX_TAG_LENGTH} characters each")
    note = (as_text(data.get("note")) or "").replace("\r\n", "\n").strip()
    if len(note) > MAX_NOTE:
        raise InvalidValue(f"note: {len(note):,} characters, over the limit of {MAX_NOTE:,}")
    passes = as_verdict(data.get("verdict"), "verdict")
    verdict = None if passes is None else "pass" if passes else "fail"
    return {"check": as_name(data.get("check")), "verdict": verdict, "tags": tags, "note": note}


@transaction.atomic
def save(experiment: Experiment, chain_id: int, data: Any) -> None:
    """Replaces the review of the chain, or of its `check`. One that says nothing removes it."""
    try:
        review = parse(data)
    except InvalidValue as error:
        raise BadQuery(f"The review was not saved: {error}.") from None
    experiment = experiments.lock(experiment.pk)
    verdict = experiment.current_run.verdicts.filter(chain_id=chain_id).only("marks").first()
    if verdict is None:
        raise Http404("There is no such chain.")
    check = review["check"]
    # A review outlives a check that rescoring drops, and can still be changed then.
    replaced, _ = experiment.reviews.filter(chain_id=chain_id, check_name=check).delete()
    if check is not None and check not in verdict.marks and not replaced:
        known = ", ".join(list(verdict.marks)[:20]) or "none"
        raise BadQuery(f"The chain has no check “{check}”. Its checks are: {known}.")
    if _says_something(review):
        _row(experiment, chain_id, review).save()


def take_from(chain: dict[str, Any]) -> list[dict[str, Any]]:
    """Moves them out of a `handoff/1` chain, which is the same chain with or without them.

    A field of that name that holds anything else stays, like any unknown field.
    """
    try:
        reviews = [parse(item) for item in as_list(chain.get(FIELD), FIELD)]
    except InvalidValue:
        return []
    chain.pop(FIELD, None)
    return list(filter(_says_something, reviews))


def adopt(experiment: Experiment, by_fingerprint: Mapping[str, list[dict[str, Any]]]) -> None:
    """Adds those of an import; none overwrites a stored one. Call with the experiment locked."""
    if not by_fingerprint:
        return
    reviewed = experiment.chains.filter(fingerprint__in=list(by_fingerprint))
    stored = set(Review.objects.filter(chain__in=reviewed).values_list("chain_id", "check_name"))
    new = {
        (pk, review["check"]): _row(experiment, pk, review)
        for pk, fingerprint in reviewed.order_by("pk").values_list("pk", "fingerprint")
        for review in by_fingerprint[fingerprint]
    }
    Review.objects.bulk_create(row for key, row in new.items() if key not in stored)


def _says_something(review: dict[str, Any]) -> bool:
    return bool(review["verdict"] or review["tags"] or review["note"])


def _row(experiment: Experiment, chain_id: int, review: dict[str, Any]) -> Review:
    parts = {name: review[name] for name in ("verdict", "tags", "note")}
    return Review(experiment=experiment, chain_id=chain_id, check_name=review["check"], **parts)
