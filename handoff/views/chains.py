"""The list of chains. Its filter, order and page are all in the address."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.queries import chains
from handoff.queries.results import is_derived
from handoff.queries.selection import OUTCOMES, USAGE
from handoff.views.scope import Scope
from scoring.statistics.units import Codes
from scoring.values import as_name

PAGE_SIZE = 50
MAX_FACTOR_COLUMNS = 5
MAX_SCORE_COLUMNS = 4
MAX_CHECK_CHOICES = 200


def listed_rows(scope: Scope) -> Codes:
    """The chains of the list, in its order. A transcript's previous and next follow it too."""
    rows = chains.containing(scope.results, scope.rows, scope.parameter("q"))
    return chains.ordered(scope.results, rows, scope.parameter("sort"))


def list_state(scope: Scope) -> dict[str, str]:
    return {name: scope.parameter(name) for name in ("q", "sort")}


@require_safe
def chain_list(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    results = scope.results
    page = Paginator(listed_rows(scope), PAGE_SIZE).get_page(scope.parameter("page"))
    factors = [name for name in results.varying(results.everything) if not is_derived(name)]
    factors = factors[:MAX_FACTOR_COLUMNS] + (["repeat"] if results.levels("repeat").names else [])
    scores = results.scores.names[:MAX_SCORE_COLUMNS]
    context = {
        "page": page,
        "chains": [_shown(scope, row, factors, scores) for row in page.object_list],
        "factors": factors,
        "scores": scores,
        "usage": [name for name in USAGE if scope.whole.usage(name)],
        "title_column": "task" if results.levels("task").names else "id",
        "checks": results.marks.names[:MAX_CHECK_CHOICES],
        "outcomes": OUTCOMES,
        "sort": scope.parameter("sort"),
    }
    return scope.render(request, "experiment/chains.html", context)


def _shown(scope: Scope, row: int, factors: list[str], scores: list[str]) -> dict[str, Any]:
    chain = chains.summary(scope.results, row)
    levels = chain["factors"] | {"repeat": chain["repeat"]}
    outcomes = chain["checks"]
    return chain | {
        "href": scope.url("transcript", chain["number"], **list_state(scope)),
        "levels": [as_name(levels.get(name)) for name in factors],
        "graded": [chain["scores"].get(name) for name in scores],
        "passed_checks": sum(outcome == "pass" for outcome in outcomes.values()),
        "failed_checks": [name for name, outcome in outcomes.items() if outcome == "fail"],
    }


urlpatterns = [path("experiments/<str:slug>/chains/", chain_list, name="chains")]
