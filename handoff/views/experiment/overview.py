"""An experiment's first page, and its table by any factors."""

from itertools import pairwise
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import path
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from handoff.output.charts.rates import rate_bars
from handoff.output.table import Table
from handoff.output.tables.groups import (
    MAX_MATRIX_LEVELS,
    figures_table,
    matrix,
    point,
    value_on,
)
from handoff.queries.answer import Answer, answer
from handoff.queries.effects import leading_factor, numbers_of
from handoff.queries.jobs import partly_refused
from handoff.queries.tables import DEFAULT_FACTORS, group_by, parse_factors, warnings
from handoff.views.common.forms import Texts
from handoff.views.common.scope import Link, Scope
from handoff.views.compare.comparing import Comparing
from handoff.views.compare.differences import in_words
from handoff.views.facts import progress

MAX_COLUMNS = 8
MAX_FINDINGS = 6
MAX_HOPS = 2


class Grouping(forms.Form):
    by = Texts()


@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    report_url = scope.url("report", score=scope.given["score"])
    context = summary(scope) | {
        "facts_sentence": progress.sentence(scope),
        "report_url": report_url,
    }
    return scope.render(request, "experiment/overview.html", context)


def summary(scope: Scope, factor: str = "") -> dict[str, Any]:
    results, rows, measure = scope.results, scope.rows, scope.measure
    varying = results.varying(rows)
    factor = factor or leading_factor(results, rows, measure)
    found = answer(results, rows, factor, measure)
    has_gaps = bool(found and varying)
    by = [*([factor] if has_gaps else []), *(n for n in ("condition", "model") if n in varying)]
    tables: list[Table | None] = [
        figures_table(scope, [name], measure, MAX_COLUMNS)
        for name in dict.fromkeys(by or ["model"])
    ]
    if {"model", "condition"} <= set(varying):
        tables.insert(0, matrix(scope, "model", "condition", measure, "Model × condition"))
    return {
        "scores": results.scores.names_in(rows),
        "mean": None if measure.is_outcome else value_on(scope, scope.whole, measure),
        "pass_rate": value_on(scope, scope.whole, scope.whole.rate.measure),
        "tasks": scope.whole.on(measure).estimate.tasks,
        "answer": found,
        "partly_refused": partly_refused(scope.experiment),
        "onward": _onward(scope, found, factor),
        "links": _headline_links(scope),
        "constants": _constants(scope, varying),
        "tables": list(filter(None, tables)),
        "hops": list(filter(None, _hop_matrices(scope))),
        **(_chart(scope, factor) if has_gaps else {}),
        **(_findings(scope, found, factor) if found and found.findings else {}),
    }


@require_safe
def table(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    results = scope.results
    texts = scope.asked(Grouping)["by"]
    asked = [name for text in texts for name in parse_factors(results, text)]
    by = list(dict.fromkeys(asked)) or list(DEFAULT_FACTORS)
    offered = [*DEFAULT_FACTORS, *(name for name, _ in scope.filter_choices()), "task", *by]
    context = {
        "by": by,
        "factors": list(dict.fromkeys(offered)),
        "table": figures_table(scope, by, scope.measure, most_columns=40),
    }
    return scope.render(request, "experiment/table.html", context)


def _onward(scope: Scope, found: Answer | None, factor: str) -> list[Link]:
    links, score = [], scope.given["score"]
    if found and found.findings:
        href = scope.url("compare", by=factor, baseline=found.baseline, score=score)
        links.append(Link("See the evidence", f"{href}#levels"))
    if found and len(scope.results.levels(factor).present(scope.rows)) > MAX_MATRIX_LEVELS:
        links.append(Link("See the ranking", scope.url("compare", by=factor, score=score)))
    if found and factor != "model" and "model" in scope.results.varying(scope.rows):
        links.append(Link("Compare the models", scope.url("compare", by="model", score=score)))
    if len(scope.whole.reliability) > 1:
        links.append(Link("See how reliably it passes", scope.url("compare", "reliability")))
    return links


def _findings(scope: Scope, found: Answer, factor: str) -> dict[str, Any]:
    """The comparisons in words. A long list keeps to its clear ones, where it has any."""
    shown = found.findings
    if len(shown) > MAX_FINDINGS:
        shown = ([finding for finding in shown if finding.is_clear] or shown)[:MAX_FINDINGS]
    settings = QueryDict(urlencode({"by": factor, "score": scope.given["score"]}))
    comparing = Comparing(scope.experiment, scope.results, scope.selection, settings)
    return {
        "findings": in_words(comparing, shown, found.caveats),
        "more_findings": len(found.findings) - len(shown),
    }


def _headline_links(scope: Scope) -> dict[str, str]:
    return {
        "chains": scope.chains_url(),
        **{name: scope.chains_url(outcome=name) for name in ("scored", "error", "unscored")},
        "wrong": scope.chains_url(disagrees="yes"),
    }


def _constants(scope: Scope, varying: list[str]) -> list[tuple[str, Any]]:
    """The model or condition that all chains share, which no table then needs to show."""
    shared = scope.results.factors.at(scope.rows[0]) if len(scope.rows) else {}
    return [(n, shared[n]) for n in DEFAULT_FACTORS if n in shared and n not in varying]


def _chart(scope: Scope, factor: str) -> dict[str, Any]:
    if len(scope.results.levels(factor).present(scope.rows)) > MAX_MATRIX_LEVELS:
        return {}
    groups = group_by(scope.results, scope.rows, [factor])
    measure = scope.measure
    points = [point(scope, group, measure) for group in groups if measure.is_in(group.rows)]
    if not scope.results.preferences.order(factor) and numbers_of(scope.results, factor) is None:
        points.sort(key=lambda point: -measure.sign * (point.estimate.mean or 0))
    chart = rate_bars(f"{measure.title} by {factor}", points, measure)
    return {"chart": chart, "chart_notes": warnings(groups, measure)}


def _hop_matrices(scope: Scope) -> list[Table | None]:
    """Sender against receiver, for the first hops at which a chain changes model."""
    results = scope.results
    hops: dict[tuple[str, str], None] = {}
    for item in results.factors.used_in(scope.rows):
        stages = [name for name in item if name.startswith("model.")]
        hops |= {(a, b): None for a, b in pairwise(stages) if item[a] != item[b]}
    ordered = sorted(hops, key=lambda hop: results.factor_names.index(hop[0]))
    matrices = []
    for sender, receiver in ordered[:MAX_HOPS]:
        names = (name.removeprefix("model.") for name in (sender, receiver))
        title = "Sender {} × receiver {}".format(*names)
        matrices.append(matrix(scope, sender, receiver, scope.measure, title))
    if len(hops) > MAX_HOPS and matrices[-1]:
        matrices[-1].notes.append(f"The first {MAX_HOPS} of {len(hops)} hops that change model.")
    return matrices


urlpatterns = [
    path("experiments/<str:slug>/", overview, name="experiment"),
    path("experiments/<str:slug>/table/", table, name="table"),
]
