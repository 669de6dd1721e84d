"""The Compare tab's pictures: rates, the heat map, quality against usage, and reliability."""

from typing import Any

from handoff.output.charts import rates, tradeoffs
from handoff.output.charts.reliability import reliability_curves
from handoff.output.table import Table
from handoff.output.tables.groups import (
    MAX_MATRIX_LEVELS,
    MAX_ROWS,
    basis_notes,
    label_cells,
    point,
    reliability_cell,
    reliability_value,
    rows_left_out,
)
from handoff.queries.tables import group_by, warnings
from handoff.views.compare.comparing import Comparing

MAX_DOTS = 120
MAX_K_COLUMNS = 10


def charts(scope: Comparing) -> dict[str, Any]:
    results, by, measure, series = scope.results, scope.by, scope.measure, scope.series
    if series and len(results.levels(series).present(scope.rows)) > MAX_MATRIX_LEVELS:
        series = None
    groups = group_by(results, scope.rows, [series, by] if series else [by])
    points = [point(scope, group, measure) for group in groups if measure.is_in(group.rows)]
    if not points:
        return {}
    if not series:
        wide = [rates.rate_bars(f"{measure.title} by {by}", points, measure)]
    else:
        wide = [rates.heat_map(f"{measure.title}: {series} × {by}", points, scope.labels, measure)]
        if len(points) <= MAX_DOTS and len(scope.levels) <= rates.MAX_SERIES:
            title = f"{measure.title} by {by}, for each {series}"
            wide.insert(0, rates.grouped_rates(title, points, scope.labels, measure))
    return {
        "wide": wide,
        "tradeoffs": tradeoffs.against_usage(points, scope.labels, measure),
        "notes": [*basis_notes(scope, measure), *warnings(groups, measure)],
    }


def reliability(scope: Comparing) -> dict[str, Any]:
    """pass^k and pass@k for each level, and for each model where there are several."""
    by = list(dict.fromkeys([*(["model"] if "model" in scope.varying else []), scope.by]))
    groups = [group for group in group_by(scope.results, scope.rows, by) if group.most_tries]
    most = max((group.most_tries for group in groups), default=0)
    if most < 2:
        return {}
    ks = sorted({*range(1, min(most, MAX_K_COLUMNS) + 1), most})

    def grid(title: str, heading: str, figure: str) -> Table:
        rows = [
            [*label_cells(scope, group), *(reliability_cell(scope, group, k, figure) for k in ks)]
            for group in groups[: scope.row_limit(MAX_ROWS)]
        ]
        notes = rows_left_out(scope, len(groups))
        return Table(title, [*by, *(f"{heading}{k}" for k in ks)], rows, len(by), notes)

    curves = [
        (
            group.label,
            [reliability_value(scope, group, k + 1) for k in range(group.most_tries)],
        )
        for group in groups[: rates.MAX_SERIES + 1]
    ]
    return {
        "tables": [
            grid("pass^k: all of k tries pass", "pass^", "pass_all"),
            grid("pass@k: at least one of k tries passes", "pass@", "pass_any"),
        ],
        "chart": reliability_curves(curves) if len(curves) <= rates.MAX_SERIES else None,
        "notes": [*basis_notes(scope), *warnings(groups)],
    }
