"""Unscored checks by cause, and the chains of one cause."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.output.table import Cell, Table
from handoff.queries import unscored
from handoff.views.checks.changes import lines_cell
from handoff.views.common.forms import Text, cleaned
from handoff.views.common.scope import Scope
from handoff.views.experiment.chains import chain_cells, own_factors

MAX_CAUSES = 8


class CauseForm(forms.Form):
    cause = Text(strip=False)


def summary(scope: Scope) -> dict[str, Any]:
    found = unscored.causes(scope.results, scope.rows)
    return {
        "causes": [(c, scope.url("unscored", cause=c.reason)) for c in found[:MAX_CAUSES]],
        "more_causes": len(found[MAX_CAUSES:]),
        "to_retry": len(unscored.to_retry(scope.results, scope.rows)),
    }


@require_safe
def chains_of_cause(request: HttpRequest, slug: str) -> HttpResponse:
    scope, reason = Scope.of(request, slug), cleaned(CauseForm, request.GET)["cause"]
    found = (c.rows for c in unscored.causes(scope.results, scope.rows) if c.reason == reason)
    page = scope.paged([row for rows in found for row in rows.tolist()])
    factors, rows = own_factors(scope.results), []
    for row, reasons in unscored.details(scope.results, list(page)).items():
        lines = [f"{n}: {why}" for n, why in reasons.items() if unscored.cause_of(why) == reason]
        outcome = Cell(scope.results.value("outcome", row), kind="text")
        rows.append([*chain_cells(scope, row, factors), outcome, lines_cell(lines)])
    headings = ["Chain", *factors, "Outcome", "Unscored checks"]
    table = Table("Chains with an unscored check", headings, rows, len(headings))
    context = {"tab": "checks", "table": table.calling(scope.results.called), "page": page}
    return scope.render(request, "checks/unscored.html", context)


urlpatterns = [path("experiments/<str:slug>/checks/unscored/", chains_of_cause, name="unscored")]
