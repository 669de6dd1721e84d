"""One chain: its stages side by side, and its checks with their evidence."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import path, reverse
from django.views.decorators.http import require_safe

from handoff.models import Experiment
from handoff.queries import experiments
from handoff.queries.chains import labels
from handoff.queries.facts import stored as facts
from handoff.queries.results import is_derived
from handoff.store import chains, verdicts
from handoff.views.common.forms import cleaned
from handoff.views.common.scope import PAGE_SIZE, Scope
from handoff.views.experiment.chains import list_state, listed_rows
from handoff.views.facts import carried_list, drift_list, found_list
from handoff.views.tracks import panels
from handoff.views.transcript import hops, phrases, replaced, stages
from handoff.views.transcript.annotations import Annotations
from handoff.views.transcript.carried import facts_of
from handoff.views.transcript.forms import LONGEST_PHRASE, TextForm, TranscriptForm
from handoff.views.transcript.found import found_in
from handoff.views.transcript.neighbours import Listing, neighbours
from handoff.views.transcript.passages import fields
from handoff.views.transcript.places import ANSWER, texts_of
from handoff.views.transcript.strip import strip
from scoring.facts.results import Followed, Work
from scoring.records import Chain
from scoring.verdicts import Verdict

T = TypeVar("T")


@require_safe
def transcript(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    scope, asked = Scope.of(request, slug), cleaned(TranscriptForm, request.GET)
    run = scope.experiment.current_run
    stored = run.verdicts.select_related("chain").defer("chain__details", "chain__answer")
    if (row := stored.filter(chain_id=pk).first()) is None:
        return replaced.explain(request, scope.experiment, pk)
    chain, verdict = _one(chains.load, scope.experiment, pk), verdicts.from_row(row)
    json_url, texts_url = (reverse(name, args=[slug, pk]) for name in ("chain-json", "chain-text"))
    track = chain.track_run["track"] if verdict.report else None
    sought = list_state(scope)["q"]
    followed, notes, phrase = annotated(scope, chain, verdict, asked, sought, texts_url)
    laid_out = stages.on_view(asked, chain, notes, scope.results.preferences, json_url)
    claims = {f"claimed.{name}": v for name, v in chain.claimed.items() if name != "passed"}
    design = [name for name in row.chain.factors if not is_derived(name)]
    context = {
        "row": row.chain,
        "chain": chain,
        "verdict": verdict,
        "factors": list(zip(design, labels(scope.results, row.chain.factors, design), strict=True)),
        "strip": strip(
            chain, verdict, run.overrides, followed, notes, request.GET, laid_out["window"]
        ),
        "following": phrase and phrases.following(scope, pk, chain, phrase),
        "longest_phrase": LONGEST_PHRASE,
        "compared": hops.comparison(chain, asked["before"], asked["after"], texts_url, notes.found),
        "notes": notes,
        "blamed": [(at, call) for at, call in enumerate(chain.calls) if call.blame][:1],
        "answer": None if chain.answer is None else notes.shown(chain.answer, ANSWER),
        "as_markdown": asked["text"] != "plain",
        "fields": fields(claims | chain.extra, json_url, notes.hits),
        **laid_out,
        **neighbours(scope, _listing(scope), pk),
    }
    context["formats_diff"] = context["as_markdown"] and context["compared"].get("is_formatted")
    context["has_markdown"] = any(text.passage.is_markdown for text in notes.texts)
    if track:
        hosted = row.chain.upload_id is None
        context |= {"panel": panels.panel(chain, verdict), "hosted": hosted}
    return scope.render(
        request, f"tracks/{track}.html" if track else "transcript/chain.html", context
    )


@require_safe
def raw_json(_request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    data = _one(chains.load_json, experiments.find(slug), pk)
    return JsonResponse(data, json_dumps_params={"indent": 2, "ensure_ascii": False})


@require_safe
def whole_text(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    texts = texts_of(_one(chains.load, experiments.find(slug), pk))
    asked = cleaned(TextForm, request.GET)
    if (text := texts.get((asked["call"], asked["of"]))) is None:
        raise Http404("The chain has no such text.")
    return HttpResponse(text, content_type="text/plain; charset=utf-8")


def annotated(
    scope: Scope,
    chain: Chain,
    verdict: Verdict,
    asked: dict[str, Any],
    sought: str = "",
    texts_url: str = "",
) -> tuple[Followed, Annotations, phrases.Phrase | None]:
    """With the fact or the phrase that the address follows."""
    # What a broken run did not write is no loss.
    is_followed = not (verdict.report or chain.error)
    followed = facts.followed(scope.results, chain) if is_followed else Followed([], [])
    carried = facts_of(chain, verdict, scope.experiment.current_run.overrides)
    found = found_in(chain, followed, carried)
    phrase, name = phrases.Phrase.of(asked["phrase"], asked["way"], chain), asked["follow"]
    chosen = phrase.through(chain) if phrase else carried.get(name) or found.get(name)
    is_relay = followed.work != Work.SOLVING
    notes = Annotations(verdict, carried, found, chosen, sought, texts_url, is_relay)
    return followed, notes, phrase


def _one(load: Callable[[Any], dict[int, T]], experiment: Experiment, pk: int) -> T:
    if not (loaded := load(experiment.chains.filter(pk=pk))):
        raise Http404("There is no such chain.")
    return loaded[pk]


def _listing(scope: Scope) -> Listing:
    asked = scope.asked(TranscriptForm)
    if asked["stage"] and scope.given["score"] and not asked["show"]:
        return drift_list.listing(scope)
    if asked["stage"]:
        return carried_list.listing(scope)
    if asked["show"]:
        return found_list.listing(scope)
    return Listing("chains", "Chains", list_state(scope), listed_rows(scope), PAGE_SIZE)


urlpatterns = [
    path("experiments/<str:slug>/chains/<int:pk>/", transcript, name="transcript"),
    path("experiments/<str:slug>/chains/<int:pk>/json/", raw_json, name="chain-json"),
    path("experiments/<str:slug>/chains/<int:pk>/text/", whole_text, name="chain-text"),
    *phrases.urlpatterns,
]
