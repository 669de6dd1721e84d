"""A trial of the judge, under the editor's preview: how far it is, and then what was said."""

from collections import Counter
from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.views.decorators.http import require_http_methods

from handoff.jobs import queue
from handoff.jobs.trial import Said
from handoff.models import Job
from handoff.output.table import Cell, Table
from handoff.views.common.scope import Scope
from handoff.views.experiment.chains import chain_cells, own_factors
from scoring.values import many


def context(scope: Scope, pk: int) -> dict[str, Any]:
    job = _job(scope, pk)
    table = _table(scope, job.trial) if job.trial and "said" in job.trial else None
    return {
        "trial": job,
        "trial_url": scope.url("trial", pk),
        "has_worker": not job.is_open or queue.live_workers().exists(),
        "trial_table": table,
        "trial_sentence": table and _sentence(table),
    }


@require_http_methods(["GET", "HEAD", "POST"])
def trial(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    """Polled, so that the form above it stays as typed. A POST cancels."""
    scope = Scope.of(request, slug)
    if request.method == "POST":
        queue.cancel(_job(scope, pk))
    shown = context(scope, pk)
    response = scope.render(request, "checks/trial.html", shown)
    if shown["trial_table"] or not shown["trial"].is_open:
        # Its replies are stored, so the estimate above it is fetched again.
        response["HX-Trigger"] = "tried"
    return response


def _job(scope: Scope, pk: int) -> Job:
    return get_object_or_404(Job, pk=pk, kind=Job.Kind.TRIAL, run__experiment=scope.experiment)


def _table(scope: Scope, trial: dict[str, Any]) -> Table:
    factors, has_names, rows = own_factors(scope.results), not trial["name"], []
    for said in map(Said._make, trial["said"]):
        # None, if the chain has since been replaced.
        for row in (scope.results.pks == said.chain).nonzero()[0].tolist():
            chain, *levels = chain_cells(scope, row, factors)
            kind = "text" + " warn" * (said.outcome == "unscored")
            rows.append(
                [
                    replace(chain, note=" · ".join(level.text for level in levels)),
                    Cell(said.outcome, said.check * has_names, kind=kind),
                    Cell(said.text, kind="text note"),
                    Cell(said.reasoning, kind="text note"),
                ]
            )
    title = f"What {' and '.join(trial['models']) or 'the judge'} says"
    headings = ["Chain", "Verdict", "Text", "Reasoning"]
    return Table(title, headings, rows, len(headings), basis="model-labelled")


def _sentence(table: Table) -> str:
    counts = Counter(row[1].text for row in table.rows)
    tried, faults = counts.total(), counts["unscored"]
    if faults == tried:
        return f"The trial gave no verdict in {many(tried, 'attempt')}."
    said = f"Of {tried:,} tried, {counts['pass']:,} passed and {counts['fail']:,} failed."
    return said + f" The other {faults:,} got no verdict." * bool(faults)


urlpatterns = [path("experiments/<str:slug>/checks/trials/<int:pk>/", trial, name="trial")]
