"""Adding, changing or dropping a check: a form, a preview of what would flip, then the rescore.

The form is a query, so a preview has an address. Posting the form, or to that address, starts
the rescore.
"""

from dataclasses import replace
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods

from handoff.errors import BadQuery
from handoff.jobs import rescoring, trial
from handoff.judge import endpoint, entailment
from handoff.models import Experiment
from handoff.queries import flips, history
from handoff.queries.selection import Selection
from handoff.store import experiments
from handoff.store.chains import load_json
from handoff.store.checks import Revision, read_checks, rule_in_words
from handoff.views.checks import check_form, check_preview, check_trial
from handoff.views.checks.check_standing import Standing
from handoff.views.common.scope import Scope
from scoring.overrides import Override
from scoring.rules.table import all_rules

_TITLES = {
    "again": "Score again with the same checks",
    "off": "Turn off",
    "remove": "Undo the changes to",
}


@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    whole = Scope.of(request, slug)
    # A check can depend on a chain's factors, but not on how it was last scored.
    where = {name: levels for name, levels in whole.selection.where.items() if name != "outcome"}
    query = request.POST if "name" in request.POST else request.GET
    scope = replace(whole, selection=Selection(where), query=query)
    typed = scope.asked(check_form.CheckForm)
    action, opened, seen = typed["action"], typed["edit"], typed["seen"]
    standing = Standing(scope, opened or typed["name"])
    values = standing.form() if opened else typed
    kind = values.get("type", "")
    values |= {"name": standing.name, "type": kind if kind in all_rules() else "contains"}
    context: dict[str, Any] = {"tab": "checks", "values": values}
    is_saving = request.method == "POST" and "trial" not in request.GET
    try:
        if is_saving:
            return _start(standing, _revision(standing, action, values), seen)
        if request.method == "POST":
            return _try(standing, _revision(standing, action, values))
        # Before the preview, so that a finished trial never comes with the estimate from before it.
        if typed["tried"]:
            context |= check_trial.context(scope, typed["tried"])
        if action:
            posted = {"action": action, "name": standing.name} if action in _TITLES else {}
            context |= _preview(scope, _revision(standing, action, values), posted)
    except BadQuery as error:
        context["problem"] = str(error)
    if action in _TITLES:
        context["title"] = f"{_TITLES[action]} {values['name']}"
    else:
        # A preview does not show another's change, so only a refusal counts as having seen it.
        is_unseen = not is_saving and standing.has_changed_since(seen)
        context |= _form(standing, values) | {"seen": seen if is_unseen else standing.stamp()}
        # A preview brings the form back from the server, with nothing of it stored yet.
        is_typed = any(text for name, text in typed.items() if name.startswith(("rule.", "from.")))
        context["is_unsaved"] = is_typed and not opened and "is_unchanged" not in context
    status = 400 if request.method == "POST" else 200
    return scope.render(request, "checks/editor.html", context, status)


def _revision(standing: Standing, action: str, values: dict[str, str]) -> Revision | None:
    """None for a form that shows the check as it stands."""
    where = history.scope_of(standing.scope.selection, standing.scope.results)
    if action in ("again", "remove"):
        return Revision([], where, [standing.name] if action == "remove" else [])
    if action == "off":
        return Revision(read_checks([{"name": standing.name, "off": True}]), where)
    check = check_form.from_form(values)
    if standing.spares_other_types(values):
        check["of_type"] = values["type"]
    revision = Revision(read_checks([check]), where)
    for fault in revision.faults():
        raise BadQuery(fault)
    return None if standing.is_shown_by(values) else revision


def _checks_after(experiment: Experiment, revision: Revision) -> list[Override] | None:
    """None for an edit that leaves them as they are. A plain rescore is no edit."""
    before = rescoring.coming_checks(experiment)
    after = revision.applied_to(before)
    return None if after == before and (revision.checks or revision.remove) else after


@transaction.atomic
def _start(standing: Standing, revision: Revision | None, seen: str) -> HttpResponse:
    scope = standing.scope
    # Under the lock, so that a double click starts one run.
    experiment = experiments.lock(scope.experiment.pk)
    if revision is None or _checks_after(experiment, revision) is None:
        return redirect(reverse("checks", args=[experiment.slug], query={"unchanged": "yes"}))
    if standing.has_changed_since(seen):
        general = standing.added[1]
        now = rule_in_words(general.rule or {}) if general else ""
        raise BadQuery(
            f"Nothing was rescored: “{standing.name}” was changed after you opened this form"
            f"{f', to {now}' if now else ''}. To put yours in its place, preview and rescore again."
        )
    rescoring.start(experiment, revision)
    return redirect("checks", experiment.slug)


def _try(standing: Standing, revision: Revision | None) -> HttpResponse:
    """Leads to the form's preview, which then has the trial below it."""
    scope, asked = standing.scope, standing.scope.query.dict()
    if revision and (checks := _checks_after(scope.experiment, revision)) is not None:
        rows = flips.preview(scope.results, scope.rows, checks, trial.CHAINS).asking
        if pks := scope.results.pks[rows].tolist():
            asked["tried"] = str(trial.start(scope.experiment, checks, standing.name, pks).pk)
    own = {name: asked[name] for name in check_form.CheckForm(asked).fields if name in asked}
    return redirect(scope.url("check-editor", **{"action": "preview"} | own) + "#preview")


def _form(standing: Standing, values: dict[str, str]) -> dict[str, Any]:
    scope, name, own = standing.scope, standing.name, standing.own
    results = scope.results
    sample = scope.experiment.chains.filter(pk__in=results.pks[scope.rows[:1]].tolist())
    chain: dict[str, Any] = next(iter(load_json(sample).values()), {"calls": []})
    asked = values.get("rule.by") if values["type"] == "states" else values["type"]
    return {
        "title": f"Change {name}" if name in results.marks.names else "Add a check",
        "rules": list(all_rules()),
        "summary": all_rules()[values["type"]].summary,
        "fields": check_form.fields(values),
        "stages": list(dict.fromkeys(call["stage"] for call in chain["calls"])),
        "paths": check_form.paths_in(chain),
        "own_rule": own and rule_in_words(own.example.rule or {}),
        "has_other_types": standing.spares_other_types(values),
        "partial": standing.added[0],
        "lacks_judge": asked == "judge" and not endpoint.is_configured(),
        "judge": asked == "judge" and endpoint.model_name(),
        "lacks_model": asked == "model" and not entailment.is_installed(),
    }


def _preview(scope: Scope, revision: Revision | None, posted: dict[str, str]) -> dict[str, Any]:
    if revision is None or (checks := _checks_after(scope.experiment, revision)) is None:
        return {"is_unchanged": True}
    return check_preview.context(scope, checks, posted)


urlpatterns = [
    path("experiments/<str:slug>/checks/edit/", edit, name="check-editor"),
    *check_trial.urlpatterns,
]
