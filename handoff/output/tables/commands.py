"""The commands' and routes' JSON as tables."""

from collections.abc import Callable, Sequence
from typing import Any

from handoff.output import display
from handoff.output.table import AnyCell, Cell, Record, Table, count_cell
from scoring.values import as_name

Column = tuple[str, Callable[[Record], AnyCell]]


def of_rows(
    title: str, rows: list[Record], columns: list[Column], labels: int, notes: Sequence[str] = ()
) -> Table:
    """A row for each of a command's JSON rows, whose own fields are those of its CSV."""
    cells = [[cell(row) for _, cell in columns] for row in rows]
    headings = [heading for heading, _ in columns]
    return Table(title, headings, cells, labels, list(notes), records=without_levels(rows))


def without_levels(rows: list[Record]) -> list[Record]:
    """Each level is also a field of its own."""
    return [{name: value for name, value in row.items() if name != "levels"} for row in rows]


def text(name: str) -> Column:
    return name, lambda row: Cell(row[name] or display.DASH)


def level(name: str) -> Column:
    return name, lambda row: Cell(as_name(row["levels"][name]) or display.DASH)


def count(name: str) -> Column:
    return name.replace("_", " "), lambda row: count_cell(row[name])


def experiment_table(listed: dict[str, Any]) -> Table:
    counts = ["chains", "scored", "passed", "errors", "unscored", "on_claims"]
    counts += ["model_labelled", "disagreements"]
    return of_rows("Experiments", listed["experiments"], [text("slug"), *map(count, counts)], 1)


def score_table(scored: dict[str, Any]) -> Table:
    rows = [
        row | {"checks": {check["name"]: check["outcome"] for check in row["checks"]}}
        for row in scored["chains"]
    ]
    labels = [n for n in ("id", "task", "model", "condition") if any(row[n] for row in rows)]
    words = {True: "pass", False: "fail", None: display.DASH}
    columns: list[Column] = [
        *map(text, (*labels, "outcome", "basis")),
        ("claimed", lambda row: Cell(words[row["claimed"]])),
        ("not passed", _not_passed),
        ("score", lambda row: Cell(display.number(row["score"]))),
    ]
    return of_rows("Scores", rows, columns, len(columns) - 1)


def _not_passed(row: Record) -> Cell:
    names = [name for name, outcome in row["checks"].items() if outcome != "pass"]
    return Cell(", ".join([*row["hard_fails"], *names]))
