"""The survival table, laid out for the terminal and for files."""

from typing import Any

from handoff.output import display
from handoff.output.layouts import Column, Row, lay_out
from handoff.output.sheets import Sheet
from handoff.queries.survival import COUNTED, key_of
from scoring.survival import Event
from scoring.survival_words import event_name
from scoring.values import as_name


def survival_sheet(table: dict[str, Any]) -> Sheet:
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
    records = [{name: value for name, value in row.items() if name != "levels"} for row in rows]
    levels = [_level(name) for name in table["by"]]
    return lay_out(records, levels + columns, len(levels) + 2, notes, rows)


def _level(name: str) -> Column:
    return name, lambda row: as_name(row["levels"][name]) or display.DASH


def _fact_columns(rows: list[Row]) -> list[Column]:
    def counted(event: Event) -> Column:
        return event_name(event), lambda row: display.count(row[key_of(event)])

    rare = [e for e in COUNTED if e not in Event.HELD | Event.FIRST_LOST]
    return [
        ("check", lambda row: row["check"]),
        ("stage", lambda row: row["stage"]),
        ("held", lambda row: display.share(row["held"], row["n"], row["rate"])),
        ("rate", lambda row: display.percent(row["rate"])),
        ("95% interval", lambda row: display.percent_range(row["low"], row["high"])),
        counted(Event.FIRST_LOST),
        *(counted(event) for event in rare if any(row[key_of(event)] for row in rows)),
    ]


def _drift_columns() -> list[Column]:
    return [
        ("score", lambda row: row["score"]),
        ("stage", lambda row: row["stage"]),
        ("n", lambda row: display.count(row["n"])),
        ("mean", lambda row: display.number(row["mean"])),
        ("95% interval", lambda row: display.number_range(row["low"], row["high"])),
    ]
