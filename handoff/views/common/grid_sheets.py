"""A page's grid as a sheet. For CSV and JSON, each figure in a cell gets a column, as a number."""

from collections.abc import Mapping
from typing import Any

from handoff.output.display import DASH
from handoff.output.sheets import Sheet
from handoff.views.common.grids import Cell, Grid


def sheet_of(grid: Grid) -> Sheet:
    names = _distinct(grid.headings)
    rows = [[_parts(cell) for cell in row] for row in grid.rows]
    columns = [
        (index, part, f"{name} ({part})" if part else name)
        for index, name in enumerate(names)
        for part in dict.fromkeys(part for row in rows for part in row[index]) or [""]
    ]
    records = [{name: row[index].get(part) for index, part, name in columns} for row in rows]
    cells = [[f"{c.text} ({c.note})" if c.note else c.text for c in row] for row in grid.rows]
    return Sheet(records, grid.headings, cells, grid.labels, grid.notes)


def _distinct(headings: list[str]) -> list[str]:
    """A level or a check may be named like another column."""
    names: dict[str, None] = {}
    for heading in headings:
        name = heading
        while name in names:
            name += "'"
        names[name] = None
    return list(names)


def _parts(cell: Cell) -> Mapping[str, Any]:
    """A cell without values is text. A whole number is written without its ".0"."""
    words = {"": "" if cell.text == DASH else cell.text, "note": cell.note}
    parts = cell.values or {part: text for part, text in words.items() if text}
    return {
        part: int(value)
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**53
        else value
        for part, value in parts.items()
    }
