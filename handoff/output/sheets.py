"""A table written out for the terminal, a spreadsheet or a document. Users' text stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from tabulate import tabulate

from handoff.errors import BadQuery
from handoff.output.terminal import printable
from scoring.values import to_json

_MARKDOWN = re.compile(r"([\\`*_\[\]<>|&~$])")
_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as part of the line break before them.
        "[": "{[}",
        "*": "{*}",
        # The signs that the product's own figures use, which pdfLaTeX lacks as characters.
        "–": "--",
        "−": "$-$",
        "×": r"$\times$",
        "·": r"$\cdot$",
        "→": r"$\rightarrow$",
        "↓": r"$\downarrow$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "✓": r"$\surd$",
        "✗": r"$\times$",
    }
)


class FileType(NamedTuple):
    title: str
    suffix: str
    media_type: str


FILE_TYPES = {
    "csv": FileType("CSV", "csv", "text/csv"),
    "json": FileType("JSON", "json", "application/json"),
    "jsonl": FileType("JSON Lines", "jsonl", "application/x-ndjson"),
    "md": FileType("Markdown", "md", "text/markdown"),
    "latex": FileType("LaTeX", "tex", "application/x-latex"),
    "html": FileType("HTML", "html", "text/html"),
}
TABLE_FORMATS = ("csv", "json", "md", "latex")
ROW_FORMATS = (*TABLE_FORMATS, "jsonl")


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


def known_format(form: str, choices: Sequence[str]) -> str:
    if form not in choices:
        raise BadQuery(f"The format here is one of {', '.join(choices)}, not “{form}”.")
    return form


def to_terminal(sheet: Sheet) -> str:
    return _tabulated(sheet, "simple", printable)


def to_markdown(sheet: Sheet) -> str:
    return _tabulated(sheet, "pipe", _markdown_text)


def to_latex(sheet: Sheet) -> str:
    """A `tabular` that needs no package, with the notes as paragraphs after it."""
    table = "".join(_latex_lines(sheet.headings, sheet.cells, sheet.labels))
    return table + "".join(f"\n{_latex_text(note)}\n" for note in sheet.notes)


def to_json_rows(sheet: Sheet) -> str:
    return to_json({"rows": sheet.records, "notes": sheet.notes}) + "\n"


def to_csv(sheet: Sheet) -> str:
    """Nested objects become columns such as `checks.budget.rate`."""
    rows = [dict(_flattened(record)) for record in sheet.records]
    names = list(dict.fromkeys(name for row in rows for name in row)) or sheet.headings
    return "".join(csv_lines([names, *([row.get(name) for name in names] for row in rows)]))


def csv_lines(rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    line = io.StringIO()
    writer = csv.writer(line)
    for row in rows:
        writer.writerow(map(_spreadsheet_cell, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


WRITERS: dict[str, Callable[[Sheet], str]] = {
    "csv": to_csv,
    "json": to_json_rows,
    "md": to_markdown,
    "latex": to_latex,
}


def stream(columns: list[str], rows: Iterable[Sequence[Any]], form: str) -> Iterator[str]:
    """Any number of rows in one of ROW_FORMATS, a line at a time."""
    cells = (["" if value is None else str(value) for value in row] for row in rows)
    records = (to_json(dict(zip(columns, row, strict=True))) for row in rows)
    if form == "csv":
        yield from csv_lines(chain([columns], rows))
    elif form == "md":
        for row in chain([columns, ["---"] * len(columns)], cells):
            yield f"| {' | '.join(map(_markdown_text, row))} |\n"
    elif form == "latex":
        yield from _latex_lines(columns, cells, len(columns))
    elif form == "jsonl":
        yield from (f"{record}\n" for record in records)
    else:
        yield '{"rows":['
        yield from ((",\n" if index else "\n") + record for index, record in enumerate(records))
        yield "\n]}\n"


def _markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\1", printable(text))


def _latex_text(text: str) -> str:
    # Hyphens in a row would be set as one dash.
    return re.sub("-(?=-)", "-\0", printable(text)).translate(_LATEX).replace("\0", "{}")


def _latex_lines(headings: list[str], cells: Iterable[list[str]], labels: int) -> Iterator[str]:
    def line(row: list[str]) -> str:
        return " & ".join(map(_latex_text, row)) + " \\\\\n"

    columns = "l" * labels + "r" * (len(headings) - labels)
    yield f"\\begin{{tabular}}{{{columns}}}\n\\hline\n{line(headings)}\\hline\n"
    yield from map(line, cells)
    yield "\\hline\n\\end{tabular}\n"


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
