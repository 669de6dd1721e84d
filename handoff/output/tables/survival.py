"""The survival table, laid out for the terminal and for files."""

from typing import Any

from handoff.output import display
from handoff.output.table import Record, Table, Value, count_cell
from handoff.output.tables.commands import Column, level, of_rows, text
from handoff.queries.survival import COUNTED, key_of
from scoring.survival import Event
from scoring.survival_words import event_name


def lay_out(table: dict[str, Any]) -> Table:
    """The carried facts or, where there are none, the drift of the scores."""
    rows = table["rows"] or table["drift"]
    notes = [f"Chains left out for an error: {table['errors']:,}."] if table["errors"] else []
    if not rows:
        notes.append('No chain has a check marked "carried": true, or scores at several stages.')
    if table["rows"] and table["drift"]:
        notes.append("Scores at each stage are under `drift`, with --format json.")
    for flag, note in (
        ("absent", "These `absent` checks are held while their text stays out"),
        ("model_labelled", "Model-labelled"),
    ):
        if names := dict.fromkeys(row["check"] for row in table["rows"] if row[flag]):
            notes.append(f"{note}: {', '.join(names)}.")
    columns = _drift_columns() if rows is table["drift"] and rows else _fact_columns(rows)
    levels = list(map(level, table["by"]))
    return of_rows("Survival", rows, levels + columns, len(levels) + 2, notes)


def _fact_columns(rows: list[Record]) -> list[Column]:
    def held(row: Record) -> Value:
        return Value(row["rate"], display.SHARE, row["n"], row["held"], row["low"], row["high"])

    def counted(event: Event) -> Column:
        return event_name(event), lambda row: count_cell(row[key_of(event)])

    rare = [e for e in COUNTED if e not in Event.HELD | Event.FIRST_LOST]
    return [
        *map(text, ("check", "stage")),
        ("held", held),
        counted(Event.FIRST_LOST),
        *(counted(event) for event in rare if any(row[key_of(event)] for row in rows)),
    ]


def _drift_columns() -> list[Column]:
    def mean(row: Record) -> Value:
        return Value(row["mean"], display.NUMBER, row["n"], low=row["low"], high=row["high"])

    return [text("score"), text("stage"), ("mean", mean)]
