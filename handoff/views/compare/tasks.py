"""Tasks as rows: every task under every level, and those that flipped between two levels."""

from typing import Any

import numpy as np
from django.core.paginator import Paginator

from handoff.output.table import AnyCell, Cell, Table
from handoff.output.tables.groups import basis_notes
from handoff.queries import tasks
from handoff.queries.comparisons import compare_pairs, short
from handoff.queries.groups import Group, group_by
from handoff.queries.ranking import places
from handoff.views.compare.comparing import Comparing
from scoring.statistics.units import Codes

RANKED_COLUMNS = 10


def task_grid(scope: Comparing) -> dict[str, Any]:
    """Of many levels, a page of the ranking is on show."""
    results, measure, levels, columns = scope.results, scope.measure, scope.levels, None
    if scope.has_many_levels:
        ranked = places(results, scope.rows, scope.by, measure)[0].tolist()
        columns = Paginator(ranked, RANKED_COLUMNS).get_page(scope.given["levels"])
        levels = list(map(results.levels(scope.by).name, columns))
    found = tasks.difficulty(results, scope.rows, measure)
    page = scope.paged(found.tasks)
    rows: list[list[AnyCell]] = []
    for task, by_level in _tasks(scope, np.asarray(page.object_list), levels):
        name, note = task.levels["task"], ""
        if measure.is_verdict and not task.on(measure).passed:
            checks = tasks.checks_never_passed(results, task.rows) if measure.is_outcome else []
            note = f"never passes {', '.join(checks[:3])}".strip()
        cells = [_result(scope, by_level.get(level)) for level in levels]
        rows.append([Cell(name, note, scope.part_url("task", task=name), "label"), *cells])
    first = (
        "hardest" if measure.is_verdict else "lowest task" if measure.sign > 0 else "highest task"
    )
    headings = ["task", *(scope.labels[level] for level in levels)]
    notes, basis = basis_notes(scope, measure), scope.basis(measure)
    if columns:
        shown = f"{columns.start_index():,} to {columns.end_index():,}"
        notes.append(f"Only the levels in places {shown} of {columns.paginator.count:,} are here.")
    table = Table(f"Task × {scope.by}, {first} first", headings, rows, 1, notes, basis)
    return {"table": table, "page": page, "columns": columns, "difficulty": found}


def flips(scope: Comparing) -> dict[str, Any]:
    a, b, side = scope.level("a"), scope.level("b"), scope.given["side"]
    (finding,) = compare_pairs(scope.results, scope.rows, scope.by, [(a, b)], scope.measure)
    of_a, of_b = scope.labels[a], scope.labels[b]
    better = {"a": finding.comparison.a_better, "b": finding.comparison.b_better}
    page = scope.paged(better[side] if side in better else np.concatenate([*better.values()]))
    a_better = set(better["a"].tolist())
    rows = []
    for task, by_level in _tasks(scope, np.asarray(page.object_list), [a, b]):
        name = task.levels["task"]
        href = scope.part_url("task", task=name, a=a, b=b)
        winner = of_a if task.codes["task"] in a_better else of_b
        cells = [_result(scope, by_level[level]) for level in (a, b)]
        rows.append([Cell(name, href=href, kind="label"), Cell(winner, kind="label"), *cells])
    headings = ["task", "Better under" if scope.measure.better else "Higher under", of_a, of_b]
    title = f"Tasks that differ between {short(of_a)} and {short(of_b)}"
    notes = finding.caveats + basis_notes(scope, scope.measure)
    sides = [("", "All", len(a_better) + better["b"].size)]
    sides += [("a", f"{headings[1]} {of_a}", len(a_better))]
    sides += [("b", f"{headings[1]} {of_b}", better["b"].size)]
    return {
        "table": Table(title, headings, rows, 2, notes, scope.basis(scope.measure)),
        "page": page,
        "sides": [
            (text, count, scope.part_url("flips", a=a, b=b, side=each), each == side)
            for each, text, count in sides
        ],
    }


def failed_checks(summary: dict[str, Any]) -> str:
    failed = (name for name, outcome in summary["checks"].items() if outcome == "fail")
    return ", ".join(name for name in failed if name not in summary["observed"])


def _tasks(
    scope: Comparing, codes: Codes, levels: list[str]
) -> list[tuple[Group, dict[str, Group]]]:
    """These tasks in this order, each with its chains at each of these levels."""
    results = scope.results
    rows = scope.rows[np.isin(results.tasks[scope.rows], codes)]
    whole = {group.codes["task"]: group for group in group_by(results, rows, ["task"])}
    by_level: dict[int, dict[str, Group]] = {code: {} for code in whole}
    rows = rows[results.levels(scope.by).among(levels, rows)]
    for group in group_by(results, rows, ["task", scope.by]):
        by_level[group.codes["task"]][group.levels[scope.by]] = group
    return [(whole[code], by_level[code]) for code in codes.tolist()]


def _result(scope: Comparing, group: Group | None) -> Cell:
    """One task at one level. A lone chain opens as its transcript."""
    if group is None:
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
    if values.size == 1:
        return Cell("✓ pass" if mean else "✗ fail", note, href, heat=mean)
    passed = int(values.sum())
    return Cell(
        f"{passed:,}/{values.size:,}", note, href, heat=mean, values={"count": passed, **counts}
    )
