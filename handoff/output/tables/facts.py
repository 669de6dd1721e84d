"""`handoff facts`, laid out for the terminal and for files."""

from typing import Any

from handoff.output import display
from handoff.output.table import Cell, Record, Table, Value, count_cell
from handoff.output.tables.commands import Column, level, of_rows, text

_COUNTS = {
    "changed": "changed",
    "lost": "lost",
    "dropped": "dropped here",
    "cut": "cut here",
    "altered": "changed here",
    "invented": "invented here",
}


def lay_out(table: dict[str, Any]) -> Table:
    rows, notes = table["rows"], list(table["warnings"])
    if table["errors"]:
        notes.append(f"Chains left out for an error: {table['errors']:,}.")
    if not any(row["n"] for row in rows):
        notes.append("No fact was found in these chains' sources.")

    def kept(row: Record) -> Value:
        return Value(row["rate"], display.SHARE, row["n"], row["kept"], row["low"], row["high"])

    def counted(name: str) -> Column:
        return _COUNTS[name], lambda row: count_cell(row[name])

    columns: list[Column] = [
        *map(level, table["by"]),
        text("stage"),
        ("chains", lambda row: count_cell(row["chains_with_facts"])),
        ("kept", kept),
        *(counted(name) for name in _COUNTS if name != "cut" or any(row[name] for row in rows)),
        ("words", lambda row: Cell(display.number(row["words"]))),
        ("overlap", lambda row: Cell(display.percent(row["overlap"]))),
    ]
    return of_rows("Facts", rows, columns, len(table["by"]) + 1, notes)
