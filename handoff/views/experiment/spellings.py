"""Merging labels that are spelt alike, keeping them apart, and undoing either."""

from collections import defaultdict
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from handoff.errors import BadQuery
from handoff.models import Experiment
from handoff.queries import experiments
from handoff.store import spellings
from handoff.views.common.forms import Choice, Text, cleaned
from scoring.spellings import APART, MERGED, decided, plain


class Decision(forms.Form):
    action = Choice(("merge", "apart", "undo"))
    factor = Text(strip=False)
    label = Text()
    back = Text()


@require_POST
def decide(request: HttpRequest, slug: str) -> HttpResponse:
    experiment = experiments.find(slug)
    action, factor, label, back = cleaned(Decision, request.POST).values()
    if not (action and factor):
        raise BadQuery("Give a `factor`, and an `action`: merge, apart or undo.")
    if action == "undo":
        # A browser sends every line break as CRLF.
        spellings.undo(experiment, factor, label.replace("\r\n", "\n") or None)
    else:
        spellings.decide(experiment, factor, merge=action == "merge")
    is_here = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
    return redirect(back if is_here else experiment.get_absolute_url())


def decisions(experiment: Experiment) -> dict[str, list[dict[str, Any]]]:
    """By factor, each decision with the spellings that it names."""
    found: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    for factor, labels in decided(experiment.details, APART).items():
        for label in labels:
            found[factor].setdefault(plain(label), {"labels": []})["labels"].append(label)
    for factor, labels in decided(experiment.details, MERGED).items():
        found[factor] |= {plain(label): {"labels": [label], "merged": True} for label in labels}
    return {factor: list(by_label.values()) for factor, by_label in found.items()}


urlpatterns = [path("experiments/<str:slug>/spellings/", decide, name="spellings")]
