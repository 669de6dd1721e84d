"""Changed verdicts as tables: between two scoring runs, or in the preview of a rescore."""

from handoff.output.table import Cell, Table
from handoff.queries import history
from handoff.queries.history import ABSENT, Change
from handoff.views.common.scope import Scope
from handoff.views.experiment.chains import chain_cells, own_factors

MAX_CHECKS = 4


def in_words(found: list[Change]) -> list[tuple[int, str]]:
    counts = history.transitions(found).most_common()
    return [(count, f"{before} → {after}") for (before, after), count in counts]


def table(
    scope: Scope, title: str, found: list[Change], evidence: dict[int, dict[str, str]]
) -> Table:
    factors = own_factors(scope.results)
    rows = []
    for change in found:
        details = evidence.get(change.row, {})
        lines = [_line(name, *flip, details.get(name)) for name, flip in change.checks.items()]
        is_flipped = change.before != change.after
        outcome = f"{change.before} → {change.after}" if is_flipped else f"still {change.after}"
        rows.append(
            [
                *chain_cells(scope, change.row, factors),
                Cell(outcome, kind="text warn" if is_flipped else "text quiet"),
                lines_cell(lines),
            ]
        )
    headings = ["Chain", *factors, "Outcome", "Checks that differ"]
    return Table(title, headings, rows, len(headings), main="Outcome").calling(scope.results.called)


def lines_cell(lines: list[str]) -> Cell:
    more = [f"and {len(lines) - MAX_CHECKS} more"] * (len(lines) > MAX_CHECKS)
    return Cell("\n".join(lines[:MAX_CHECKS] + more), kind="text note")


def _line(name: str, before: str, after: str, detail: str | None) -> str:
    if after == ABSENT:
        return f"{name}: no longer checked"
    flip = after if before == ABSENT else f"{before} → {after}"
    return f"{name}: {flip}" + (f" ({detail})" if detail else "")
