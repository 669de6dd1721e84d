"""The fate table, and the list of the chains behind a figure of the Compare tab."""

from typing import Any

import numpy as np

from handoff.output.table import Cell, Table, count_cell
from handoff.output.tables.groups import basis_notes
from handoff.queries import chains
from handoff.queries.caveats import mixed_routes
from handoff.queries.comparisons import ALL_PAIRS, short, usual_baseline
from handoff.queries.fate import Fate, fates, field_names
from handoff.queries.ranking import ranked
from handoff.views.compare.comparing import Comparing
from handoff.views.compare.tasks import failed_checks
from scoring.values import many

MAX_FACTOR_COLUMNS = 5
_COLUMNS = {"pass": "Passed", "fail": "Failed", "error": "Errors", "unscored": "Unscored"}


def table(scope: Comparing) -> dict[str, Any]:
    names = [name for name in field_names(scope.results, scope.rows) if name != scope.by]
    field = scope.given["field"] or next(iter(names), None)
    outcome = scope.whole.rate.measure
    leaders = ranked(scope.results, scope.rows, scope.by, outcome)
    if not leaders or len(scope.levels) < 2:
        return {}
    baseline = usual_baseline(scope.results, scope.rows, scope.by, outcome)
    if scope.given["baseline"] not in ("", ALL_PAIRS):
        baseline = scope.level("baseline")
    baseline = baseline or leaders[0].levels[scope.by]
    found = fates(scope.results, scope.rows, scope.by, baseline, field)
    return {
        "baseline": baseline,
        "field": field,
        "fields": list(dict.fromkeys([*names, *filter(None, [field])])),
        "table": _grid(scope, found, baseline, field),
    }


def chain_list(scope: Comparing) -> dict[str, Any]:
    """The filter's chains, of every experiment on view, or those of one count of the fate table."""
    results, rows, title = scope.results, scope.rows, "Chains"
    if scope.given["level"]:
        baseline, level = scope.level("baseline"), scope.level("level")
        field, value, outcome = (scope.given[name] for name in ("field", "value", "ending"))
        found = fates(results, rows, scope.by, baseline, field)
        groups = [f.by_value[value] for f in found if f.level == level and value in f.by_value]
        rows = groups[0].rows if groups else rows[:0]
        rows = rows[results.levels("outcome").among([outcome], rows)]
        title = f"{short(level)}: {outcome}" + (f", with {field} {value}" if field else "")
        title += f", where {short(baseline)} passes"
    page = scope.paged(rows)
    factors = results.design(results.everything)
    factors = factors[:MAX_FACTOR_COLUMNS]
    cells, measure = [], scope.measure
    for row in page.object_list:
        chain = chains.summary(results, row)
        name = chain["task"] or chain["id"] or f"chain {chain['number']}"
        levels = [results.levels(n).name(int(results.levels(n).codes[row])) for n in factors]
        value = float(measure.values[row])
        figure = (
            Cell(measure.unit.write(value), values={"": value}) if np.isfinite(value) else Cell()
        )
        cells.append(
            [
                Cell(name, href=chain["page"], kind="label"),
                *(Cell(level, kind="label") for level in levels),
                Cell(chain["outcome"], short(failed_checks(chain)), chain["page"]),
                *([] if measure.is_outcome else [figure]),
            ]
        )
    headings = ["task", *factors, "outcome", *filter(None, [measure.score])]
    notes = basis_notes(scope, measure)
    listed = Table(title, headings, cells, 1 + len(factors), notes, scope.basis(rows=rows))
    return {"table": listed.calling(scope.results.called), "page": page}


def _grid(scope: Comparing, found: list[Fate], baseline: str, field: str | None) -> Table | None:
    outcomes = scope.results.levels("outcome")
    groups = [(fate, value, group) for fate in found for value, group in fate.by_value.items()]
    if not groups:
        return None
    counted = np.concatenate([group.rows for _, _, group in groups])
    shown = [o for o in _COLUMNS if o in ("pass", "fail") or outcomes.among([o], counted).any()]
    rows = []
    for fate, value, group in groups:
        tasks = many(fate.tasks, "task")
        row = [
            Cell(scope.labels[fate.level], tasks, kind="label"),
            *([Cell(value, kind="label")] if field else []),
        ]
        for outcome in shown:
            count = int(outcomes.among([outcome], group.rows).sum())
            cell = {"level": fate.level, "value": value, "ending": outcome}
            href = scope.part_url("chains", baseline=baseline, field=field, **cell)
            row.append(count_cell(count, href, "linked"))
        rows.append(row)
    labels = [scope.by, *filter(None, [field])]
    notes = basis_notes(scope) + mixed_routes(scope.results, counted, scope.by, field)
    if unrun := [short(scope.labels[fate.level]) for fate in found if not fate.by_value]:
        notes.append(f"Not run on any task that the baseline passes: {', '.join(unrun)}.")
    title = f"Among the tasks that pass under {short(scope.labels[baseline])}"
    headings = [*labels, *(_COLUMNS[o] for o in shown)]
    table = Table(title, headings, rows, len(labels), notes, scope.basis())
    return table.calling(scope.results.called)
