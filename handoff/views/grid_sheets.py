"""A page's grid as a sheet. For CSV and JSON, each figure in a cell gets a column, as a number."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from handoff.figures import DASH
from handoff.sheets import Sheet
from handoff.views.grids import Cell, Grid

_N = r"[-+−]?\d[\d,]*(?:\.\d+)?(?:e[-+−]?\d+)?"
# What `handoff.figures` writes: the pattern, the columns of its numbers, and their power of ten.
_FIGURES = [
    (re.compile(pattern), columns, power)
    for pattern, columns, power in (
        (f"({_N})", [""], 0),
        (f"({_N})%", [""], -2),
        (f"({_N}) ms", ["ms"], 0),
        (f"({_N}) s", ["ms"], 3),
        (f"({_N})(?:/| of )({_N})", ["count", "n"], 0),
        (f"n=({_N})", ["n"], 0),
        (f"({_N})–({_N})%", ["low", "high"], -2),
        (f"({_N}) to ({_N})", ["low", "high"], 0),
        (f"({_N}) a chain", ["mean"], 0),
    )
]


def sheet_of(grid: Grid) -> Sheet:
    names = _distinct(grid.headings)
    rows = [
        [dict(_parts(cell, index < grid.labels)) for index, cell in enumerate(row)]
        for row in grid.rows
    ]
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


def _parts(cell: Cell, is_label: bool) -> Iterator[tuple[str, Any]]:
    is_text = is_label or cell.kind.startswith(("label", "text"))
    found = {} if is_text else _numbers(cell.text)
    if not found and cell.text not in (DASH, ""):
        found = {"": cell.text}
    words = []
    for piece in filter(None, cell.note.split(" · ")):
        numbers = {} if is_text else _numbers(piece)
        if numbers and not numbers.keys() & found.keys():
            found |= numbers
        else:
            words.append(piece)
    yield from found.items()
    if words:
        yield "note", " · ".join(words)


def _numbers(text: str) -> dict[str, Any]:
    for pattern, columns, power in _FIGURES:
        if match := pattern.fullmatch(text):
            return {
                c: _number(part, power) for c, part in zip(columns, match.groups(), strict=True)
            }
    return {}


def _number(text: str, power: int) -> int | float:
    value = Decimal(text.replace(",", "").replace("−", "-")).scaleb(power)
    return int(value) if value == value.to_integral() and abs(value) < 2**53 else float(value)
