"""An experiment's first page, and its table by any factors."""

from itertools import pairwise
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.output.charts import axes
from handoff.output.charts.build import build
from handoff.output.charts.figure import Figure, Point
from handoff.output.charts.spec import BEST, BY_VALUE, HEAT, MAX_LEVELS, POINTS, Spec
from handoff.output.table import Cell, Table, count_cell
from handoff.output.tables.agreement import with_agreement
from handoff.output.tables.corrected import corrected_rates, corrected_sentence
from handoff.output.tables.groups import (
    brief_table,
    figures_table,
    value_on,
)
from handoff.queries.answer import Answer, answer
from handoff.queries.caveats import broken_in_any_mean
from handoff.queries.columns import are_numbered
from handoff.queries.comparisons import matched_on
from handoff.queries.corrected import correcting, well_labelled
from handoff.queries.effects import leading_factor, numbers_of
from handoff.queries.groups import DEFAULT_FACTORS, group_by, parse_factors
from handoff.queries.jobs import partly_refused
from handoff.views.common.forms import Choice, Texts
from handoff.views.common.scope import Link, Scope, asking_for_corrected
from handoff.views.facts import progress
from handoff.views.labels import notices

MAX_COLUMNS = 8
MAX_ACROSS = 4
MAX_BREAKDOWNS = 6
MAX_HOPS = 2


class Grouping(forms.Form):
    by = Texts()
    layout = Choice(["rows", "grid"])


@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    context = summary(scope, scope.given["by"])
    factor = context["factor"]
    shown = one_table(scope, factor, context.get("chart"))
    # The tables that a report has can all be downloaded from this address.
    tables = all_tables(scope, factor) if scope.is_download else {}
    context |= tables | {
        "table": shown,
        "said": context["answer"] and context["answer"].caveats,
        "bias": None if context["corrected"] else notices.bias(scope),
        "breakdowns": _breakdowns(scope),
        "facts_sentence": progress.sentence(scope),
        "report_url": scope.url("report", **scope.given, **asking_for_corrected(context)),
    }
    return scope.render(request, "experiment/overview.html", context)


def summary(scope: Scope, factor: str = "") -> dict[str, Any]:
    """The answer and its figure. `factor` is then the one that they are about, if any varies."""
    results, rows, measure = scope.results, scope.rows, scope.measure
    varying = results.varying(rows)
    factor = factor or leading_factor(results, rows, measure)
    found = answer(results, rows, factor, measure)
    has_gaps = bool(found and varying)
    return {
        "factor": factor if has_gaps else "",
        "scores": results.scores.names_in(rows),
        "mean": None if measure.is_outcome else value_on(scope, scope.whole, measure),
        "pass_rate": value_on(scope, scope.whole, scope.whole.rate.measure),
        "tasks": scope.whole.on(measure).estimate.tasks,
        "verdicts": scope.whole.on(measure if measure.is_verdict else scope.whole.rate.measure),
        "answer": found,
        "broken_in_means": bool(broken_in_any_mean(results, rows, measure)),
        **_corrected(scope, [factor or "model"]),
        "partly_refused": partly_refused(scope.experiment),
        "onward": _onward(scope, found, factor),
        "links": _headline_links(scope),
        "constants": _constants(scope, varying),
        **(_chart(scope, factor) if has_gaps else {}),
    }


def all_tables(scope: Scope, factor: str) -> dict[str, list[Table]]:
    varying, measure = scope.results.varying(scope.rows), scope.measure
    by = [*filter(None, [factor]), *(n for n in ("condition", "model") if n in varying)]
    tables: list[Table | None] = [
        figures_table(scope, [name], measure, MAX_COLUMNS)
        for name in dict.fromkeys(by or ["model"])
    ]
    if {"model", "condition"} <= set(varying):
        tables.insert(0, _crossed(scope, "model", "condition"))
    hops = _hops(scope)
    matrices = [_crossed(scope, *hop) for hop in hops[:MAX_HOPS]]
    if len(hops) > MAX_HOPS and matrices[-1]:
        matrices[-1].notes.append(f"The first {MAX_HOPS} of {len(hops)} hops that change model.")
    return {"tables": list(filter(None, tables)), "hops": list(filter(None, matrices))}


