"""A table written out for the terminal, a spreadsheet or a document. Users' text stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from handoff.errors import BadQuery
from handoff.output import display, latex
from handoff.output.table import Table, Value
from handoff.output.terminal import printable
from scoring.values import to_json

_MARKDOWN = re.compile(r"([\\`*_\[\]<>|&~$])")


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
    "booktabs": FileType("booktabs", "tex", "application/x-latex"),
    "html": FileType("HTML", "html", "text/html"),
    "txt": FileType("Caption", "txt", "text/plain"),
    "pdf": FileType("PDF", "pdf", "application/pdf"),
    "svg": FileType("SVG", "svg", "image/svg+xml"),
    "png": FileType("PNG", "png", "image/png"),
}


def known_format(form: str, choices: Sequence[str]) -> str:
    if form not in choices:
        raise BadQuery(f"The format here is one of {', '.join(choices)}, not “{form}”.")
    return form


def to_terminal(table: Table) -> str:
    """A column's notes stand in one of their own beside it, so that its figures line up."""
    headings, align = [], []
    for index, (heading, is_noted) in enumerate(zip(table.headings, _noted(table), strict=True)):
        headings += [heading, ""][: 1 + is_noted]
        align += ["left" if index < table.labels else "right", "left"][: 1 + is_noted]
    return _tabulated(table, headings, _apart(table), align, "simple", printable)


def to_markdown(table: Table) -> str:
    rows = [[f"{c.text} ({c.note})" if c.note else c.text for c in row] for row in table.even_rows]
    align = ["left" if index < table.labels else "right" for index in range(len(table.headings))]
    return _tabulated(table, table.headings, rows, align, "pipe", _markdown_text)


def to_latex(table: Table, booktabs: bool = False) -> str:
    """A `tabular`, with the notes as a paragraph after it."""
    columns, headings = "", []
    for index, (heading, is_noted) in enumerate(zip(table.headings, _noted(table), strict=True)):
        columns += ("l" if index < table.labels else "r") + "@{\\enspace}l" * is_noted
        words = latex.text(heading)
        headings.append(f"\\multicolumn{{2}}{{c}}{{{words}}}" if is_noted else words)
    rows = _apart(table, latex.text, lambda note: note and f"{{\\footnotesize {latex.text(note)}}}")
    notes = "\n".join(map(latex.text, _notes(table)))
    after = notes and f"\n\\smallskip\n{{\\noindent\\footnotesize {notes}\\par}}\n"
    return "".join(latex.tabular(columns, headings, rows, booktabs)) + after


def to_json_rows(table: Table) -> str:
    return to_json({"rows": table.as_records(), "notes": _notes(table)}) + "\n"


def to_csv(table: Table) -> str:
    """Nested objects become columns such as `checks.budget.rate`."""
    rows = [dict(_flattened(record)) for record in table.as_records()]
    names = list(dict.fromkeys(name for row in rows for name in row)) or table.headings
    return "".join(csv_lines([names, *([row.get(name) for name in names] for row in rows)]))


def csv_lines(rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    line = io.StringIO()
    writer = csv.writer(line)
    for row in rows:
        writer.writerow(map(_spreadsheet_cell, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


WRITERS: dict[str, Callable[[Table], str]] = {
    "csv": to_csv,
    "json": to_json_rows,
    "md": to_markdown,
    "latex": to_latex,
    "booktabs": partial(to_latex, booktabs=True),
}
TABLE_FORMATS = tuple(WRITERS)
ROW_FORMATS = (*TABLE_FORMATS, "jsonl")


def written(table: Table, form: str | None) -> str:
    """With the tables below it, as a command gives it. No format means the terminal's."""
    tables = [table] if form == "csv" else [table, *table.below]
    return "\n".join(map(WRITERS[form] if form else to_terminal, tables))


def stream(columns: list[str], rows: Iterable[Sequence[Any]], form: str) -> Iterator[str]:
    """Any number of rows in one of ROW_FORMATS, a line at a time."""
    cells = (["" if value is None else str(value) for value in row] for row in rows)
    records = (to_json(dict(zip(columns, row, strict=True))) for row in rows)
    if form == "csv":
        yield from csv_lines(chain([columns], rows))
    elif form == "md":
        for row in chain([columns, ["---"] * len(columns)], cells):
            yield f"| {' | '.join(map(_markdown_text, row))} |\n"
    elif form in ("latex", "booktabs"):
        spelt = (list(map(latex.text, row)) for row in chain([columns], cells))
        yield from latex.tabular("l" * len(columns), next(spelt), spelt, form == "booktabs")
    elif form == "jsonl":
        yield from (f"{record}\n" for record in records)
    else:
        yield '{"rows":['
        yield from ((",\n" if index else "\n") + record for index, record in enumerate(records))
        yield "\n]}\n"


def _notes(table: Table) -> list[str]:
    """With the key to the figures, which a page has in its legend."""
    values = [cell for row in table.rows for cell in row if isinstance(cell, Value)]
    key = [
        (display.INTERVALS, any(value.low is not None for value in values)),
        (display.BOUNDED, any(v.is_open and v.unit is display.SHARE for v in values)),
        (display.WEIGHTED, any(" weighted" in value.note for value in values)),
    ]
    return [*table.notes, *table.basis_notes(), *(note for note, applies in key if applies)]


def _noted(table: Table) -> list[bool]:
    return [any(row[index].note for row in table.rows) for index in range(len(table.headings))]


def _apart(
    table: Table, text: Callable[[str], str] = str, note: Callable[[str], str] = str
) -> list[list[str]]:
    noted = _noted(table)
    return [
        [
            part
            for cell, is_noted in zip(row, noted, strict=True)
            for part in [text(cell.text), note(cell.note)][: 1 + is_noted]
        ]
        for row in table.even_rows
    ]


def _markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\1", printable(text))


def _tabulated(
    table: Table,
    headings: list[str],
    rows: list[list[str]],
    align: list[str],
    style: str,
    escape: Callable[[str], str],
) -> str:
    from tabulate import tabulate

    lines = tabulate(
        [list(map(escape, row)) for row in rows],
        list(map(escape, headings)),
        tablefmt=style,
        disable_numparse=True,
        colalign=align if rows else None,
    )
    return "\n\n".join([lines, *map(escape, _notes(table))]) + "\n"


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
