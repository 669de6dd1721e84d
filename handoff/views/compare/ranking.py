"""A factor with too many levels to draw at once: its levels in order, a page at a time."""

from typing import Any

from handoff.output.charts.build import build
from handoff.output.charts.spec import BY_VALUE, MAX_LEVELS, POINTS, Spec
from handoff.output.table import AnyCell, Table, count_cell
from handoff.output.tables.groups import (
    basis_notes,
    label_cells,
    value_on,
)
from handoff.queries.caveats import warnings
from handoff.queries.measures import fields_of
from handoff.queries.ranking import groups_of, places
from handoff.views.compare.comparing import Comparing


def ranking(scope: Comparing) -> dict[str, Any]:
    results, by, measure = scope.results, scope.by, scope.measure
    codes, ranks = places(results, scope.rows, by, measure)
    page = scope.paged(range(len(codes)), MAX_LEVELS)
    shown = list(page.object_list)
    if not (groups := groups_of(results, scope.rows, by, codes[shown])):
        return {}
    rows: list[list[AnyCell]] = [
        [*label_cells(scope, group), count_cell(rank), value_on(scope, group, measure, tinted=True)]
        for rank, group in zip(ranks[shown].tolist(), groups, strict=True)
    ]
    notes = [*basis_notes(scope, measure), *(warnings(groups, measure) if by != "task" else [])]
    if unmeasured := len(scope.levels) - len(codes):
        notes.append(f"Levels with no result, which have no rank: {unmeasured:,}.")
    if is_open := scope.whole.on(measure).unscored:
        notes.append("The unscored chains could change this order.")
    headings = [by, "Rank among the scored" if is_open else "Rank", measure.title]
    title = f"Levels of {scope.results.called(by)}, {measure.extreme} first"
    shown_levels = {by: [group.levels[by] for group in groups[:MAX_LEVELS]]}
    spec = Spec(by, score=measure.name, mark=POINTS, sort=BY_VALUE)
    table = Table(title, headings, rows, notes=notes, fields=fields_of(headings))
    return {
        "table": table.calling(results.called),
        "chart": build(scope, spec, shown_levels),
        "page": page,
    }
