"""An experiment's first page, and its table by any factors."""

from itertools import pairwise
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.charts.rates import Bar, rate_bars
from handoff.queries import comparisons
from handoff.queries.tables import DEFAULT_FACTORS, group_by, parse_factors
from handoff.views import grids
from handoff.views.scope import Scope

MAX_BARS = 40
MAX_HOPS = 2


@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    results, rows = scope.results, scope.rows
    score = scope.parameter("score") or comparisons.default_score(results, rows)
    measured = bool(score or scope.whole.rate.estimate.n)
    varying = results.varying(rows)
    # Conditions are compared, unless there is one only and something else varies.
    factor = "condition" if "condition" in varying or not varying else varying[0]
    matrices = []
    if measured and {"model", "condition"} & set(varying):
        matrices = [grids.matrix(scope, "model", "condition", score, "Model × condition")]
    tables = list(dict.fromkeys([factor, *(["model"] if "model" in varying else [])]))
    context = {
        "score": score,
        "scores": results.scores.names_in(rows),
        "links": _headline_links(scope),
        "matrices": list(filter(None, matrices)),
        "tables": [grids.figures_table(scope, [name], most_columns=8) for name in tables],
        "hops": list(filter(None, _hop_matrices(scope, score))) if measured else [],
        **(_comparison(scope, factor, score) if measured and varying else {}),
    }
    return scope.render(request, "experiment/overview.html", context)


@require_safe
def table(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    results = scope.results
    asked = [name for text in scope.query.getlist("by") for name in parse_factors(results, text)]
    by = list(dict.fromkeys(asked)) or list(DEFAULT_FACTORS)
    offered = [*DEFAULT_FACTORS, *(name for name, _ in scope.filter_choices()), "task", *by]
    context = {
        "by": by,
        "factors": list(dict.fromkeys(offered)),
        "grid": grids.figures_table(scope, by, most_columns=40),
    }
    return scope.render(request, "experiment/table.html", context)


def _headline_links(scope: Scope) -> dict[str, str]:
    return {
        "chains": scope.chains_url(),
        **{name: scope.chains_url(outcome=name) for name in ("scored", "error", "unscored")},
        "wrong": scope.chains_url(disagrees="yes"),
    }


def _comparison(scope: Scope, factor: str, score: str | None) -> dict[str, Any]:
    groups = group_by(scope.results, scope.rows, [factor])
    if len(groups) > MAX_BARS:
        return {}
    bars = []
    for group in groups:
        cell = grids.measure_cell(scope, group, score)
        estimate = group.score(score) if score else group.rate.estimate
        bars.append(Bar(group.levels[factor], estimate, f"{cell.text} · {cell.note}", cell.href))
    pairs = scope.query.getlist("pairs")
    findings = comparisons.compare_levels(scope.results, scope.rows, factor, pairs, score)
    findings.sort(key=lambda finding: not finding.is_clear)
    return {
        "factor": factor,
        "chart": rate_bars(f"{score or 'Pass rate'} by {factor}", bars, score),
        "findings": findings,
    }


def _hop_matrices(scope: Scope, score: str | None) -> list[grids.Grid | None]:
    """Sender against receiver, for the first hops at which a chain changes model."""
    factors = scope.results.factors
    hops: dict[tuple[str, str], None] = {}
    for item in factors.used_in(scope.rows):
        stages = [name for name in item if name.startswith("model.")]
        hops |= {(a, b): None for a, b in pairwise(stages) if item[a] != item[b]}
    matrices = []
    for sender, receiver in list(hops)[:MAX_HOPS]:
        names = (name.removeprefix("model.") for name in (sender, receiver))
        title = "Sender {} × receiver {}".format(*names)
        matrices.append(grids.matrix(scope, sender, receiver, score, title))
    return matrices


urlpatterns = [
    path("experiments/<str:slug>/", overview, name="experiment"),
    path("experiments/<str:slug>/table/", table, name="table"),
]
