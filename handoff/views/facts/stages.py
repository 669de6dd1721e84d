"""Figures from stage to stage for each level of a factor, as curves and as a heat map."""

from typing import Any

from handoff.output.charts.along import Known, of_course
from handoff.output.charts.courses import Course
from handoff.output.charts.figure import Figure
from handoff.output.charts.spec import HEAT, STAGE, Spec
from handoff.output.table import Table
from handoff.output.tables.groups import MAX_ROWS, rows_left_out
from handoff.views.common.scope import Scope

MAX_GROUPS = 24


def by_level(
    scope: Scope, course: Course, by: str, parts: Known, levels: int, table_title: str = ""
) -> dict[str, Any]:
    """`parts` has the first of that many `levels`. One stage makes no curve.

    One level makes no table, unless that has a title of its own.
    """
    title = course.quantity + f", by {scope.results.called(by)}" * (levels > 1)
    chart = of_course(scope, Spec(STAGE, by * (levels > 1)), course, parts)
    is_curve, table = len(chart.x.labels) > 1, None
    if levels > 1 or table_title:
        heat = of_course(scope, Spec(STAGE, by, mark=HEAT), course, parts)
        if levels == 1 and parts[0][0].codes[by] < 0:
            heat.colour.labels.update(dict.fromkeys(heat.colour.labels, "all chains"))
        table = stage_table(scope, heat, table_title or title)
        table.notes = [note for note in table.notes if not is_curve or note not in chart.warnings]
    return {"title": title, "chart": chart if is_curve else None, "by_level": table}


def stage_table(scope: Scope, heat: Figure, title: str) -> Table:
    table = heat.grid(title)
    table.notes += rows_left_out(scope, len(table.rows))
    table.rows = table.rows[: scope.row_limit(MAX_ROWS)]
    return table
