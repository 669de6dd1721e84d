"""An experiment's settings: renaming it, and deleting it after confirmation."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods

from handoff.errors import BadQuery
from handoff.jobs import administration
from handoff.queries import experiments
from handoff.views.common.forms import Text, cleaned
from handoff.views.experiment.spellings import decisions


class SettingsForm(forms.Form):
    name = Text(strip=False)
    confirm = Text(strip=False)


@require_http_methods(["GET", "HEAD", "POST"])
def settings(request: HttpRequest, slug: str) -> HttpResponse:
    experiment, problem = experiments.find(slug), None
    typed, is_renaming = cleaned(SettingsForm, request.POST), "name" in request.POST
    try:
        if is_renaming:
            return redirect(administration.rename(experiment, typed["name"]))
        if request.method == "POST":
            administration.delete(experiment, typed["confirm"])
            return redirect("home")
    except BadQuery as error:
        problem = str(error)
    context = {
        "experiment": experiment,
        "problem": problem,
        "decisions": decisions(experiment),
        "name": typed["name"] if is_renaming else experiment.name,
        "longest": administration.MAX_NAME,
        "chains": experiment.chains.count(),
        "pins": experiment.pins.count(),
        "reviews": experiment.reviews.count(),
    }
    return render(request, "experiment/settings.html", context, status=400 if problem else 200)


urlpatterns = [path("experiments/<str:slug>/settings/", settings, name="experiment-settings")]
