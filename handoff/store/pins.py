"""Keeping findings: pinned on a page, or read from an export."""

import hashlib
import re
from datetime import UTC, datetime
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet
from django.http import Http404
from django.utils import timezone

from handoff.errors import BadQuery, Stale
from handoff.models import Chain, Experiment, Pin
from handoff.store import experiments
from scoring.values import to_json

# The field of an export's header.
FIELD = "pinned_findings"
MAX_PINS = 50
MAX_SENTENCE = 2_000
KEY = re.compile(r"[0-9a-f]{32}")
ANCHOR = ("identity", "nth", "fingerprint", "origin")
_TEXTS = ("kind", "state", "sentence", "author", "title", "identity", "fingerprint", "origin")


def on_view(experiment: Experiment) -> QuerySet[Pin]:
    return experiment.pins.filter(is_unpinned=False)


def version(content: object) -> str:
    """A form sends this back, to say which sentence or figures its reader saw."""
    return hashlib.sha256(to_json(content).encode()).hexdigest()[:16]


def anchor_of(chain: Chain) -> dict[str, Any]:
    return {name: getattr(chain, name) for name in ANCHOR}


@transaction.atomic
def add(experiment: Experiment, key: str, sentence: str, **fields: Any) -> Pin:
    """The same form sent twice gives one pin."""
    experiments.lock(experiment.pk)
    sentence = _checked(sentence)
    if pin := experiment.pins.filter(key=key).first():
        if pin.sentence != sentence:
            raise Stale("This form has been pinned before. Pin again to add a second finding.")
        return restore(experiment, key)
    _require_room(experiment)
    return experiment.pins.create(key=key, sentence=sentence, position=_end(experiment), **fields)


@transaction.atomic
def reword(experiment: Experiment, key: str, sentence: str, seen: str) -> Pin:
    pin, sentence = _locked(experiment, key), _checked(sentence)
    if pin.sentence != sentence and version(pin.sentence) != seen:
        raise Stale("The sentence was changed meanwhile. Save again to replace it with yours.")
    pin.sentence = sentence
    pin.save(update_fields=["sentence"])
    return pin


@transaction.atomic
def move(experiment: Experiment, key: str, beside: str, is_after: bool) -> Pin:
    """Next to another pin rather than by a step, so that it means the same from an old page."""
    pin, other = _locked(experiment, key), _locked(experiment, beside)
    order = list(experiment.pins.only("pk").exclude(pk=pin.pk))
    if other != pin:
        order.insert(order.index(other) + is_after, pin)
        for position, each in enumerate(order):
            each.position = position
        Pin.objects.bulk_update(order, ["position"])
    return pin


@transaction.atomic
def unpin(experiment: Experiment, key: str) -> Pin:
    pin = _locked(experiment, key)
    pin.is_unpinned = True
    pin.save(update_fields=["is_unpinned"])
    return pin


@transaction.atomic
def restore(experiment: Experiment, key: str) -> Pin:
    if (pin := _locked(experiment, key)).is_unpinned:
        _require_room(experiment)
        pin.is_unpinned = False
        pin.save(update_fields=["is_unpinned"])
    return pin


def take_again(pin: Pin, title: str, figures: list[list[str]], anchor: dict[str, Any]) -> None:
    now = timezone.now()
    Pin.objects.filter(pk=pin.pk).update(title=title, figures=figures, taken=now, **anchor)


def exported(experiment: Experiment) -> list[dict[str, Any]]:
    return [
        {"id": pin.key, "taken": pin.taken.isoformat()}
        | {name: getattr(pin, name) for name in (*_TEXTS, "nth", "figures")}
        for pin in on_view(experiment)
    ]


def split(header: dict[str, Any]) -> tuple[dict[str, Any], list[Pin]]:
    """A header's other details, and its pins. A field that holds anything else is a detail."""
    try:
        pins = [_imported(item) for item in header[FIELD]]
    except (KeyError, TypeError, ValueError, OverflowError):
        return header, []
    return {name: value for name, value in header.items() if name != FIELD}, pins


def adopt(experiment: Experiment, pins: list[Pin]) -> None:
    """None overwrites a stored one. Call with the experiment locked."""
    if not pins:
        return
    room, end = MAX_PINS - on_view(experiment).count(), _end(experiment)
    known = set(experiment.pins.values_list("key", flat=True))
    new = list({pin.key: pin for pin in pins if pin.key not in known}.values())
    for index, pin in enumerate(new):
        pin.experiment, pin.position, pin.is_unpinned = experiment, end + index, index >= room
    Pin.objects.bulk_create(new)


def _imported(item: Any) -> Pin:
    texts, figures = {name: item[name] for name in _TEXTS}, item["figures"]
    parts = [*texts.values(), *(part for figure in figures for part in figure)]
    is_sound = (
        KEY.fullmatch(item["id"])
        and all(isinstance(part, str) for part in parts)
        and all(isinstance(figure, list) and len(figure) == 3 for figure in figures)
        and len(texts["kind"]) <= 16
        and max(len(texts["identity"]), len(texts["fingerprint"])) <= 32
        and 0 < int(item["nth"]) < 2**31
    )
    if not is_sound:
        raise ValueError(FIELD)
    taken = datetime.fromisoformat(item["taken"]).astimezone(UTC)
    return Pin(key=item["id"], nth=int(item["nth"]), figures=list(figures), taken=taken, **texts)


def _checked(sentence: str) -> str:
    if not (sentence := " ".join(sentence.split())):
        raise BadQuery("Write a sentence that says what this shows.")
    if len(sentence) > MAX_SENTENCE:
        raise BadQuery(f"A finding has up to {MAX_SENTENCE:,} characters.")
    return sentence


def _require_room(experiment: Experiment) -> None:
    if on_view(experiment).count() >= MAX_PINS:
        raise BadQuery(f"An experiment has up to {MAX_PINS} findings. Unpin one first.")


def _end(experiment: Experiment) -> int:
    return int(experiment.pins.aggregate(last=Max("position", default=-1))["last"]) + 1


def _locked(experiment: Experiment, key: str) -> Pin:
    experiments.lock(experiment.pk)
    if (pin := experiment.pins.filter(key=key).first()) is None:
        raise Http404("There is no such finding.")
    return pin
