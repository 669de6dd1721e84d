"""The list of chains. Its filter, search, order and page are all in the address."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.output import display
from handoff.output.table import Cell
from handoff.queries import chains, reviews, search
from handoff.queries.results import Results, is_derived
from handoff.queries.selection import OUTCOMES, USAGE
from handoff.views.common.downloads import in_each_format
from handoff.views.common.forms import Text
from handoff.views.common.scope import Link, Scope
from handoff.views.experiment.gists import gists
from scoring.statistics.units import Codes

MAX_FACTOR_COLUMNS = 5
MAX_SCORE_COLUMNS = 4
MAX_CHOICES = 200
MAX_NAMED = 5
_REVIEW_CHOICES = {
    "any": "Reviewed",
    "none": "Not reviewed",
    "pass": "Reviewer passes",
    "fail": "Reviewer fails",
    "agrees": "Reviewer agrees",
    "differs": "Reviewer differs",
}


class Listing(forms.Form):
    q = Text(strip=False)
    sort = Text()

    def clean_q(self) -> str:
        return search.typed(self.cleaned_data["q"])


def listed_rows(scope: Scope) -> Codes:
    """The chains of the list, in its order. A transcript's previous and next follow it too."""
    state = list_state(scope)
    return chains.listed(scope.results, scope.rows, state["q"], state["sort"])


def list_state(scope: Scope) -> dict[str, str]:
    return scope.asked(Listing)


def own_factors(results: Results) -> list[str]:
    """The factors that tell chains apart, as far as a list has room for them."""
    varying = results.varying(results.everything)
    return [name for name in varying if not is_derived(name)][:MAX_FACTOR_COLUMNS]


def chain_cells(scope: Scope, row: int, factors: list[str], anchor: str = "") -> list[Cell]:
    """How a table's row names a chain: by a link to its transcript, and its levels."""
    chain = chains.summary(scope.results, row)
    name = chain["task"] or chain["id"] or f"chain {chain['number']}"
    levels = chains.labels(scope.results, chain["factors"], factors)
    link = Cell(name, href=scope.url("transcript", chain["number"]) + anchor, kind="label")
    return [link, *(Cell(level or display.DASH, kind="text") for level in levels)]


@require_safe
def chain_list(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    results, state = scope.results, list_state(scope)
    rows = listed_rows(scope)
    page = scope.paged(rows)
    factors = own_factors(results) + (["repeat"] if results.levels("repeat").names else [])
    chosen = [name for _, name in scope.carried_measure if name in results.scores]
    scores = list(dict.fromkeys([*chosen, *results.scores.names]))[:MAX_SCORE_COLUMNS]
    reviewed = reviews.listed(results, results.everything)
    tags = [*filter(None, [scope.selection.options.get("tag")]), *reviews.tag_counts(reviewed)]
    saved = scope.url("api-export", rows="chains", **state)
    shown = _shown(scope, np.asarray(page.object_list), factors, scores)
    context = {
        "is_unfollowed": any(
            c["gist"] and c["gist"].lost is None and c["outcome"] != "error" for c in shown
        ),
        "page": page,
        "or_more": chains.is_cut_short(rows, state["q"]),
        "chains": shown,
        "factors": factors,
        "scores": scores,
        # Where the outcome is the claim, a column of claims would say it again.
        "has_claims": scope.whole.claims and scope.whole.on_claims < scope.whole.claims.n,
        "usage": [name for name in USAGE if scope.whole.usage(name)],
        "title_column": "task" if results.levels("task").names else "id",
        "checks": results.marks.names[:MAX_CHOICES],
        "outcomes": OUTCOMES,
        "is_audited": np.isfinite(results.numbers("disagrees")).any(),
        "review_choices": _REVIEW_CHOICES if reviewed else {},
        "tags": list(dict.fromkeys(tags))[:MAX_CHOICES],
        "named": _named(scope, state["q"]) if state["q"] and not len(rows) else [],
        "longest": search.MAX_LENGTH,
        "downloads": [("These chains", in_each_format(saved, "format"))] if len(rows) else [],
        **state,
    }
    return scope.render(request, "experiment/chains.html", context)


def _named(scope: Scope, text: str) -> list[Link]:
    """The tasks and ids that hold the text. A search itself reads only transcripts."""
    links, pattern = [], search.pattern_of(text.strip())
    for label in ("task", "id"):
        levels = scope.results.levels(label)
        names = (levels.name(code) for code in levels.present(scope.rows) if code >= 0)
        for name in islice(filter(pattern.search, names), MAX_NAMED):
            narrowed = replace(scope, selection=scope.selection.narrowed({label: name}))
            links.append(Link(f"{label} {name}", narrowed.chains_url()))
    return links


def _shown(scope: Scope, rows: Codes, factors: list[str], scores: list[str]) -> list[Any]:
    results, state = scope.results, list_state(scope)
    snippets = search.snippets(results.pks[rows].tolist(), state["q"]) if state["q"] else {}
    reviewed = reviews.by_row(results, rows)
    # A search's hit takes the place of this line.
    lines = {} if state["q"] else gists(results, rows)

    def shown(row: int) -> dict[str, Any]:
        chain = chains.summary(results, row)
        levels = chain["factors"] | {"repeat": chain["repeat"]}
        outcomes = {n: each for n, each in chain["checks"].items() if n not in chain["observed"]}
        snippet = snippets.get(chain["number"])
        call = snippet.call if snippet else None
        return chain | {
            "href": scope.url("transcript", chain["number"], **state),
            "snippet": snippet,
            "gist": lines.get(row),
            "hit_href": snippet
            and scope.url("transcript", chain["number"], call=call, **state)
            + ("" if call is None else f"#call-{call}"),
            "levels": chains.labels(results, levels, factors),
            "graded": [chain["scores"].get(name) for name in scores],
            "check_count": len(outcomes),
            "passed_checks": sum(outcome == "pass" for outcome in outcomes.values()),
            "failed_checks": ", ".join(n for n, outcome in outcomes.items() if outcome == "fail"),
            "reviews": reviewed.get(row, []),
        }

    return list(map(shown, rows.tolist()))


urlpatterns = [path("experiments/<str:slug>/chains/", chain_list, name="chains")]
