"""Tasks as rows: every task under every level, and those that flipped between two levels."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from django.core.paginator import Paginator

from handoff.output.charts.build import build
from handoff.output.charts.figure import Point
from handoff.output.charts.spec import HEAT, MAX_LEVELS, WORST, Spec
from handoff.output.table import Cell, Table, label
from handoff.output.tables.groups import basis_notes
from handoff.queries import tasks
from handoff.queries.caveats import mixed_routes
from handoff.queries.comparisons import compare_pairs, short
from handoff.queries.ranking import groups_of, places
from handoff.views.compare.comparing import Comparing

RANKED_COLUMNS = 10


def task_grid(scope: Comparing) -> dict[str, Any]:
    """Of many levels, a page of the ranking is on show."""
    results, measure, levels, columns = scope.results, scope.measure, scope.levels, None
    if scope.has_many_levels:
        ranked = places(results, scope.rows, scope.by, measure)[0].tolist()
        columns = Paginator(ranked, RANKED_COLUMNS).get_page(scope.given["levels"])
        levels = list(map(results.levels(scope.by).name, columns))
    found = tasks.difficulty(results, scope.rows, measure)
    page = scope.paged(found.tasks, MAX_LEVELS)
    shown = groups_of(results, scope.rows, "task", np.asarray(page.object_list))
    names = []
    for task in shown:
        name, note = task.levels["task"], ""
        if measure.is_verdict and not task.on(measure).passed + task.on(measure).unscored:
            checks = tasks.checks_never_passed(results, task.rows) if measure.is_outcome else []
            note = f"never passes {', '.join(checks[:3])}".strip()
        names.append([Cell(name, note, scope.part_url("task", task=name), "label")])
    first = (
        "hardest" if measure.is_verdict else "lowest task" if measure.sign > 0 else "highest task"
    )
    table = _grid(
        scope, f"Task × {scope.results.called(scope.by)}, {first} first", ["task"], names, levels
    )
    if columns:
        places_shown = f"{columns.start_index():,} to {columns.end_index():,}"
        count = columns.paginator.count
        table.notes.append(f"Only the levels in places {places_shown} of {count:,} are here.")
    return {"table": table, "page": page, "columns": columns, "difficulty": found}


def flips(scope: Comparing) -> dict[str, Any]:
    a, b, side = scope.level("a"), scope.level("b"), scope.given["side"]
    (finding,) = compare_pairs(scope.results, scope.rows, scope.by, [(a, b)], scope.measure)
    of_a, of_b = scope.labels[a], scope.labels[b]
    better = {"a": finding.comparison.a_better, "b": finding.comparison.b_better}
    codes = better[side] if side in better else np.concatenate([*better.values()])
    page, a_better = scope.paged(codes, MAX_LEVELS), set(better["a"].tolist())
    names = [
        [
            label(name, scope.part_url("task", task=name, a=a, b=b)),
            label(of_a if code in a_better else of_b),
        ]
        for code in page.object_list
        for name in [scope.results.levels("task").name(int(code))]
    ]
    headings = ["task", "Better under" if scope.measure.better else "Higher under"]
    title = f"Tasks that differ between {short(of_a)} and {short(of_b)}"
    table = _grid(scope, title, headings, names, [a, b])
    table.notes[:0] = finding.caveats
    sides = [("", "All", len(a_better) + better["b"].size)]
    sides += [("a", f"{headings[1]} {of_a}", len(a_better))]
    sides += [("b", f"{headings[1]} {of_b}", better["b"].size)]
    return {
        "table": table,
        "page": page,
        "sides": [
            (text, count, scope.part_url("flips", a=a, b=b, side=each), each == side)
            for each, text, count in sides
        ],
    }


def failed_checks(summary: dict[str, Any]) -> str:
    failed = (name for name, outcome in summary["checks"].items() if outcome == "fail")
    return ", ".join(name for name in failed if name not in summary["observed"])


def _grid(
    scope: Comparing, title: str, headings: list[str], names: list[list[Cell]], levels: list[str]
) -> Table:
    """The heat map of some tasks at some levels. Each row starts with `names`, its task first."""
    spec = Spec(scope.by, "task", score=scope.measure.name, mark=HEAT, sort=WORST)
    figure = build(scope, spec, {"task": [task.text for task, *_ in names], scope.by: levels})
    grid = figure.grid(title, partial(_result, scope))
    return replace(
        grid,
        headings=[*headings, *grid.headings[1:]],
        rows=[[*own, *row[1:]] for own, row in zip(names, grid.rows, strict=True)],
        labels=len(headings),
        notes=basis_notes(scope, scope.measure) + mixed_routes(scope.results, scope.rows, scope.by),
        basis=scope.basis(scope.measure),
    )


def _result(scope: Comparing, point: Point | None) -> Cell:
    """One task at one level, without an interval. A lone chain opens as its transcript."""
    if not (group := point and point.group):
        return Cell("not run", kind="quiet")
    href = scope.transcript_url(group.rows[0]) if group.chains == 1 else scope.chains_url(group)
    values = scope.measure.values[group.rows]
    values = values[np.isfinite(values)]
    if not values.size:
        lacking = "unscored" if group.on(scope.measure).unscored else "no result"
        return Cell("error" if group.errors == group.chains else lacking, "", href, "quiet")
    mean = float(values.mean())
    note = f"{group.chains - values.size:,} left out" if values.size < group.chains else ""
    counts = {"n": values.size} | ({"left out": group.chains - values.size} if note else {})
    if not scope.measure.is_verdict:
        note = note or f"n={values.size:,}"
        return Cell(scope.measure.unit.write(mean), note, href, values={"": mean, **counts})
    passed = int(values.sum())
    cell = Cell(f"{passed:,}/{values.size:,}", note, href, values={"count": passed, **counts})
    if unscored := group.on(scope.measure).unscored:
        return replace(cell, note=f"{unscored:,} unscored")
    if values.size == 1:
        return Cell("✓ pass" if mean else "✗ fail", note, href, heat=mean)
    return replace(cell, heat=mean)
