"""A table written out for the terminal, a spreadsheet or a document. Users' text stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from tabulate import tabulate

from scoring.values import to_json

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MARKDOWN = re.compile(r"([\\`*_\[\]<>|&~$])")


@dataclass
class Sheet:
    """`records` are the exact values, for CSV. `cells` are what people read, under `headings`.

    The first `labels` columns are text; the rest are figures.
    """

    records: list[dict[str, Any]]
    headings: list[str]
    cells: list[list[str]]
    labels: int = 1
    notes: list[str] = field(default_factory=list)


def printable(text: str) -> str:
    """One line that cannot move a terminal's cursor."""
    return _CONTROL.sub(" ", text)


def to_terminal(sheet: Sheet) -> str:
    return _tabulated(sheet, "simple", printable)


def to_markdown(sheet: Sheet) -> str:
    return _tabulated(sheet, "pipe", lambda text: _MARKDOWN.sub(r"\\\1", printable(text)))


def to_csv(sheet: Sheet) -> str:
    """Nested objects become columns such as `checks.budget.rate`."""
    rows = [dict(_flattened(record)) for record in sheet.records]
    names = list(dict.fromkeys(name for row in rows for name in row))
    return "".join(csv_lines([names, *([row.get(name) for name in names] for row in rows)]))


def csv_lines(rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(map(_spreadsheet_cell, row))
        yield line.getvalue()


WRITERS: dict[str, Callable[[Sheet], str]] = {"csv": to_csv, "md": to_markdown}


def _tabulated(sheet: Sheet, style: str, escape: Callable[[str], str]) -> str:
    table = tabulate(
        [[escape(cell) for cell in row] for row in sheet.cells],
        [escape(heading) for heading in sheet.headings],
        tablefmt=style,
        disable_numparse=True,
        colalign=["left" if i < sheet.labels else "right" for i in range(len(sheet.headings))]
        if sheet.cells
        else None,
    )
    return "\n\n".join([table, *map(escape, sheet.notes)]) + "\n"


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, to_json(value) if isinstance(value, list) else value


def _spreadsheet_cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
