"""The chains behind a figure of carried checks, with the sentence that matters."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.errors import BadQuery
from handoff.output.charts.courses import carried_url
from handoff.queries.survival import Carried, Tally, key_of
from handoff.store import verdicts
from handoff.views.common.forms import Choice, Text, page_of
from handoff.views.common.scope import Scope
from handoff.views.facts.lists import PAGE_SIZE, Item, listed
from handoff.views.transcript.carried import Fact, facts_of
from handoff.views.transcript.neighbours import Listing
from handoff.views.transcript.threads import anchor
from scoring.records import Chain
from scoring.survival import Event
from scoring.survival_words import event_name, fate_name

_EVENTS = {key_of(event): event for event in Event}


class ListForm(forms.Form):
    fact = Text()
    stage = Text()
    show = Choice(_EVENTS)


@require_safe
def fact_list(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    tally, shown = _asked(scope)
    carried, trails = tally.carried, tally.carried.trails
    page = page_of(tally.listed(shown), PAGE_SIZE, scope.query)
    rows = trails.row[list(page)].tolist()
    run = scope.experiment.current_run
    names, added = [trails.facts[code] for code in trails.fact[list(page)]], run.overrides
    pks = scope.results.pks[np.array(rows, dtype=np.intp)].tolist()
    stored = {row.chain_id: row for row in run.verdicts.filter(chain_id__in=pks)}

    def quoted(pk: int, chain: Chain, places: list[int]) -> Iterator[Item]:
        facts = facts_of(chain, verdicts.from_row(stored[pk]), added)
        return (_at_stage(scope, pk, facts[names[at]], tally.stage, shown) for at in places)

    items = listed(scope, rows, quoted)
    context = {
        "page": page,
        "items": items,
        "fact": carried.fact,
        "back_url": scope.url("facts", fact=carried.fact or "*"),
        "tab": "facts",
        "subject": f"{carried.fact or 'all carried checks'} at {tally.stage}",
        "choices": [
            {
                "name": event_name(event, carried.is_forbidding),
                "count": tally.count(event),
                "href": carried_url(scope, carried, tally.stage, event),
                "is_current": event == shown,
            }
            for event in Event
            if tally.count(event) or event == shown
        ],
    }
    return scope.render(request, "facts/list.html", context)


def listing(scope: Scope) -> Listing:
    """The list that a transcript was opened from."""
    tally, shown = _asked(scope)
    carried, entries, stage = tally.carried, tally.listed(shown), tally.stage
    name = f"{carried.fact or 'all facts'} at {stage}: {event_name(shown, carried.is_forbidding)}"
    state = {"fact": carried.fact, "stage": stage, "show": key_of(shown)}
    facts = np.array(carried.trails.facts, dtype=object)[carried.trails.fact[entries]]
    return Listing("survival-chains", name, state, carried.trails.row[entries], PAGE_SIZE, facts)


def _asked(scope: Scope) -> tuple[Tally, Event]:
    asked = scope.asked(ListForm)
    if not (stage := asked["stage"]):
        raise BadQuery("`stage` must name a stage.")
    carried = Carried.of(scope.results, scope.rows)
    if fact := asked["fact"]:
        carried = carried.only(fact)
    return carried.at(stage), _EVENTS.get(asked["show"], Event.REACHED)


def _at_stage(scope: Scope, pk: int, fact: Fact, stage: str, shown: Event) -> dict[str, Any]:
    index = [each.label for each in fact.stages].index(stage)
    stood, step = fact.quote(index), fact.step(index)
    name = fate_name(fact.trail[index], fact.forbidding)
    position = fact.stages[index].start
    target = f"call-{position}"
    if stood:
        position, target = stood.place[0] or 0, anchor(stood.place)
    state = {"fact": scope.asked(ListForm)["fact"], "stage": stage, "show": key_of(shown)}
    page_url = scope.url("transcript", pk, **state, follow=fact.check.name, call=position)
    return {
        "href": f"{page_url}#{target}",
        "fact": fact.check.name,
        # Not the step itself, which holds its stage's texts.
        "step": {"name": name, "story": step.story, "is_held": step.is_held},
        "quotes": list(filter(None, [stood, stood and fact.instead(index, stood)])),
    }


urlpatterns = [path("experiments/<str:slug>/survival/chains/", fact_list, name="survival-chains")]
