"""One chain: its stages side by side, and its checks with their evidence."""

from collections import defaultdict
from typing import Any

import numpy as np
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from django.views.decorators.http import require_safe

from handoff.models import Experiment
from handoff.queries import experiments
from handoff.queries.results import is_derived
from handoff.store import chains, verdicts
from handoff.views import stages
from handoff.views.chains import PAGE_SIZE, list_state, listed_rows
from handoff.views.passages import Mark, fields, marked
from handoff.views.scope import Scope
from handoff.views.stages import Place
from scoring.format import parse_chain, parse_checks
from scoring.records import Chain
from scoring.score import checks_in_force
from scoring.values import as_name, excerpt, to_json
from scoring.verdicts import Verdict


@require_safe
def transcript(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    scope = Scope.of(request, slug)
    stored = scope.experiment.current_run.verdicts.select_related("chain").defer("chain__details")
    row = get_object_or_404(stored, chain_id=pk)
    chain, verdict = parse_chain(_chain_json(scope.experiment, pk)), verdicts.from_row(row)

    def text_url(place: Place) -> str:
        return reverse("chain-text", args=[slug, pk], query={"call": str(place[0]), "of": place[1]})

    windows = stages.windows(chain.stages())
    asked = as_position(scope.parameter("call"))
    index = next((i for i, window in enumerate(windows) if asked in window), 0)
    marks = _evidence(verdict)
    json_url = reverse("chain-json", args=[slug, pk])
    claims = {f"claimed.{name}": v for name, v in chain.claimed.items() if name != "passed"}
    answer: Place = (None, "answer")
    context = {
        "row": row.chain,
        "chain": chain,
        "verdict": verdict,
        "factors": [(n, as_name(v)) for n, v in row.chain.factors.items() if not is_derived(n)],
        "checks": _checks(scope, chain, verdict),
        "all_stages": chain.stages(),
        "stages": stages.lay_out(chain, windows[index], marks, text_url, json_url),
        "window": windows[index],
        "earlier": windows[index - 1] if index else None,
        "later": windows[index + 1] if index + 1 < len(windows) else None,
        "answer": None
        if chain.answer is None
        else marked(chain.answer, marks[answer], text_url(answer)),
        "stacked": _is_stacked(scope, chain),
        "fields": fields(claims | chain.extra, json_url),
        **_neighbours(scope, pk),
    }
    track = chain.track_run["track"] if verdict.report else None
    return scope.render(
        request, f"tracks/{track}.html" if track else "transcript/chain.html", context
    )


@require_safe
def raw_json(_request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    data = _chain_json(experiments.find(slug), pk)
    return JsonResponse(data, json_dumps_params={"indent": 2, "ensure_ascii": False})


@require_safe
def whole_text(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    texts = stages.texts_of(parse_chain(_chain_json(experiments.find(slug), pk)))
    text = texts.get((as_position(request.GET.get("call", "")), request.GET.get("of", "")))
    if text is None:
        raise Http404("The chain has no such text.")
    return HttpResponse(text, content_type="text/plain; charset=utf-8")


def as_position(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None


def _chain_json(experiment: Experiment, pk: int) -> dict[str, Any]:
    if not experiment.chains.filter(pk=pk).exists():
        raise Http404("There is no such chain.")
    return chains.load_json(experiment.chains.filter(pk=pk))[pk]


def _evidence(verdict: Verdict) -> defaultdict[Place, list[Mark]]:
    marks: defaultdict[Place, list[Mark]] = defaultdict(list)
    for index, check in enumerate(verdict.checks):
        if check.span:
            title = f"{check.name}: {check.outcome}"
            marks[check.call, "answer" if check.call is None else "output"].append(
                Mark(*check.span, check.outcome, title, f"evidence-{index}")
            )
    return marks


def _checks(scope: Scope, chain: Chain, verdict: Verdict) -> list[dict[str, Any]]:
    added = parse_checks(scope.experiment.current_run.checks)
    rules = {check.name: check.rule for check in checks_in_force(chain, added)}
    return [
        {
            "result": result,
            "rule": _rule_in_words(rules.get(result.name)),
            "stage": None if result.call is None else chain.calls[result.call].stage,
            "disagrees": result.basis not in (None, "claimed")
            and result.claimed is not None
            and result.claimed != (result.outcome == "pass"),
        }
        for result in verdict.checks
    ]


def _rule_in_words(rule: dict[str, Any] | None) -> str:
    options = [
        ("" if name == "value" else f"{name} ") + excerpt(to_json(value))
        for name, value in (rule or {}).items()
        if name != "type"
    ]
    return f"{rule.get('type', '')} {', '.join(options)}" if rule else ""


def _is_stacked(scope: Scope, chain: Chain) -> bool:
    """A conversation with a user or tools reads better from top to bottom."""
    is_conversation = any(s.speaker.written_by in ("user", "tool") for s in chain.stages())
    return (scope.parameter("layout") or ("rows" if is_conversation else "")) == "rows"


def _neighbours(scope: Scope, pk: int) -> dict[str, Any]:
    pks = scope.results.pks[listed_rows(scope)]
    state = list_state(scope)
    found = np.flatnonzero(pks == pk)
    if not found.size:
        return {"list_url": scope.url("chains", **state)}
    at = int(found[0])

    def beside(index: int) -> str | None:
        if not 0 <= index < len(pks):
            return None
        return scope.url("transcript", int(pks[index]), layout=scope.parameter("layout"), **state)

    return {
        "position": at + 1,
        "listed": len(pks),
        "previous_url": beside(at - 1),
        "next_url": beside(at + 1),
        "list_url": scope.url("chains", page=at // PAGE_SIZE + 1, **state),
    }


urlpatterns = [
    path("experiments/<str:slug>/chains/<int:pk>/", transcript, name="transcript"),
    path("experiments/<str:slug>/chains/<int:pk>/json/", raw_json, name="chain-json"),
    path("experiments/<str:slug>/chains/<int:pk>/text/", whole_text, name="chain-text"),
]
