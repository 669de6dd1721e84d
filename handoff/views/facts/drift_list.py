"""The chains behind a figure of drift, lowest score first."""

from collections.abc import Iterator

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.queries import drift
from handoff.views.common.forms import Text, page_of
from handoff.views.common.scope import Scope
from handoff.views.facts.lists import PAGE_SIZE, Item, listed
from handoff.views.transcript.neighbours import Listing
from scoring.records import Chain
from scoring.values import excerpt


class ListForm(forms.Form):
    stage = Text()


@require_safe
def hop_list(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    score, stage = _asked(scope)
    hops = drift.lowest_first(scope.results, scope.rows, score, stage)
    page = page_of(range(len(hops.row)), PAGE_SIZE, scope.query)
    rows, values, positions, _ = (column[list(page)].tolist() for column in hops)

    def quoted(pk: int, chain: Chain, places: list[int]) -> Iterator[Item]:
        for value, call in ((values[at], positions[at]) for at in places):
            page_url = scope.url("transcript", pk, score=score, stage=stage, call=call)
            wrote = excerpt(chain.calls[call].output, 300)
            yield {"href": f"{page_url}#call-{call}", "value": value, "wrote": wrote}

    items = listed(scope, rows, quoted)
    context = {"page": page, "items": items, "score": score, "stage": stage}
    context |= {"tab": "facts", "back_url": scope.url("facts", score=score)}
    return scope.render(request, "facts/hops.html", context)


def listing(scope: Scope) -> Listing:
    """The list that a transcript was opened from."""
    score, stage = _asked(scope)
    rows = drift.lowest_first(scope.results, scope.rows, score, stage).row
    state = {"score": score, "stage": stage}
    return Listing("drift-chains", f"{score} at {stage}", state, rows, PAGE_SIZE)


def _asked(scope: Scope) -> tuple[str, str]:
    return scope.given["score"], scope.asked(ListForm)["stage"]


urlpatterns = [path("experiments/<str:slug>/survival/hops/", hop_list, name="drift-chains")]
