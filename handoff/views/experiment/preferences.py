"""The page on which an experiment is told its primary measure, baselines and levels' names."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods

from handoff.errors import BadQuery
from handoff.queries import experiments
from handoff.queries.results import Results, is_derived, load
from handoff.store import preferences
from handoff.views.experiment.preference_forms import (
    MAX_LEVELS,
    LevelsForm,
    MeasuresForm,
    PreferenceForm,
    key,
    levels_of,
)
from scoring.preferences import Preferences

MAX_FACTORS = 20
_CHANGED = (
    "Nothing was saved: these were changed after you opened the page. What you typed is below. "
    "To put it in their place, save again."
)


class _Stale(Exception):
    pass


@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    experiment = experiments.find(slug)
    results, posted = load(experiment), request.POST
    factors = [name for name in results.factor_names if not is_derived(name)]
    counts = {name: len(levels_of(results, name)) for name in factors}
    shown = [name for name in factors if 0 < counts[name] <= MAX_LEVELS][:MAX_FACTORS]
    forms = _forms(results, shown, request)
    sent, status = next((form for form in forms if form.is_bound), None), 200
    if request.method == "POST" and sent is None:
        raise BadQuery("Nothing was saved: the experiment no longer has this factor.")
    if sent and sent.is_valid():
        try:
            preferences.change(experiment, lambda now: _edited(now, sent, posted.get("seen")))
            page = reverse("preferences", args=[experiment.slug], query={"saved": sent.prefix})
            return redirect(f"{page}#{sent.prefix}")
        except _Stale:
            sent.add_error(None, _CHANGED)
            status = 409
    elif sent:
        status = 400

    def seen(form: PreferenceForm) -> str:
        """Only a refusal for that reason counts as having seen another's change."""
        is_unseen = form is sent and status == 400
        return posted.get("seen", "") if is_unseen else key(form.part(results.preferences))

    context = {
        "experiment": experiment,
        "forms": [(form, seen(form)) for form in forms],
        "left_out": [name for name in factors if counts[name] and name not in shown],
    }
    return render(request, "experiment/preferences.html", context, status=status)


def _forms(results: Results, factors: list[str], request: HttpRequest) -> list[PreferenceForm]:
    data = {request.POST.get("form"): request.POST}
    levels = (LevelsForm(results, name, data.get(key(name))) for name in factors)
    return [MeasuresForm(results, data.get("measures")), *levels]


def _edited(now: Preferences, form: PreferenceForm, seen: str | None) -> Preferences:
    edited = Preferences.of(form.applied_to(now).as_details())
    # The second of a double click finds its own change.
    if seen != key(form.part(now)) and edited != now:
        raise _Stale
    return edited


urlpatterns = [path("experiments/<str:slug>/settings/results/", edit, name="preferences")]
