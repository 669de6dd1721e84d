"""The facts behind a number of the Facts tab, each with the sentences that show its fate."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.queries.facts import stored as facts
from handoff.queries.facts.spots import Spot
from handoff.queries.facts.stored import Stored
from handoff.views.common.forms import Text, page_of
from handoff.views.common.scope import Scope
from handoff.views.facts import found, progress
from handoff.views.facts.lists import PAGE_SIZE, Item, listed
from handoff.views.transcript.neighbours import Listing
from handoff.views.transcript.passages import Mark
from handoff.views.transcript.places import texts_of
from handoff.views.transcript.quotes import VERBS, Quote, nearest, sentence
from scoring.facts.counting import COUNTS, Count
from scoring.facts.results import Fact, Followed, Place, State
from scoring.records import Chain
from scoring.statistics.units import Codes


class ListForm(forms.Form):
    show = Text()


@require_safe
def fact_list(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    spot = _asked(scope)
    stored, standing = progress.begun(scope)
    rows, starts, count = _counted(scope, stored, spot)
    page = page_of(range(count), PAGE_SIZE, scope.query)
    numbers = np.array(page.object_list, np.intp)
    at = np.searchsorted(starts, numbers, side="right") - 1
    nths = numbers - starts[at]

    def quoted(pk: int, chain: Chain, places: list[int]) -> Iterator[Item]:
        followed = facts.followed(scope.results, chain)
        counted = spot.facts(followed)
        return (_shown(scope, spot, pk, chain, followed, counted[nths[each]]) for each in places)

    items = listed(scope, rows[at].tolist(), quoted)
    context = {
        "tab": "facts",
        "page": page,
        "items": items,
        "subject": _subject(spot),
        "is_at_end": spot.stage is None and not spot.change,
        "progress": standing,
        "partial": standing and f"{int((stored.place >= 0).sum()):,} chains",
        "back_url": scope.url("facts"),
        "chains": rows.size,
        "chains_url": scope.chains_url(facts=str(spot)),
        "choices": [] if spot.change else list(_choices(scope, stored, spot)),
    }
    return scope.render(request, "facts/list.html", context)


def listing(scope: Scope) -> Listing:
    """The list that a transcript was opened from."""
    spot = _asked(scope)
    rows, starts, _ = _counted(scope, facts.so_far(scope.results), spot)
    name = f"{_subject(spot)}: {_name(spot, spot.count)}"
    return Listing("facts-chains", name, {"show": str(spot)}, rows, PAGE_SIZE, starts=starts)


def _asked(scope: Scope) -> Spot:
    return Spot.parse(scope.asked(ListForm)["show"] or "followed")


def _counted(scope: Scope, stored: Stored, spot: Spot) -> tuple[Codes, Codes, int]:
    """The chains that have such facts, where in the list each one's begin, and its length."""
    sizes = spot.sizes(stored)[scope.rows].astype(np.intp)
    rows, sizes = scope.rows[sizes > 0], sizes[sizes > 0]
    return rows, sizes.cumsum() - sizes, int(sizes.sum())


def _subject(spot: Spot) -> str:
    if spot.stage is not None:
        return f"after {spot.stage}"
    return spot.change or f"{spot.kind or 'all'} at the end"


def _name(spot: Spot, count: Count) -> str:
    if count in found.HERE and spot.stage is not None:
        return found.HERE[count][0]
    return "in the source" if count == "followed" else count


def _choices(scope: Scope, stored: Stored, spot: Spot) -> Iterator[dict[str, Any]]:
    for name in COUNTS:
        other = replace(spot, count=name)
        count = int(other.sizes(stored)[scope.rows].sum())
        # At the end of a chain, that is the same as `changed`.
        if other == spot or (count and (name != "altered" or spot.stage is not None)):
            href = found.list_url(scope, other)
            yield {
                "name": _name(spot, name),
                "count": count,
                "href": href,
                "is_current": other == spot,
            }


def _shown(
    scope: Scope, spot: Spot, pk: int, chain: Chain, followed: Followed, fact: Fact
) -> dict[str, Any]:
    labels = [hop.label for hop in followed.hops]
    last = len(labels) - 1 if spot.stage is None else labels.index(spot.stage)
    state = fact.fate if spot.stage is None else fact.steps[last].state
    # The hop at which it came to stand as it does.
    hop = fact.at if spot.stage is None and fact.at is not None else last
    while state != State.KEPT and hop > fact.entered and fact.steps[hop - 1].state == state:
        hop -= 1
    hop = fact.entered if fact.is_invented else hop
    step, call = fact.steps[hop], followed.hops[hop].call
    # A loss is shown against where the fact last stood, and a change against its first value.
    stood = fact.steps[hop - 1].place if hop and step.state == State.LOST else None
    quotes = [_quote(chain, followed, stood or fact.place)]
    if step.place and step.place != fact.place:
        quotes.append(_quote(chain, followed, step.place))
    elif not step.place and step.cause != "cut":
        passage = nearest(chain.calls[call].output, quotes[0].passage)
        quotes.append(Quote(f"{labels[hop]} wrote", passage, (call, "output")))
    name = "invented" if fact.is_invented else step.cause or state
    href = scope.url("transcript", pk, show=str(spot), follow=fact.text, call=call)
    return {
        "href": f"{href}#call-{call}",
        "fact": f"{fact.text} → {step.text}" if state == State.CHANGED else fact.text,
        "step": {
            "name": name if name == State.KEPT else f"{name} at {labels[hop]}",
            "is_held": name == State.KEPT,
        },
        "quotes": quotes,
    }


def _quote(chain: Chain, followed: Followed, place: Place) -> Quote:
    text = texts_of(chain)[place.call, place.field] or ""
    hop = next((hop for hop in followed.hops if place.call <= hop.call), followed.hops[-1])
    verb = VERBS.get(place.field, "received") if place.call == hop.call else "received"
    passage = sentence(text, Mark(place.start, place.end, "fact", ""))
    return Quote(f"{hop.label} {verb}", passage, (place.call, place.field))


urlpatterns = [path("experiments/<str:slug>/facts/chains/", fact_list, name="facts-chains")]
