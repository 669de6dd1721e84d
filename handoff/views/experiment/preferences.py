"""The page on which an experiment is told its primary measure, baselines and levels' names."""

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods

from handoff.queries import experiments
from handoff.queries.results import is_derived, load
from handoff.store import preferences
from handoff.views.experiment.preference_forms import (
    MAX_LEVELS,
    LevelsForm,
    MeasuresForm,
    PreferenceForm,
    key,
    levels_of,
    version,
)
from scoring.preferences import Preferences

MAX_FACTORS = 20
_CHANGED = (
    "These were changed after you opened the page. What you typed is below. "
    "To put it in their place, save again."
)
_GONE = "A factor that you edited can no longer be set here. To keep the rest, save again."
_SHOWN = "shown-"


class _Stale(Exception):
    def __init__(self, forms: list[PreferenceForm]) -> None:
        self.forms = forms


@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    """One Save takes every section that was edited, or none of them."""
    experiment = experiments.find(slug)
    results, posted = load(experiment), request.POST
    factors = [name for name in results.factor_names if not is_derived(name)]
    counts = {name: len(levels_of(results, name)) for name in factors}
    shown = [name for name in factors if 0 < counts[name] <= MAX_LEVELS][:MAX_FACTORS]
    edited = dict.fromkeys(_edited_sections(posted), posted)
    levels = (LevelsForm(results, name, edited.get(key(name))) for name in shown)
    forms = [MeasuresForm(results, edited.get("measures")), *levels]
    sent = [form for form in forms if form.is_bound]
    seen = {form.prefix: posted.get(f"seen-{form.prefix}", "") for form in sent}
    problem, status = "", 200
    if len(sent) < len(edited):
        problem, status = _GONE, 409
    elif any(form.errors for form in sent):
        problem, status = "Mend what is marked below.", 400
    elif request.method == "POST":
        try:
            preferences.change(experiment, lambda now: _applied(now, sent, seen))
            query = {"saved": list(edited) or ""}
            return redirect(reverse("preferences", args=[experiment.slug], query=query))
        except _Stale as stale:
            problem, status = "See what is marked below.", 409
            # Only a refusal for this reason counts as having seen another's change.
            for form in stale.forms:
                form.add_error(None, _CHANGED)
                del seen[form.prefix]
    context = {
        "experiment": experiment,
        "forms": [(f, seen.get(f.prefix, key(f.part(results.preferences)))) for f in forms],
        "problem": problem,
        "opened": list(edited) or request.GET.getlist("saved") or ["measures"],
        "left_out": [name for name in factors if counts[name] and name not in shown],
    }
    return render(request, "experiment/preferences.html", context, status=status)


def _edited_sections(posted: QueryDict) -> list[str]:
    """A section that comes back as it was shown is not saved, so it undoes nobody's change."""
    sections: dict[str, dict[str, object]] = {}
    for name, value in posted.items():
        sections.setdefault(name.partition("-")[0], {})[name] = value
    return [
        prefix
        for prefix, values in sections.items()
        if _SHOWN + prefix in posted and posted[_SHOWN + prefix] != version(values)
    ]


def _applied(
    now: Preferences, forms: list[PreferenceForm], seen: dict[str | None, str]
) -> Preferences:
    stale = []
    for form in forms:
        before, now = now, Preferences.of(form.applied_to(now).as_details())
        # The second of a double click finds its own change.
        if seen[form.prefix] != key(form.part(before)) and now != before:
            stale.append(form)
    if stale:
        raise _Stale(stale)
    return now


urlpatterns = [path("experiments/<str:slug>/settings/results/", edit, name="preferences")]
