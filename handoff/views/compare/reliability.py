"""pass^k and pass@k for each level, and for each model where there are several."""

from typing import Any

from handoff.output.charts.build import build
from handoff.output.charts.spec import TRIES, Spec
from handoff.output.table import Table
from handoff.output.tables.groups import (
    MAX_ROWS,
    basis_notes,
    label_cells,
    reliability_cell,
    rows_left_out,
)
from handoff.queries.caveats import warnings
from handoff.queries.groups import group_by
from handoff.views.compare.comparing import Comparing

MAX_K_COLUMNS = 10


def reliability(scope: Comparing) -> dict[str, Any]:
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
        headings = [*by, *(f"{heading}{k}" for k in ks)]
        return Table(title, headings, rows, len(by), notes).calling(scope.results.called)

    return {
        "title": f"Reliability by {' and '.join(map(scope.results.called, by))}",
        "tables": [
            grid("pass^k: all of k tries pass", "pass^", "pass_all"),
            grid("pass@k: at least one of k tries passes", "pass@", "pass_any"),
        ],
        "chart": build(scope, Spec(TRIES, scope.by, panel="model" * (len(by) > 1))),
        "notes": [*basis_notes(scope), *warnings(groups)],
    }
