"""`handoff facts` and `handoff survival`, laid out for the terminal and for files."""

from typing import Any

from handoff.output import display
from handoff.output.table import Cell, Record, Table, Value, count_cell
from handoff.output.tables.commands import Column, level, of_rows, text
from handoff.queries.survival import COUNTED, key_of
from scoring.survival import Event
from scoring.survival_words import event_name

_COUNTS = {
    "changed": "changed",
    "lost": "lost",
    "dropped": "dropped here",
    "cut": "cut here",
    "altered": "changed here",
    "invented": "invented here",
}


def of_facts(table: dict[str, Any]) -> Table:
    rows, notes = table["rows"], [*table["warnings"], *_broken(table)]
    if not any(row["n"] for row in rows):
        notes.append("No fact was found in these chains' sources.")

    def counted(name: str) -> Column:
        return _COUNTS[name], lambda row: count_cell(row[name])

    columns: list[Column] = [
        *map(level, table["by"]),
        text("stage"),
        ("chains", lambda row: count_cell(row["chains_with_facts"])),
        _share("kept"),
        *(counted(name) for name in _COUNTS if name != "cut" or any(row[name] for row in rows)),
        ("words", lambda row: Cell(display.number(row["words"]))),
        ("overlap", lambda row: Cell(display.percent(row["overlap"]))),
    ]
    return of_rows("Facts", rows, columns, len(table["by"]) + 1, notes)


def of_survival(table: dict[str, Any]) -> Table:
    """The carried facts or, where there are none, the drift of the scores."""
    rows = table["rows"] or table["drift"]
    notes = _broken(table)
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


def _broken(table: dict[str, Any]) -> list[str]:
    return [f"Chains left out for an error: {table['errors']:,}."] if table["errors"] else []


def _share(name: str) -> Column:
    return name, lambda r: Value(r["rate"], display.SHARE, r["n"], r[name], r["low"], r["high"])


def _fact_columns(rows: list[Record]) -> list[Column]:
    def counted(event: Event) -> Column:
        return event_name(event), lambda row: count_cell(row[key_of(event)])

    rare = [e for e in COUNTED if e not in Event.HELD | Event.FIRST_LOST]
    return [
        *map(text, ("check", "stage")),
        _share("held"),
        counted(Event.FIRST_LOST),
        *(counted(event) for event in rare if any(row[key_of(event)] for row in rows)),
    ]


def _drift_columns() -> list[Column]:
    def mean(row: Record) -> Value:
        return Value(row["mean"], display.NUMBER, row["n"], low=row["low"], high=row["high"])

    return [text("score"), text("stage"), ("mean", mean)]
