"""Keeping what reviewers add to chains, whether typed on a page or read from an export."""

import hashlib
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.http import Http404

from handoff.errors import BadQuery, Stale
from handoff.models import Experiment
from handoff.models.reviews import LOCAL_REVIEWER, Review
from handoff.store import anchors, experiments, sql
from scoring.format import NOTES
from scoring.values import InvalidValue, as_list, as_name, as_object, as_text, as_verdict, clean

FIELD = NOTES
MAX_NOTE = 10_000
MAX_TAGS = 20
MAX_TAG_LENGTH = 60
_SAID = ("verdict", "tags", "note")
_PARTS = ("check", *_SAID)


def parse(data: Any) -> dict[str, Any]:
    """Tags are a list, or one text with commas between. Raises InvalidValue."""
    data = clean(as_object(data, "review"))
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


def version_of(review: Review | None) -> str:
    """Stands for what it says. No review has the empty version."""
    said = review and sql.canonical(
        [review.opinion, review.tags, review.note, *filter(None, [review.sampled])]
    )
    return hashlib.sha256(said).hexdigest()[:16] if said else ""


@transaction.atomic
def save(experiment: Experiment, chain_id: int, data: Any, author: str = LOCAL_REVIEWER) -> None:
    """Replaces the author's review of the chain, or of its `check`. An empty one removes it.

    Given a `version`, raises Stale rather than replace any other.
    """
    try:
        data = dict(as_object(data, "review"))
        seen = as_text(data.pop("version", None))
        review = parse(data)
    except InvalidValue as error:
        raise BadQuery(f"The review was not saved: {error}.") from None
    experiment = experiments.lock(experiment.pk)
    chains = experiment.chains.filter(pk=chain_id)
    verdict = experiment.current_run.verdicts.filter(chain__in=chains).only("marks").first()
    if verdict is None:
        raise Http404("There is no such chain. An upload may have replaced it, or been removed.")
    check = review["check"]
    stored = anchors.placed(anchors.near(chains)).get((chain_id, check, author))
    # A review outlives a check that rescoring drops, and can still be changed then.
    if check is not None and check not in verdict.marks and not stored:
        known = ", ".join(list(verdict.marks)[:20]) or "none"
        raise BadQuery(f"The chain has no check “{check}”. Its checks are: {known}.")
    texts = anchors.texts_of([chain_id])[chain_id]
    new = _row(anchors.anchor_of(chains.get()), review | {"author": author}, texts)
    if stored and says_something(review) and not stored.is_outdated(texts):
        new.sampled = stored.sampled
        new.verdict = None if new.verdict == new.sampled else new.verdict
    if stored and seen is not None and version_of(stored) not in (seen, version_of(new)):
        raise Stale("The review was not saved: it would replace one that you have not seen.")
    # An answer in the sample waits for the chain that it was given on.
    waits = stored and stored.sampled and stored.is_inherited and stored.is_outdated(texts)
    if stored and not (waits and says_something(review)):
        stored.delete()
    if says_something(review):
        new.save()


def take_from(chain: dict[str, Any]) -> list[dict[str, Any]]:
    """Moves them out of a `handoff/1` chain, which is the same chain with or without them.

    A field of that name that holds anything else stays, masked like any unknown field.
    """
    try:
        reviews = [_exported(item) for item in as_list(chain.get(FIELD), FIELD)]
    except InvalidValue:
        chain[FIELD] = clean(chain[FIELD], mask=True)
        return []
    chain.pop(FIELD, None)
    return list(filter(says_something, reviews))


def adopt(experiment: Experiment, by_fingerprint: Mapping[str, list[dict[str, Any]]]) -> None:
    """Adds those of an import; none overwrites a stored one. Call with the experiment locked."""
    if not by_fingerprint:
        return
    reviewed = experiment.chains.filter(fingerprint__in=list(by_fingerprint))
    stored = anchors.placed(anchors.near(reviewed))
    texts = anchors.texts_of(list(reviewed.values_list("pk", flat=True)))
    new = {
        (chain.pk, review["check"], review["author"]): _row(
            anchors.anchor_of(chain), review, texts[chain.pk]
        )
        for chain in reviewed.order_by("pk").defer("answer", "details")
        for review in by_fingerprint[chain.fingerprint]
    }
    Review.objects.bulk_create(row for place, row in new.items() if place not in stored)


def _exported(item: Any) -> dict[str, Any]:
    data = dict(as_object(item, "review"))
    author = as_name(data.pop("author", None)) or LOCAL_REVIEWER
    sampled, outdated = (
        data.pop("sampled", None),
        as_verdict(data.pop("outdated", None), "outdated"),
    )
    if sampled not in (None, "pass", "fail", "skip"):
        raise InvalidValue("sampled: expected pass, fail or skip")
    review = parse(data) | {"author": author, "sampled": sampled, "outdated": outdated}
    return review | ({"verdict": None} if review["verdict"] == sampled else {})


def says_something(review: Mapping[str, Any]) -> bool:
    return any(review.get(name) for name in (*_SAID, "sampled"))


def _row(anchor: dict[str, Any], review: dict[str, Any], texts: str) -> Review:
    parts = {name: review.get(name) for name in ("author", "sampled", *_SAID)}
    parts |= (
        {"is_moved": True, "seen": "other texts"} if review.get("outdated") else {"seen": texts}
    )
    return Review(check_name=review["check"], **anchor, **parts)
