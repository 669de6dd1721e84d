"""The chains behind a figure of carried checks or of drift, with the sentence that matters."""

from typing import Any

import numpy as np
from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.errors import BadQuery
from handoff.output.charts.courses import carried_url
from handoff.queries import chains, drift
from handoff.queries.results import is_derived
from handoff.queries.survival import Carried, Tally, key_of
from handoff.store import chains as stored_chains
from handoff.store import verdicts
from handoff.views.common.forms import Choice, Text, page_of
from handoff.views.common.scope import Scope
from handoff.views.transcript.facts import Fact, facts_of
from handoff.views.transcript.neighbours import Listing
from handoff.views.transcript.threads import anchor
from scoring.records import Chain
from scoring.survival import Event
from scoring.survival_words import event_name
from scoring.values import as_name, excerpt

PAGE_SIZE = 25
MAX_FACTORS = 4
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
    loaded = load_chains(scope, rows)
    run = scope.experiment.current_run
    added = run.overrides
    facts = {
        row.chain_id: facts_of(loaded[row.chain_id], verdicts.from_row(row), added)
        for row in run.verdicts.filter(chain_id__in=loaded)
    }
    items = []
    for chain, code in zip(summaries(scope, rows), trails.fact[list(page)], strict=True):
        fact = facts[chain["number"]][trails.facts[code]]
        items.append(chain | _at_stage(scope, chain["number"], fact, tally.stage, shown))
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


@require_safe
def hop_list(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    score, stage = scope.given["score"], scope.asked(ListForm)["stage"]
    hops = drift.lowest_first(scope.results, scope.rows, score, stage)
    page = page_of(range(len(hops.row)), PAGE_SIZE, scope.query)
    rows, values, positions, _ = (column[list(page)].tolist() for column in hops)
    loaded = load_chains(scope, rows)
    items = []
    for chain, value, position in zip(summaries(scope, rows), values, positions, strict=True):
        pk = chain["number"]
        page_url = scope.url("transcript", pk, score=score, stage=stage, call=position)
        href = f"{page_url}#call-{position}"
        wrote = excerpt(loaded[pk].calls[position].output, 300)
        items.append(chain | {"href": href, "value": value, "wrote": wrote})
    context = {"page": page, "items": items, "score": score, "stage": stage}
    context |= {"tab": "facts", "back_url": scope.url("facts", score=score)}
    return scope.render(request, "facts/hops.html", context)


def listing(scope: Scope) -> Listing:
    """The list of facts or of hops that a transcript was opened from."""
    stage = scope.asked(ListForm)["stage"]
    if score := scope.given["score"]:
        rows = drift.lowest_first(scope.results, scope.rows, score, stage).row
        state = {"score": score, "stage": stage}
        return Listing("drift-chains", f"{score} at {stage}", state, rows, PAGE_SIZE)
    tally, shown = _asked(scope)
    carried, entries = tally.carried, tally.listed(shown)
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


def load_chains(scope: Scope, rows: list[int]) -> dict[int, Chain]:
    pks = scope.results.pks[np.array(rows, dtype=np.intp)].tolist()
    return stored_chains.load(scope.experiment.chains.filter(pk__in=pks))


def summaries(scope: Scope, rows: list[int]) -> list[dict[str, Any]]:
    results = scope.results
    factors = [name for name in results.varying(scope.rows) if not is_derived(name)][:MAX_FACTORS]
    return [
        chain | {"levels": list(filter(None, (as_name(chain["factors"].get(n)) for n in factors)))}
        for chain in (chains.summary(results, row) for row in rows)
    ]


def _at_stage(scope: Scope, pk: int, fact: Fact, stage: str, shown: Event) -> dict[str, Any]:
    index = [each.label for each in fact.stages].index(stage)
    stood = fact.quote(index)
    position = fact.stages[index].start
    target = f"call-{position}"
    if stood:
        position, target = stood.place[0] or 0, anchor(stood.place)
    state = {"fact": scope.asked(ListForm)["fact"], "stage": stage, "show": key_of(shown)}
    page_url = scope.url("transcript", pk, **state, follow=fact.check.name, call=position)
    return {
        "href": f"{page_url}#{target}",
        "fact": fact.check.name,
        "step": fact.step(index),
        "quotes": list(filter(None, [stood, stood and fact.instead(index, stood)])),
    }


urlpatterns = [
    path("experiments/<str:slug>/survival/chains/", fact_list, name="survival-chains"),
    path("experiments/<str:slug>/survival/hops/", hop_list, name="drift-chains"),
]
