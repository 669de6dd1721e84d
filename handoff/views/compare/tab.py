"""The Compare tab: its parts, in one table, and the view that serves them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.errors import BadQuery
from handoff.views.common.scope import Link
from handoff.views.compare import charts as compare_charts
from handoff.views.compare import differences, fate, side_by_side
from handoff.views.compare import tasks as compare_tasks
from handoff.views.compare.comparing import Comparing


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
    return bool(scope.varying or scope.parameter("by"))


def _has_tasks(scope: Comparing) -> bool:
    return len(scope.rows) > 0 and bool(np.ptp(scope.results.tasks[scope.rows]))


def _has_fates(scope: Comparing) -> bool:
    return _has_gaps(scope) and _has_tasks(scope) and scope.whole.rate.estimate.n > 0


PARTS = {
    "differences": Part(
        differences.table, "Differences", ("baseline", "pairs", "score"), _has_gaps
    ),
    "charts": Part(compare_charts.charts, "Charts", ("score",), _has_gaps),
    "reliability": Part(
        compare_charts.reliability, "Reliability", (), lambda s: len(s.whole.reliability) > 1
    ),
    "tasks": Part(compare_tasks.task_grid, "Tasks", ("score",), _has_tasks),
    "fate": Part(fate.table, "Fate", ("field",), _has_fates),
    "flips": Part(compare_tasks.flips, under="differences"),
    "task": Part(side_by_side.task, under="tasks"),
    "chains": Part(fate.chain_list),
}


@require_safe
def compare(request: HttpRequest, slug: str, part: str = "") -> HttpResponse:
    if part and part not in PARTS:
        raise Http404("There is no such page.")
    scope = Comparing.of(request, slug)
    offered = [name for name, each in PARTS.items() if each.title and each.applies(scope)]
    name = part or next(iter(offered), "differences")
    shown = PARTS[name]
    context: dict[str, Any] = {
        "part": shown,
        "baseline": scope.parameter("baseline"),
        "current": shown.under or name,
        "parts": [(each, Link(PARTS[each].title, scope.part_url(each))) for each in offered],
    }
    try:
        context |= shown.context(scope) if len(scope.rows) else {}
    except BadQuery as error:
        # Shown beside the form, where it can be put right.
        return scope.render(request, "compare/frame.html", context | {"problem": str(error)}, 400)
    return scope.render(request, f"compare/{name}.html", context)


urlpatterns = [
    path("experiments/<str:slug>/compare/", compare, name="compare"),
    path("experiments/<str:slug>/compare/<str:part>/", compare, name="compare"),
]
