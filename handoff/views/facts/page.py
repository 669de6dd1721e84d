"""The Facts tab: what each hop kept, changed, lost and invented, and how graded scores drift."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.jobs.on_demand import with_facts
from handoff.output.charts import courses
from handoff.output.table import Table
from handoff.queries import drift
from handoff.queries.facts.stored import Stored, instructions, so_far, whole
from handoff.queries.facts.tallies import Found
from handoff.queries.groups import group_by
from handoff.queries.results import is_derived
from handoff.queries.survival import Carried
from handoff.views.common.forms import Text, cleaned
from handoff.views.common.scope import Scope
from handoff.views.facts import carried, carried_list, drift_list, found, found_list, progress
from handoff.views.facts.stages import MAX_GROUPS, by_level

MAX_CHECK_CHOICES = 500
# As `fact`, unless a check has this name.
ALL_CHECKS = "*"


class TabForm(forms.Form):
    by = Text()
    fact = Text()
    score = Text()


@require_safe
def tab(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    stored, standing = progress.begun(scope)
    context = summary(scope, stored) | {"tab": "facts", "progress": standing}
    context["instructions"] = instructions(scope.results)
    return scope.render(request, "facts/page.html", context)


def for_report(scope: Scope) -> dict[str, Any]:
    """It is never partial. What is missing is followed first, unless that is a long wait."""
    if (missing := int(so_far(scope.results).missing.sum())) > progress.LARGE_CHAINS:
        return summary(scope, None) | {"unfollowed": missing}
    return summary(scope, with_facts(lambda: whole(scope.results)))


def summary(scope: Scope, stored: Stored | None) -> dict[str, Any]:
    """One of `found` and `carried` leads: the second if it is asked for, or is all there is."""
    varying = scope.results.offered(scope.rows)
    own = [name for name in varying if not is_derived(name)]
    given = cleaned(TabForm, scope.query)
    by = given["by"] or ("condition" if "condition" in own or not own else own[0])
    checks, asked = Carried.of(scope.results, scope.rows), given["fact"]
    facts = Found.of(scope.results, stored, scope.rows) if stored else None
    has_found = bool(facts and facts.end.count("followed"))
    shown: dict[str, Any] = {
        "found": None,
        "carried": None,
        "by": by,
        "factors": list(dict.fromkeys([by, *varying, *(n for n, _ in scope.filter_choices())])),
        "errors_url": scope.chains_url(outcome="error"),
        "has_found": has_found,
        "check_names": checks.facts[:MAX_CHECK_CHOICES],
        "some_forbidding": not checks.trails.forbidding.isdisjoint(checks.facts),
        "checks": carried.overview(scope, checks) if checks.facts else None,
        "drift": _drift(scope, by, given["score"]),
    }
    if checks.facts and (asked in (ALL_CHECKS, *checks.facts) or not has_found):
        chosen = checks.only(asked) if asked in checks.facts else checks
        return shown | {"carried": carried.view(scope, chosen, by)}
    if checks.facts and scope.is_download:
        # Their tables have addresses on this page, whichever leads it.
        shown["carried"] = carried.view(scope, checks, by)
    if facts and stored and facts.rows.size:
        shown["caveats"] = found.caveats(scope, facts)
        if has_found:
            shown["found"] = found.view(scope, facts, by)
        if has_found and stored.missing[scope.rows].any():
            shown["partial"] = f"{facts.rows.size:,} of {scope.whole.chains:,} chains"
            _mark_partial(shown["found"], shown["partial"])
    return shown


def _mark_partial(view: dict[str, Any], share: str) -> None:
    """A download is read away from its page, so each table says so itself."""
    view["title"] += " (partial)"
    for chart in filter(None, [view["chart"], view["by_level"] and view["by_level"].figure]):
        chart.quantity += ", partial"
        chart.notes.append(f"Partial: {share} have been followed.")
    for table in view.values():
        if isinstance(table, Table):
            table.notes.append(f"Partial: {share} have been followed.")


def _drift(scope: Scope, by: str, asked: str) -> dict[str, Any] | None:
    results = scope.results
    if not (names := drift.score_names(results, scope.rows)):
        return None
    # A filter may leave no chain with the score that was chosen before it.
    score = asked if asked in names else names[0]
    course = courses.of_score(scope, score)
    groups = group_by(results, course.rows, [by])
    parts = [(group, course.curve(group)) for group in groups[:MAX_GROUPS]]
    shown = by_level(scope, course, by, parts, len(groups), f"Mean {score} at each stage")
    return shown | {"names": names, "score": score, "title": f"Drift of {score}"}


urlpatterns = [
    path("experiments/<str:slug>/facts/", tab, name="facts"),
    path("experiments/<str:slug>/survival/", tab, name="survival"),
    *found_list.urlpatterns,
    *progress.urlpatterns,
    *carried_list.urlpatterns,
    *drift_list.urlpatterns,
]
