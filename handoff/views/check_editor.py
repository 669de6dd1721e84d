"""Adding, changing or dropping a check: a form, a preview of what would flip, then the rescore.

The form is a query, so a preview has an address. Posting to that address starts the rescore.
"""

from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_http_methods

from handoff import judge
from handoff.checks import Revision, read_checks, rule_in_words, versions_of
from handoff.errors import BadQuery
from handoff.jobs import rescoring
from handoff.queries import chains, flips, history
from handoff.queries.selection import Selection
from handoff.store.chains import load_json
from handoff.views import changes, check_form
from handoff.views.scope import Scope
from scoring.rules.table import all_rules

_TITLES = {"again": "Rescore as it stands", "off": "Turn off", "remove": "Undo the changes to"}
MAX_REASONS = 3


@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    whole = Scope.of(request, slug)
    # A check can depend on a chain's factors, but not on how it was last scored.
    where = {name: levels for name, levels in whole.selection.where.items() if name != "outcome"}
    scope = replace(whole, selection=Selection(where))
    action, values = scope.parameter("action"), _values(scope)
    if request.method == "POST":
        rescoring.start(scope.experiment, _revision(scope, action, values))
        return redirect("checks", slug)
    context: dict[str, Any] = {"tab": "checks", "values": values}
    if action in _TITLES:
        context["title"] = f"{_TITLES[action]} {values['name']}"
    else:
        context |= _form(scope, values)
    try:
        if action:
            context |= _preview(scope, _revision(scope, action, values))
    except BadQuery as error:
        context["problem"] = str(error)
    return scope.render(request, "checks/editor.html", context)


def _values(scope: Scope) -> dict[str, str]:
    """What was typed or, on opening a check, what it now is."""
    values = {name: scope.parameter(name) for name in scope.query}
    if name := values.get("edit"):
        added = [c for c in scope.experiment.current_run.checks if c["name"] == name]
        own = chains.own_checks(scope.results, scope.rows, [name]).get(name, [{}])
        check = versions_of(added[0])[0] if added and added[0].get("rule") else own[0]
        if check is own[0] and any(other.get("rule") != check.get("rule") for other in own):
            # Each chain has its own value, which a change of some other option must keep.
            kind = (check.get("rule") or {}).get("type")
            carried = all(other.get("carried") for other in own)
            check = {"rule": {"type": kind}, "amend": True, "carried": carried}
        values = check_form.to_form(check | {"name": name})
    kind = values.get("type", "")
    return {"name": ""} | values | {"type": kind if kind in all_rules() else "contains"}


def _revision(scope: Scope, action: str, values: dict[str, str]) -> Revision:
    where = history.scope_of(scope.selection, scope.results)
    if action in ("again", "remove"):
        return Revision([], where, [values["name"]] if action == "remove" else [])
    off = {"name": values["name"], "off": True}
    revision = Revision(
        read_checks([off if action == "off" else check_form.from_form(values)]), where
    )
    for fault in revision.faults():
        raise BadQuery(fault)
    return revision


def _form(scope: Scope, values: dict[str, str]) -> dict[str, Any]:
    results, name = scope.results, values["name"]
    sample = scope.experiment.chains.filter(pk__in=results.pks[scope.rows[:1]].tolist())
    chain: dict[str, Any] = next(iter(load_json(sample).values()), {"calls": []})
    own = chains.own_checks(results, scope.rows, [name]).get(name)
    return {
        "title": f"Change {name}" if name in results.marks.names else "Add a check",
        "rules": list(all_rules()),
        "summary": all_rules()[values["type"]].summary,
        "fields": check_form.fields(values),
        "stages": list(dict.fromkeys(call["stage"] for call in chain["calls"])),
        "paths": check_form.paths_in(chain),
        "own_rule": own and rule_in_words(own[0].get("rule") or {}),
        "lacks_judge": values["type"] == "judge" and not judge.is_configured(),
    }


def _preview(scope: Scope, revision: Revision) -> dict[str, Any]:
    checks = revision.applied_to(rescoring.newest_run(scope.experiment).checks)
    found = flips.preview(scope.results, scope.rows, checks)
    page = scope.paged(found.changes)
    return {
        "preview": found,
        "decided": found.tried - found.waiting,
        "flips": changes.in_words(found.changes),
        "flipped": history.transitions(found.changes).total(),
        "unscored": found.unscored.most_common(MAX_REASONS),
        "grid": changes.grid(scope, "What would change", list(page), found.evidence),
        "page": page,
    }


urlpatterns = [path("experiments/<str:slug>/checks/edit/", edit, name="check-editor")]
