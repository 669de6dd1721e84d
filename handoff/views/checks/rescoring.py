"""The Checks tab: the checks in force, rescores under way, and the history of scoring runs."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from handoff.jobs import queue, rescoring
from handoff.models import Job
from handoff.output.table import Cell
from handoff.output.tables.groups import value_on
from handoff.queries import chains, experiments, history, measures, own_checks
from handoff.queries.jobs import job_report, unanswered
from handoff.queries.labels import judged_check
from handoff.queries.own_checks import OwnCheck
from handoff.queries.results import MISSING, load
from handoff.store.checks import rule_in_words
from handoff.views.checks import changes, check_editor, unscored
from handoff.views.common.forms import Given, Whole
from handoff.views.common.scope import Scope
from scoring.overrides import Override

MAX_CHECKS = 100
MAX_RUNS = 50


class Listing(forms.Form):
    unchanged = Given()


class Runs(forms.Form):
    a = Whole()
    b = Whole()


@require_safe
def check_list(request: HttpRequest, slug: str) -> HttpResponse:
    # Before the verdicts are loaded, so that a finished job never comes with the old ones.
    jobs = rescoring.jobs_of(experiments.find(slug))
    latest, running = jobs.last(), list(jobs.filter(state__in=Job.OPEN))
    scope = Scope.of(request, slug)
    added = {check.name: check for check in scope.experiment.current_run.overrides}
    names = list(dict.fromkeys([*scope.results.marks.names_in(scope.rows), *added]))
    examples = own_checks.by_name(scope.results, scope.rows, names[:MAX_CHECKS])
    runs = history.runs(scope.experiment)
    context = {
        "checks": [_listed(scope, n, added.get(n), examples.get(n)) for n in names[:MAX_CHECKS]],
        "more_checks": len(names[MAX_CHECKS:]),
        "running": list(map(job_report, running)),
        "has_worker": not running or queue.live_workers().exists(),
        "stopped": latest if latest and latest.state in ("failed", "cancelled") else None,
        "runs": [
            run
            | {"scope": _in_words(run["where"]), "edits": list(map(_edit_in_words, run["edits"]))}
            for run in runs[:MAX_RUNS]
        ],
        "all_runs": runs,
        "run_ids": {run["id"] for run in runs},
        "needs_no_chains": not scope.selection,
        "is_unchanged": scope.asked(Listing)["unchanged"],
        **unscored.summary(scope),
        "unanswered": latest and latest.state == Job.State.DONE and unanswered(latest),
        "label_url": _label_url(
            scope, scope.selection.options.get("check") or judged_check(scope.results)
        ),
        "add_url": scope.url("check-editor"),
        "again_url": scope.url("check-editor", action="again"),
    }
    return scope.render(request, "checks/list.html", context)


@require_safe
def run_changes(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    experiment = scope.experiment
    ids = [history.find_run(experiment, pk).pk for pk in scope.asked(Runs).values()]
    before, after = (load(experiment, run_id=run_id) for run_id in ids)
    later = replace(scope, results=after)
    compared, found = history.changes(before, after, later.rows)
    page = scope.paged(found)
    evidence = chains.evidence(after, [change.row for change in page])
    table = changes.table(later, "Chains that differ", list(page), evidence)
    context = {
        "tab": "checks",
        "all_runs": history.runs(experiment),
        "a": ids[0],
        "b": ids[1],
        "compared": compared,
        "flips": changes.in_words(found),
        "flipped": history.transitions(found).total(),
        "table": replace(table, basis=later.basis()),
        "page": page,
    }
    return scope.render(request, "checks/changes.html", context)


@require_POST
def go_back(_request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    rescoring.go_back(history.find_run(experiments.find(slug), pk))
    return redirect("checks", slug)


@require_http_methods(["GET", "HEAD", "POST"])
def drop(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    scope = Scope.of(request, slug)
    run = history.find_run(scope.experiment, pk)
    if request.method == "POST":
        rescoring.drop(run)
        return redirect("checks", slug)
    described = next(each for each in history.runs(scope.experiment) if each["id"] == pk)
    context = {"tab": "checks", "run": described, "verdicts": run.verdicts.count()}
    return scope.render(request, "checks/drop.html", context)


@require_POST
def cancel(_request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    queue.cancel(get_object_or_404(rescoring.jobs_of(experiments.find(slug)), pk=pk))
    return redirect("checks", slug)


def _listed(
    scope: Scope, name: str, added: Override | None, own: OwnCheck | None
) -> dict[str, Any]:
    rules = [_rule(version) for version in added.versions()] if added else []
    if own and not (added and added.rule and not added.amend and not added.where):
        source = "an example; the rule varies by chain" if own.varies else "from the files"
        rules.append(_rule(own.example) | {"source": source})
    is_scored = name in scope.results.marks.names
    return {
        "name": name,
        "rules": rules,
        "rate": value_on(scope, scope.whole, measures.check(scope.results, name))
        if is_scored
        else Cell(),
        "label_url": is_scored and _label_url(scope, name),
        "edit_url": scope.url("check-editor", edit=name),
        "off_url": own and scope.url("check-editor", action="off", name=name),
        "remove_url": added and scope.url("check-editor", action="remove", name=name),
    }


def _label_url(scope: Scope, check: str | None) -> str:
    return reverse("labelling", args=[scope.experiment.slug], query={"on": check} if check else {})


def _rule(check: Override) -> dict[str, Any]:
    source = "amended here" if check.amend else "set here"
    return {
        "text": rule_in_words(check.rule or {}),
        "is_off": check.off,
        "stage": check.stage,
        "carried": check.carried,
        "observe": check.observe,
        "source": " ".join(filter(None, [source, _in_words(check.where)])),
    }


def _edit_in_words(edit: str) -> str:
    """A check's name may be a sentence, so it is quoted."""
    done = "turned off" if edit.startswith("turned off ") else edit.partition(" ")[0]
    return f"{'added' if done == 'set' else done} the check “{edit[len(done) + 1 :]}”"


def _in_words(where: dict[str, list[str]]) -> str:
    parts = [f"{n} is {' or '.join(v or MISSING for v in levels)}" for n, levels in where.items()]
    return f"where {' and '.join(parts)}" if parts else ""


urlpatterns = [
    path("experiments/<str:slug>/checks/", check_list, name="checks"),
    *check_editor.urlpatterns,
    *unscored.urlpatterns,
    path("experiments/<str:slug>/runs/", run_changes, name="run-changes"),
    path("experiments/<str:slug>/runs/<int:pk>/restore/", go_back, name="go-back"),
    path("experiments/<str:slug>/runs/<int:pk>/drop/", drop, name="drop-run"),
    path("experiments/<str:slug>/jobs/<int:pk>/cancel/", cancel, name="rescore-cancel"),
]
