"""The Compare tab: its parts, in one table, and the view that serves them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.errors import BadQuery
from handoff.queries.comparisons import ALL_PAIRS, MAX_PAIRS
from handoff.queries.facts.measured import KEPT
from handoff.queries.facts.stored import has_texts
from handoff.views.common.scope import Link
from handoff.views.common.tabs import is_measured
from handoff.views.compare import (
    charts,
    differences,
    effects,
    fate,
    ranking,
    reliability,
    side_by_side,
)
from handoff.views.compare import tasks as compare_tasks
from handoff.views.compare.comparing import Comparing
from handoff.views.labels import notices


@dataclass(frozen=True)
class Part:
    """`controls` are the settings that its form offers, beside the factor.

    A part without a title is reached by links only, and shows `under` another.
    """

    context: Callable[[Comparing], dict[str, Any]]
    title: str = ""
    controls: tuple[str, ...] = ()
    applies: Callable[[Comparing], object] = lambda _scope: True
    under: str = ""


def _has_gaps(scope: Comparing) -> bool:
    return bool(scope.varying or scope.given["by"])


def _has_tasks(scope: Comparing) -> bool:
    is_several = len(scope.rows) > 0 and bool(np.ptp(scope.results.tasks[scope.rows]))
    return is_several and scope.by != "task"


def _has_few_levels(scope: Comparing) -> bool:
    return _has_gaps(scope) and not scope.has_many_levels


def _has_repeats(scope: Comparing) -> bool:
    return not scope.has_many_levels and len(scope.whole.reliability) > 1


def _has_fates(scope: Comparing) -> bool:
    return _has_few_levels(scope) and _has_tasks(scope) and scope.whole.rate.estimate.n > 0


def _part_for(scope: Comparing, asked: str) -> str:
    """A factor's many levels are ranked, where the part could not show them all."""
    if asked == "tasks" and scope.by == "task":
        return "ranking"
    if not scope.has_many_levels:
        return asked
    is_untestable = len(scope.levels) > MAX_PAIRS + 1 and not scope.typed_pairs()
    is_too_wide = asked in ("reliability", "fate")
    return "ranking" if is_too_wide or (asked == "differences" and is_untestable) else asked


PARTS = {
    "ranking": Part(ranking.ranking, "Ranking", ("pairs", "score"), lambda s: s.has_many_levels),
    "differences": Part(
        differences.table, "Differences", ("baseline", "pairs", "score"), _has_gaps
    ),
    "charts": Part(charts.charts, "Figures"),
    "reliability": Part(reliability.reliability, "Reliability", (), _has_repeats),
    "tasks": Part(compare_tasks.task_grid, "Tasks", ("score",), _has_tasks),
    "fate": Part(fate.table, "Fate", ("field",), _has_fates),
    "flips": Part(compare_tasks.flips, under="differences"),
    "task": Part(side_by_side.task, under="tasks"),
    "chains": Part(fate.chain_list),
}


def _with_a_measure(scope: Comparing, part: str) -> Comparing:
    """An experiment with nothing but texts opens on the share of facts kept."""
    results = scope.results
    is_settled = scope.given["score"] or results.preferences.measure or is_measured(results)
    if is_settled or part == "chains" or not has_texts(results):
        return scope
    query = scope.query.copy()
    query["score"] = KEPT
    return replace(scope, query=query)


@require_safe
def compare(request: HttpRequest, slug: str, part: str = "") -> HttpResponse:
    if part and part not in PARTS:
        raise Http404("There is no such page.")
    scope = _with_a_measure(Comparing.of(request, slug), part)
    offered = [name for name, each in PARTS.items() if each.title and each.applies(scope)]
    # A baseline or pairs ask for their differences, however many levels there are.
    if not part and (scope.given["baseline"] or scope.typed_pairs()) and _has_gaps(scope):
        part = "differences"
    first = next((each for each in offered if each != "charts"), "differences")
    name = _part_for(scope, part or first)
    shown = PARTS[name]
    context: dict[str, Any] = {
        "part": shown,
        "pin_kind": name if name in ("ranking", "reliability", "tasks", "fate") else "",
        "baseline": scope.given["baseline"],
        "all_pairs": ALL_PAIRS,
        "current": shown.under or name,
        "parts": [
            (each, Link(PARTS[each].title, scope.part_url(each)))
            for each in PARTS
            if (each in offered and _part_for(scope, each) == each)
            or (each == name and shown.title)
        ],
    }
    try:
        context["baseline"] = "" if name == "charts" else scope.baseline
        context |= shown.context(scope) if len(scope.rows) else {}
        if name in ("ranking", "differences"):
            context["effects"] = effects.summary(scope)
        if not (context.get("corrected") or (name == "charts" and scope.query.get("rates"))):
            context["bias"] = notices.bias(scope, name)
    except BadQuery as error:
        # Shown beside the form, where it can be put right.
        return scope.render(request, "compare/frame.html", context | {"problem": str(error)}, 400)
    status = 400 if "problem" in context else 200
    return scope.render(request, f"compare/{name}.html", context, status)


urlpatterns = [
    path("experiments/<str:slug>/compare/", compare, name="compare"),
    path("experiments/<str:slug>/compare/<str:part>/", compare, name="compare"),
]
