"""An experiment's settings: renaming it, and deleting it after confirmation."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods

from handoff.errors import BadQuery
from handoff.jobs import administration
from handoff.queries import experiments
from handoff.views.experiment.spellings import decisions


@require_http_methods(["GET", "HEAD", "POST"])
def settings(request: HttpRequest, slug: str) -> HttpResponse:
    experiment, problem = experiments.find(slug), None
    try:
        if "name" in request.POST:
            return redirect(administration.rename(experiment, request.POST.get("name", "")))
        if request.method == "POST":
            administration.delete(experiment, request.POST.get("confirm", ""))
            return redirect("home")
    except BadQuery as error:
        problem = str(error)
    context = {
        "experiment": experiment,
        "problem": problem,
        "decisions": decisions(experiment),
        "name": request.POST.get("name", experiment.name),
        "longest": administration.MAX_NAME,
        "chains": experiment.chains.count(),
        "reviews": experiment.reviews.count(),
    }
    return render(request, "experiment/settings.html", context, status=400 if problem else 200)


urlpatterns = [path("experiments/<str:slug>/settings/", settings, name="experiment-settings")]
