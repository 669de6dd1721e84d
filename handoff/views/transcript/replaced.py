"""What a link leads to once its chain has left the view."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from handoff.models import Chain, Experiment, Holding, Upload


def explain(request: HttpRequest, experiment: Experiment, pk: int) -> HttpResponse:
    row = Chain.stored.filter(experiment=experiment, pk=pk, hidden=True).first()
    if row is None:
        raise Http404("There is no such chain.")
    same_run = experiment.chains.filter(identity=row.identity).order_by("pk")
    is_named = row.label is not None or row.task is not None
    successor = (same_run.filter(nth=row.nth).first() or same_run.first()) if is_named else None
    upload = None
    if successor and row.holdings.filter(state=Holding.State.REPLACED).exists():
        replacing = Upload.objects.filter(holdings__chain=successor, replace=True, waits=False)
        upload = replacing.order_by("pk").last()
    context = {
        "experiment": experiment,
        "row": row,
        "name": f"“{row.label or row.task}”" if is_named else f"Chain {pk}",
        "successor": successor,
        "upload": upload,
    }
    return render(request, "transcript/replaced.html", context, status=404)
