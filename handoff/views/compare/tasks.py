"""Tasks as rows: every task under every level, and those that flipped between two levels."""

from typing import Any

import numpy as np

from handoff.output import display
from handoff.output.table import Cell, Table
from handoff.output.tables.groups import basis_notes
from handoff.queries import tasks
from handoff.queries.comparisons import compare_pairs, short
from handoff.queries.tables import Group, group_by
from handoff.views.compare.comparing import Comparing
from scoring.statistics.units import Codes


def task_grid(scope: Comparing) -> dict[str, Any]:
    scope.require_few_levels()
    found = tasks.difficulty(scope.results, scope.rows, scope.score)
    page = scope.paged(found.tasks)
    rows = []
    for task, by_level in _tasks(scope, np.asarray(page.object_list)):
        name, note = task.levels["task"], ""
        if not scope.score and not np.nansum(scope.results.passed[task.rows]):
            checks = ", ".join(tasks.checks_never_passed(scope.results, task.rows)[:3])
            note = f"never passes {checks}".strip()
        cells = [_result(scope, by_level.get(level)) for level in scope.levels]
        rows.append([Cell(name, note, scope.part_url("task", task=name), "label"), *cells])
    title = f"Task × {scope.by}, {'lowest' if scope.score else 'hardest'} first"
    notes, basis = basis_notes(scope, scope.score), scope.basis(scope.score)
    table = Table(title, ["task", *scope.levels], rows, 1, notes, basis)
    return {"table": table, "page": page, "difficulty": found}


def flips(scope: Comparing) -> dict[str, Any]:
    a, b, side = scope.level("a"), scope.level("b"), scope.parameter("side")
    (finding,) = compare_pairs(scope.results, scope.rows, scope.by, [(a, b)], scope.score)
    better = {"a": finding.comparison.a_better, "b": finding.comparison.b_better}
    page = scope.paged(better[side] if side in better else np.concatenate([*better.values()]))
    a_better = set(better["a"].tolist())
    rows = []
    for task, by_level in _tasks(scope, np.asarray(page.object_list)):
        name = task.levels["task"]
        href = scope.part_url("task", task=name, a=a, b=b)
        winner = a if task.codes["task"] in a_better else b
        cells = [_result(scope, by_level[level]) for level in (a, b)]
        rows.append([Cell(name, href=href, kind="label"), Cell(winner, kind="label"), *cells])
    headings = ["task", "Higher under" if scope.score else "Better under", a, b]
    title = f"Tasks that differ between {short(a)} and {short(b)}"
    notes = finding.caveats + basis_notes(scope, scope.score)
    sides = [("", "All", len(a_better) + better["b"].size)]
    sides += [("a", f"{headings[1]} {a}", len(a_better))]
    sides += [("b", f"{headings[1]} {b}", better["b"].size)]
    return {
        "table": Table(title, headings, rows, 2, notes, scope.basis(scope.score)),
        "page": page,
        "sides": [
            (text, count, scope.part_url("flips", a=a, b=b, side=each), each == side)
            for each, text, count in sides
        ],
    }


def failed_checks(summary: dict[str, Any]) -> str:
    failed = (name for name, outcome in summary["checks"].items() if outcome == "fail")
    return ", ".join(name for name in failed if name not in summary["observed"])


def _tasks(scope: Comparing, codes: Codes) -> list[tuple[Group, dict[str, Group]]]:
    """These tasks in this order, each with its chains at each level."""
    results = scope.results
    rows = scope.rows[np.isin(results.tasks[scope.rows], codes)]
    whole = {group.codes["task"]: group for group in group_by(results, rows, ["task"])}
    by_level: dict[int, dict[str, Group]] = {code: {} for code in whole}
    for group in group_by(results, rows, ["task", scope.by]):
        by_level[group.codes["task"]][group.levels[scope.by]] = group
    return [(whole[code], by_level[code]) for code in codes.tolist()]


def _result(scope: Comparing, group: Group | None) -> Cell:
    """One task at one level. A lone chain opens as its transcript."""
    if group is None:
        return Cell("not run", kind="quiet")
    href = scope.transcript_url(group.rows[0]) if group.chains == 1 else scope.chains_url(group)
    values = scope.results.measure(scope.score)[group.rows]
    values = values[np.isfinite(values)]
    if not values.size:
        return Cell("error" if group.errors == group.chains else "unscored", "", href, "quiet")
    mean = float(values.mean())
    note = f"{group.chains - values.size:,} left out" if values.size < group.chains else ""
    counts = {"n": values.size} | ({"left out": group.chains - values.size} if note else {})
    if scope.score:
        note = note or f"n={values.size:,}"
        return Cell(display.number(mean), note, href, values={"": mean, **counts})
    if values.size == 1:
        return Cell("✓ pass" if mean else "✗ fail", note, href, heat=mean)
    passed = int(values.sum())
    return Cell(
        f"{passed:,}/{values.size:,}", note, href, heat=mean, values={"count": passed, **counts}
    )
