"""Carried checks, as a sentence and as tables. Each count opens those checks of those chains."""

from typing import Any

from handoff.output.charts import courses
from handoff.output.charts.along import of_course
from handoff.output.charts.spec import CHECKS, HEAT, MAX_LEVELS, STAGE, Spec
from handoff.output.table import AnyCell, Cell, Table, count_cell, label, pooled
from handoff.output.tables.groups import MAX_ROWS, rows_left_out
from handoff.queries.survival import Carried, Tally
from handoff.views.common.scope import Scope
from handoff.views.facts.stages import MAX_GROUPS, by_level, stage_table
from scoring.survival import CAUSES, Event
from scoring.survival_words import event_name

_CHANGES = (Event.FIRST_LOST, *CAUSES, Event.REGAINED, Event.LOST_AGAIN)


def view(scope: Scope, chosen: Carried, by: str) -> dict[str, Any]:
    """Of one check, or of all of them together."""
    parts = chosen.by_factors([by])
    shown = parts[:MAX_GROUPS]
    held = event_name(Event.HELD, chosen.is_forbidding)
    curves = [(group, courses.held(scope, part)) for group, part in shown]
    levels = {group.label: part for group, part in shown}
    lost = event_name(Event.FIRST_LOST, chosen.is_forbidding)
    of_levels = f"by {scope.results.called(by)}: {chosen.fact or 'all facts'}"
    view = by_level(scope, courses.of_checks(scope, chosen), by, curves, len(parts))
    if table := view["by_level"]:
        table.name = f"{held.capitalize()}, {of_levels}"
    return view | {
        "lead": _lead(scope, chosen),
        "table": _losses(scope, f"Where each was {lost}, and why", "fact", _each(chosen)),
        "losses": _losses(scope, f"Why, {of_levels}", by, levels) if len(parts) > 1 else None,
    }


def overview(scope: Scope, carried: Carried) -> Table:
    """Each check at each stage."""
    heat = of_course(scope, Spec(STAGE, CHECKS, mark=HEAT), courses.of_checks(scope, carried))
    held = f"{event_name(Event.HELD, carried.is_forbidding)} after each stage"
    table = stage_table(scope, heat, f"Carried checks, {held}")
    table.name = held.capitalize()
    return table


def _each(carried: Carried) -> dict[str, Carried]:
    return {courses.check_label(c, c.fact): c for c in carried.by_fact[:MAX_LEVELS]}


def _lead(scope: Scope, carried: Carried) -> dict[str, Any]:
    """The stage that loses the most of what was supplied, and the causes."""

    def blame(tally: Tally) -> tuple[int, int]:
        lost = tally.count(Event.FIRST_LOST)
        return lost - tally.count(Event.NEVER_SUPPLIED), lost

    worst, forbidding = max(carried.tallies, key=blame), carried.is_forbidding
    return {
        "check": carried.fact,
        "forbidding": forbidding,
        "stage": worst.stage if worst.count(Event.FIRST_LOST) else None,
        "is_tied": sum(blame(other) == blame(worst) for other in carried.tallies) > 1,
        "aside": event_name(Event.NEVER_SUPPLIED, forbidding)
        if blame(worst)[0] and any(t.count(Event.NEVER_SUPPLIED) for t in carried.tallies)
        else None,
        "reached": _count(scope, worst, Event.REACHED),
        "lost": _count(scope, worst, Event.FIRST_LOST),
        "causes": [
            (event_name(cause, forbidding), _count(scope, worst, cause))
            for cause in CAUSES
            if worst.count(cause)
        ],
    }


def _losses(scope: Scope, title: str, heading: str, parts: dict[str, Carried]) -> Table | None:
    """A row for each stage at which something went or came back. None if nothing did."""
    changed = [
        (name, tally)
        for name, part in parts.items()
        for tally in part.tallies
        if tally.count(Event.FIRST_LOST | Event.REGAINED | Event.LOST_AGAIN)
    ]
    if not changed:
        return None
    shown = changed[: scope.row_limit(MAX_ROWS)]
    columns = [Event.REACHED, *(e for e in _CHANGES if any(t.count(e) for _, t in shown))]
    forbidding = all(part.is_forbidding for part in parts.values())
    rows: list[list[AnyCell]] = [
        [label(name), label(tally.stage), *(_count(scope, tally, event) for event in columns)]
        for name, tally in shown
    ]
    headings = [heading, "stage", *(event_name(event, forbidding) for event in columns)]
    basis = pooled(map(courses.carried_basis, parts.values()))
    return Table(title, headings, rows, 2, rows_left_out(scope, len(changed)), basis)


def _count(scope: Scope, tally: Tally, event: Event) -> Cell:
    href = courses.carried_url(scope, tally.carried, tally.stage, event)
    return count_cell(tally.count(event), href, "warn" * (event == Event.FIRST_LOST))
