"""Figures from stage to stage for each level of a factor, as curves and as a table."""

from typing import Any

from handoff.output.charts.build import of_course
from handoff.output.charts.courses import Course, Curve
from handoff.output.charts.spec import STAGE, Spec
from handoff.output.table import AnyCell, Cell, Table, label
from handoff.output.tables.groups import MAX_ROWS, rows_left_out
from handoff.queries.caveats import warnings
from handoff.queries.groups import Group
from handoff.queries.trails import in_running_order
from handoff.views.common.scope import Scope

MAX_GROUPS = 24
ALL_CHAINS = "all chains"
_STAGES_ACROSS = 8


def by_level(
    scope: Scope, course: Course, by: str, parts: list[tuple[Group, Curve]], levels: int
) -> dict[str, Any]:
    """`parts` has the first of that many `levels`. One stage makes no curve."""
    curves = {name_of(group, levels): curve for group, curve in parts}
    title = course.quantity + f", by {by}" * (levels > 1)
    chart = None
    if len(_stages_of(curves)) > 1:
        chart = of_course(scope, Spec(STAGE, by * (levels > 1)), course, parts)
    notes = [] if by == "task" else warnings([group for group, _ in parts])
    notes = [note for note in notes if not chart or note not in chart.warnings]
    if levels > len(parts):
        notes.append(f"Of {levels:,} levels, the table has the first {len(parts)}.")
    return {
        "title": title,
        "notes": notes,
        "chart": chart,
        "by_level": stage_table(scope, title, by, curves) if levels > 1 else None,
    }


def _stages_of(curves: dict[str, Curve]) -> list[str]:
    return in_running_order(list(curve) for curve in curves.values())


def name_of(group: Group, levels: int) -> str:
    [(level, code)] = zip(group.labels.values(), group.codes.values(), strict=True)
    return ALL_CHAINS if code < 0 and levels == 1 else level


def stage_table(scope: Scope, title: str, heading: str, curves: dict[str, Curve]) -> Table:
    """A cell for each curve at each stage. Many stages run down the page instead of across."""
    cells = {(name, at): value for name, curve in curves.items() for at, value in curve.items()}
    down, across, corner = list(curves), _stages_of(curves), f"{heading} ↓  stage →"
    if len(across) > max(_STAGES_ACROSS, len(down)):
        down, across, corner = across, down, f"stage ↓  {heading} →"
        cells = {(stage, name): each for (name, stage), each in cells.items()}
    rows: list[list[AnyCell]] = [
        [label(left), *(cells.get((left, top), Cell()) for top in across)]
        for left in down[: scope.row_limit(MAX_ROWS)]
    ]
    return Table(title, [corner, *across], rows, notes=rows_left_out(scope, len(down)))
