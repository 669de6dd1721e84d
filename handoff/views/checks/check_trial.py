"""A trial of the judge, under the editor's preview: how far it is, and then what was said."""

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


def context(scope: Scope, pk: int) -> dict[str, Any]:
    job = _job(scope, pk)
    return {
        "trial": job,
        "trial_url": scope.url("trial", pk),
        "has_worker": not job.is_open or queue.live_workers().exists(),
        "trial_table": _table(scope, job.trial) if job.trial and "said" in job.trial else None,
    }


@require_http_methods(["GET", "HEAD", "POST"])
def trial(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    """Polled, so that the form above it stays as typed. A POST cancels."""
    scope = Scope.of(request, slug)
    if request.method == "POST":
        queue.cancel(_job(scope, pk))
    return scope.render(request, "checks/trial.html", context(scope, pk))


def _job(scope: Scope, pk: int) -> Job:
    return get_object_or_404(Job, pk=pk, kind=Job.Kind.TRIAL, run__experiment=scope.experiment)


def _table(scope: Scope, trial: dict[str, Any]) -> Table:
    factors, has_names, rows = own_factors(scope.results), not trial["name"], []
    for said in map(Said._make, trial["said"]):
        # None, if the chain has since been replaced.
        for row in (scope.results.pks == said.chain).nonzero()[0].tolist():
            rows.append(
                [
                    *chain_cells(scope, row, factors),
                    *[Cell(said.check, kind="text")] * has_names,
                    Cell(said.outcome, kind="text" + " warn" * (said.outcome == "unscored")),
                    Cell(said.text, kind="text note"),
                    Cell(said.reasoning, kind="text note"),
                ]
            )
    headings = ["Chain", *factors, *["Check"] * has_names, "Verdict", "Text", "Reasoning"]
    title = f"What {' and '.join(trial['models']) or 'the judge'} says"
    notes = ["No verdict has changed yet. The rescore reuses these replies."]
    return Table(title, headings, rows, len(headings), notes, "model-labelled", main="Verdict")


urlpatterns = [path("experiments/<str:slug>/checks/trials/<int:pk>/", trial, name="trial")]
