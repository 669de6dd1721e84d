"""The survival page's tables. Every figure links to the facts or the hops that it counts."""

from collections.abc import Sequence
from dataclasses import replace

from handoff.output.charts.curves import Stop, held_stop, stages_of
from handoff.output.table import Cell, Table, count_cell
from handoff.output.tables.groups import MAX_ROWS, rows_left_out
from handoff.queries.survival import Carried, Tally, key_of
from handoff.views.common.scope import Scope
from scoring.survival import CAUSES, Event
from scoring.survival_words import event_name

_STAGES_ACROSS = 8
_CHANGES = (Event.FIRST_LOST, *CAUSES, Event.REGAINED, Event.LOST_AGAIN)


def within(scope: Scope, levels: dict[str, str]) -> Scope:
    return replace(scope, selection=scope.selection.narrowed(levels))


def list_url(scope: Scope, carried: Carried, stage: str, event: Event = Event.REACHED) -> str:
    return within(scope, carried.levels).url(
        "survival-chains", fact=carried.fact, stage=stage, show=key_of(event)
    )


def held_stops(scope: Scope, carried: Carried) -> list[Stop]:
    return [held_stop(t, list_url(scope, carried, t.stage)) for t in carried.tallies]


def fact_name(fact: Carried) -> str:
    return f"{fact.fact} (kept out)" if fact.is_forbidding else fact.fact


def stage_grid(
    scope: Scope, title: str, heading: str, curves: dict[str, list[Stop]], tinted: bool
) -> Table:
    """A cell for each curve at each stage. Many stages run down the page instead of across."""

    def cell(stop: Stop) -> Cell:
        heat = stop.estimate.mean if tinted else None
        e = stop.estimate
        values = {"": e.mean, **(stop.counts or {"n": e.n}), "low": e.low, "high": e.high}
        return Cell(stop.figure, stop.note, stop.href, heat=heat, values=values)

    cells = {(name, stop.stage): cell(stop) for name, stops in curves.items() for stop in stops}
    down, across, corner = list(curves), stages_of(curves), f"{heading} ↓  stage →"
    if len(across) > max(_STAGES_ACROSS, len(down)):
        down, across, corner = across, down, f"stage ↓  {heading} →"
        cells = {(stage, name): each for (name, stage), each in cells.items()}
    rows = [
        [Cell(left, kind="label"), *(cells.get((left, top), Cell()) for top in across)]
        for left in down[: scope.row_limit(MAX_ROWS)]
    ]
    return Table(title, [corner, *across], rows, notes=rows_left_out(scope, len(down)))


def loss_grid(scope: Scope, title: str, heading: str, parts: dict[str, Carried]) -> Table | None:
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
    rows = [
        [Cell(name, kind="label"), Cell(tally.stage, kind="label"), *_counts(scope, tally, columns)]
        for name, tally in shown
    ]
    headings = [heading, "stage", *(event_name(event, forbidding) for event in columns)]
    return Table(title, headings, rows, 2, rows_left_out(scope, len(changed)))


def _counts(scope: Scope, tally: Tally, events: Sequence[Event]) -> list[Cell]:
    def cell(event: Event) -> Cell:
        href = list_url(scope, tally.carried, tally.stage, event)
        return count_cell(tally.count(event), href, "warn" * (event == Event.FIRST_LOST))

    return [cell(event) for event in events]