@require_safe
def table(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    context = grouped(scope)
    context["bias"] = None if context["corrected"] else notices.bias(scope)
    return scope.render(request, "experiment/table.html", context)


def grouped(scope: Scope) -> dict[str, Any]:
    results, asked = scope.results, scope.asked(Grouping)
    named = [name for text in asked["by"] for name in parse_factors(results, text)]
    by = list(dict.fromkeys(named)) or list(DEFAULT_FACTORS)
    offered = [*DEFAULT_FACTORS, *(name for name, _ in scope.filter_choices()), "task", *by]
    grid = _crossed(scope, *by) if asked["layout"] == "grid" and len(by) == 2 else None
    found = well_labelled(scope, scope.measure, by)
    corrected = found if found and found.corrects_any else None
    return {
        "by": by,
        "factors": list(dict.fromkeys(offered)),
        "layout": asked["layout"],
        "is_grid": bool(grid),
        "corrected": corrected and with_agreement(corrected_rates(scope, corrected), corrected),
        "uncorrected": notices.uncorrected(scope, found),
        "table": grid or figures_table(scope, by, scope.measure, most_columns=40),
    }


def one_table(scope: Scope, factor: str, beside: Figure | None) -> Table:
    """The factor against a second one where that fits, else alone. In the order of the figure."""
    results, measure = scope.results, scope.measure
    varying = results.design(scope.rows)
    factor = factor or next(iter(varying), "model")
    others = matched_on(results, scope.rows, factor) if factor in varying else []
    narrow = [n for n in others if 1 < len(results.levels(n).present(scope.rows)) <= MAX_ACROSS]
    across = min(narrow, key=lambda name: name not in DEFAULT_FACTORS, default=None)
    sort = BEST if _is_ranked(scope, factor) else ""
    shown = (across and _crossed(scope, factor, across, sort)) or None
    if not shown:
        shown = brief_table(scope, [factor], measure)
        if beside and sort:
            levels = (group.levels[factor] for group in group_by(results, scope.rows, [factor]))
            rows = dict(zip(levels, shown.rows, strict=True))
            shown.rows = [rows[level] for level in beside.x.labels]
    if beside and not scope.is_download:
        shown.notes = [note for note in shown.notes if note not in beside.warnings]
    return shown


def _corrected(scope: Scope, by: list[str]) -> dict[str, Any]:
    found = correcting(scope, scope.measure, by)
    return {
        "corrected": found and with_agreement(corrected_rates(scope, found), found),
        "corrected_sentence": corrected_sentence(found.differences()) if found else "",
    }


def _is_ranked(scope: Scope, factor: str) -> bool:
    """Levels with an order of their own keep it."""
    results = scope.results
    is_numbered = are_numbered(results.levels(factor).names)
    return not (results.preferences.order(factor) or is_numbered) and (
        numbers_of(results, factor) is None
    )


def _crossed(scope: Scope, down: str, across: str, sort: str = "") -> Table | None:
    """A heat map, unless it would not fit. Where nothing is measured, its cells count chains."""

    def chains(point: Point | None) -> Cell:
        group = point and point.group
        return count_cell(group.chains, scope.chains_url(group)) if group else Cell()

    if max(axes.count(scope.results, scope.rows, name) for name in (down, across)) > MAX_LEVELS:
        return None
    first, second = map(scope.results.called, (down, across))
    title = f"{first.capitalize() if first in DEFAULT_FACTORS else first} × {second}"
    if down.startswith("model.") and across.startswith("model."):
        title = f"Sender {down.removeprefix('model.')} × receiver {across.removeprefix('model.')}"
    figure = build(scope, Spec(across, down, score=scope.measure.name, mark=HEAT, sort=sort))
    return figure.grid(title) if figure else figure.grid(f"{title}, in chains", chains)


def _breakdowns(scope: Scope) -> list[Link]:
    """The Table tab, by each factor of the design and for each hop that changes model."""
    own = scope.results.design(scope.rows)
    links = [Link(scope.results.called(n), scope.url("table", by=n)) for n in own[:MAX_BREAKDOWNS]]
    for hop in _hops(scope)[:MAX_HOPS]:
        text = "sender {} × receiver {}".format(*(name.removeprefix("model.") for name in hop))
        links.append(Link(text, scope.url("table", by=hop, layout="grid")))
    return links


def _onward(scope: Scope, found: Answer | None, factor: str) -> list[Link]:
    links = []
    if found and found.findings:
        href = scope.url("compare", by=factor, baseline=found.baseline)
        links.append(Link("See the evidence", f"{href}#levels"))
    if found and len(scope.results.levels(factor).present(scope.rows)) > MAX_LEVELS:
        links.append(Link("See the ranking", scope.url("compare", by=factor)))
    if found and factor != "model" and "model" in scope.results.varying(scope.rows):
        links.append(Link("Compare the models", scope.url("compare", by="model")))
    if len(scope.whole.reliability) > 1:
        links.append(Link("See how reliably it passes", scope.url("compare", "reliability")))
    return links


def _headline_links(scope: Scope) -> dict[str, str]:
    return {
        "chains": scope.chains_url(),
        **{name: scope.chains_url(outcome=name) for name in ("scored", "error", "unscored")},
        "disagreeing": scope.chains_url(disagrees="yes"),
    }


def _constants(scope: Scope, varying: list[str]) -> list[tuple[str, Any]]:
    """The model or condition that all chains share, which no table then needs to show."""
    shared = scope.results.factors.at(scope.rows[0]) if len(scope.rows) else {}
    said = {*varying, *scope.selection.where}
    names = [name for name in DEFAULT_FACTORS if name in shared and name not in said]
    return [(name, scope.results.preferences.label(name, str(shared[name]))) for name in names]


def _chart(scope: Scope, factor: str) -> dict[str, Any]:
    if len(scope.results.levels(factor).present(scope.rows)) > MAX_LEVELS:
        return {}
    sort = BY_VALUE if _is_ranked(scope, factor) else ""
    return {"chart": build(scope, Spec(factor, score=scope.measure.name, mark=POINTS, sort=sort))}


def _hops(scope: Scope) -> list[tuple[str, str]]:
    """The sender's and the receiver's factor, for each hop at which a chain changes model."""
    results = scope.results
    hops: dict[tuple[str, str], None] = {}
    for item in results.factors.used_in(scope.rows):
        stages = [name for name in item if name.startswith("model.")]
        hops |= {(a, b): None for a, b in pairwise(stages) if item[a] != item[b]}
    return sorted(hops, key=lambda hop: results.factor_names.index(hop[0]))


urlpatterns = [
    path("experiments/<str:slug>/", overview, name="experiment"),
    path("experiments/<str:slug>/table/", table, name="table"),
]
