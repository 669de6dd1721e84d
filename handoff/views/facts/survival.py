"""The survival page: at which hop facts are lost, and how graded scores drift."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.output.charts.curves import MAX_CURVES, drift_curves, mean_stop, survival_curves
from handoff.queries import drift
from handoff.queries.results import is_derived
from handoff.queries.survival import Carried, Tally, model_labelled
from handoff.queries.tables import Group, group_by, warnings
from handoff.views.common.scope import Scope
from handoff.views.facts import survival_grids as grids
from handoff.views.facts import survival_lists
from scoring.survival import CAUSES, Event
from scoring.survival_words import event_name

MAX_FACTS = 40
MAX_GROUPS = 24
MAX_FACT_CHOICES = 500
ALL_CHAINS = "all chains"


@require_safe
def survival(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    return scope.render(request, "facts/page.html", summary(scope))


def summary(scope: Scope) -> dict[str, Any]:
    varying = scope.results.varying(scope.rows)
    own = [name for name in varying if not is_derived(name)]
    by = scope.parameter("by") or ("condition" if "condition" in own or not own else own[0])
    carried = Carried.of(scope.results, scope.rows)
    return {
        "by": by,
        "factors": list(dict.fromkeys([by, *varying, *(n for n, _ in scope.filter_choices())])),
        "errors_url": scope.chains_url(outcome="error"),
        "facts": _facts(scope, carried, by) if carried.facts else None,
        "drift": _drift(scope, by),
    }


def _facts(scope: Scope, carried: Carried, by: str) -> dict[str, Any]:
    asked = scope.parameter("fact")
    chosen = carried.only(asked) if asked in carried.facts else carried
    facts = {grids.fact_name(fact): fact for fact in carried.by_fact()[:MAX_FACTS]}
    held = {name: grids.held_stops(scope, fact) for name, fact in facts.items()}
    title = f"{event_name(Event.HELD, carried.is_forbidding).capitalize()} after each stage"
    grid = grids.stage_grid(scope, title, "fact", held, tinted=True)
    if len(carried.facts) > MAX_FACTS:
        grid.notes.append(f"The first {MAX_FACTS} of {len(carried.facts):,} facts.")
    if judged := sorted(model_labelled(carried)):
        grid.notes.append(f"Model-labelled: {', '.join(judged[:MAX_FACTS])}.")
    lost = event_name(Event.FIRST_LOST, carried.is_forbidding)
    return {
        "names": carried.facts[:MAX_FACT_CHOICES],
        "chosen": chosen.fact,
        "forbidding": carried.is_forbidding,
        "some_forbidding": not carried.trails.forbidding.isdisjoint(carried.facts),
        "worst": _worst_hop(scope, carried),
        "table": grid,
        "losses": grids.loss_grid(scope, f"Where each was {lost}, and why", "fact", facts),
        **_curves(scope, chosen, by),
    }


def _worst_hop(scope: Scope, carried: Carried) -> dict[str, Any] | None:
    """The page's answer: the stage that loses the most of what was supplied, and the causes."""

    def blame(tally: Tally) -> tuple[int, int]:
        lost = tally.count(Event.FIRST_LOST)
        return lost - tally.count(Event.NEVER_SUPPLIED), lost

    tally = max(carried.tallies, key=blame)
    if not tally.count(Event.FIRST_LOST):
        return None

    def counted(event: Event) -> dict[str, Any]:
        return {
            "name": event_name(event, carried.is_forbidding),
            "count": tally.count(event),
            "href": grids.list_url(scope, carried, tally.stage, event),
        }

    return {
        "stage": tally.stage,
        "is_tied": sum(blame(other) == blame(tally) for other in carried.tallies) > 1,
        "aside": event_name(Event.NEVER_SUPPLIED, carried.is_forbidding)
        if blame(tally)[0] and any(t.count(Event.NEVER_SUPPLIED) for t in carried.tallies)
        else None,
        "includes": tally.count(Event.NEVER_SUPPLIED),
        "reached": counted(Event.REACHED),
        "lost": counted(Event.FIRST_LOST),
        "causes": [counted(cause) for cause in CAUSES if tally.count(cause)],
    }


def _curves(scope: Scope, chosen: Carried, by: str) -> dict[str, Any]:
    split = chosen.by_factors([by])
    groups = [group for group, _ in split]
    parts = {_name(group, groups): part for group, part in split[:MAX_GROUPS]}
    curves = {name: grids.held_stops(scope, part) for name, part in parts.items()}
    measure = event_name(Event.HELD, chosen.is_forbidding).capitalize()
    subject = chosen.fact or "all facts"
    title = f"Survival of {subject}" + (f", by {by}" if len(groups) > 1 else "")
    shown: dict[str, Any] = {"title": title, "notes": _notes(groups, by)}
    if len(chosen.stages) > 1:
        shown["chart"] = survival_curves(title, curves, measure)
    if len(groups) > 1:
        shown["by_level"] = grids.stage_grid(
            scope, f"{measure}, by {by}: {subject}", by, curves, True
        )
        shown["losses_by_level"] = grids.loss_grid(scope, f"Why, by {by}: {subject}", by, parts)
    return shown


def _drift(scope: Scope, by: str) -> dict[str, Any] | None:
    results = scope.results
    if not (names := drift.score_names(results, scope.rows)):
        return None
    # A filter may leave no chain with the score that was chosen before it.
    score = asked if (asked := scope.parameter("score")) in names else names[0]
    groups = group_by(results, drift.rows_with(results, scope.rows, score), [by])
    curves = {}
    for group in groups[:MAX_GROUPS]:
        url = grids.within(scope, group.levels).url
        curves[_name(group, groups)] = [
            mean_stop(point, url("drift-chains", score=score, stage=point.stage))
            for point in drift.points(results, group.rows, score)
        ]
    title = f"Drift of {score}" + (f", by {by}" if len(groups) > 1 else "")
    return {
        "names": names,
        "score": score,
        "chart": drift_curves(title, curves, score),
        "table": grids.stage_grid(scope, f"Mean {score} at each stage", by, curves, tinted=False),
        "notes": _notes(groups, by),
    }


def _name(group: Group, groups: list[Group]) -> str:
    [(level, code)] = zip(group.levels.values(), group.codes.values(), strict=True)
    return ALL_CHAINS if code < 0 and len(groups) == 1 else level


def _notes(groups: list[Group], by: str) -> list[str]:
    notes = [] if by == "task" else warnings(groups)
    if len(groups) > MAX_CURVES:
        listed = f", and the table {MAX_GROUPS}" * (len(groups) > MAX_GROUPS)
        notes.append(f"Of {len(groups):,} levels, the chart has the first {MAX_CURVES}{listed}.")
    return notes


urlpatterns = [
    path("experiments/<str:slug>/survival/", survival, name="survival"),
    *survival_lists.urlpatterns,
]
