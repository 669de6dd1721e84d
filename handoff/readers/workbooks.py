"""Each sheet of an Excel workbook as a CSV file, so that one set of rules reads every table."""

import csv
import re
from collections.abc import Iterator
from datetime import date, time, timedelta
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from handoff.readers.results import Problem, Unreadable
from handoff.readers.sources import Source, check_archive, check_expansion, open_file
from scoring.values import storable

# A sheet is held in memory as a full grid, however few of its cells are filled.
MAX_CELLS = 20_000_000
MAX_XML_BYTES = 512 * 2**20
_TITLE_ROWS = 30
_CELL = re.compile(
    rb"<(?:\w+:)?c(?:\s[^<>]*?\br=[\"']([A-Z]{1,9})(\d{1,9})\b)?(?:\W[^<>]*)?(?<!/)>"
)
_ROW = re.compile(rb"<(?:\w+:)?row\b")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si\b")
_SHARED_CELL = re.compile(rb"t=[\"']s[\"'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})")
_NO_STORED_VALUE = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")

Grid = list[list[str]]
# The first and the last cell of a merged range, each as its row and column.
Range = tuple[tuple[int, int], tuple[int, int]]


def is_workbook(archive: ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def sheets_of(book: Source, archive: ZipFile, folder: Path) -> Iterator[Source | Problem]:
    """`book.xlsx/Sheet name.csv` for each sheet on view. The files are written into `folder`."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    check_archive(archive, book.size)
    yield from _survey(book, archive)
    try:
        with book.open() as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
    except CalamineError as error:
        raise Unreadable(f"the workbook is damaged ({error})") from None
    written = 0
    for index, about in enumerate(workbook.sheets_metadata):
        path = f"{book.path}/{storable(about.name).replace('/', '_')}.csv"
        if about.visible != SheetVisibleEnum.Visible:
            yield Problem(path, "", "a hidden sheet; unhide it to have it read", "ignored")
            continue
        try:
            sheet = workbook.get_sheet_by_index(index)
            if not sheet.height:
                yield Problem(path, "", "an empty sheet", "ignored")
                continue
            grid = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            _spread_merged(grid, sheet.merged_cell_ranges or [])
        except CalamineError as error:
            yield Problem(path, "", f"the sheet is damaged ({error})")
            continue
        written += sum(sum(map(len, cells)) for cells in grid)
        check_expansion(written, book.size)
        file = folder / str(index)
        # The byte order mark keeps a mapping's `encoding` from applying.
        with file.open("w", encoding="utf-8-sig", newline="") as text:
            left = sheet.start[1] if sheet.start else 0
            csv.writer(text, quoting=csv.QUOTE_ALL).writerows(cells[left:] for cells in grid)
        yield Source(path, file.stat().st_size, partial(open_file, file))


def _survey(book: Source, archive: ZipFile) -> Iterator[Problem]:
    """What must be known before the sheets are loaded, and what loading them does not tell."""
    parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
    if sum(part.file_size for part in parts) > MAX_XML_BYTES:
        limit = f"{MAX_XML_BYTES // 2**20} MiB"
        raise Unreadable(f"the workbook expands past the limit of {limit}; save it as CSV")
    shared = b"".join(archive.read(p) for p in parts if "sharedstrings" in p.filename.lower())
    lengths = list(map(len, _SHARED_TEXT.split(shared)[1:]))
    uncomputed = broken = copied = 0
    for part in parts:
        xml = archive.read(part)
        if b"sheetData" not in xml:
            continue
        rows, columns = _extent(xml)
        if rows * columns > MAX_CELLS:
            raise Unreadable(
                f"a sheet spans {rows:,} rows and {columns:,} columns, over the limit of "
                f"{MAX_CELLS:,} cells; delete any stray cell far from the table, or save it as CSV"
            )
        # Cells share their texts, and loading makes a copy for each.
        used = map(int, _SHARED_CELL.findall(xml))
        copied += sum(lengths[index] for index in used if index < len(lengths))
        check_expansion(copied, book.size)
        broken += xml.count(b' t="e"')
        uncomputed += sum(
            b't="str"' not in xml[xml.rfind(b"<c ", 0, found.start()) : found.start()]
            for found in _NO_STORED_VALUE.finditer(xml)
        )
    if uncomputed:
        advice = "open the workbook in a spreadsheet program and save it"
        message = f"formulas with no stored value, read as blank: {uncomputed:,}; {advice}"
        yield Problem(book.path, "", message, "note")
    if broken:
        message = f"cells with an error such as #DIV/0!, read as blank: {broken:,}"
        yield Problem(book.path, "", message, "note")


def _extent(xml: bytes) -> tuple[int, int]:
    """At most how many rows and columns the filled cells reach."""
    places = _CELL.findall(xml)
    rows = max((int(row) for _, row in places if row), default=0)
    columns = max(map(_column_number, {letters for letters, _ in places}), default=0)
    if (b"", b"") in places:  # a cell that names no place follows the one before it
        by_row = _ROW.split(xml)
        rows += len(by_row)
        columns += max(len(re.findall(rb"<(?:\w+:)?c\b", row)) for row in by_row)
    return rows, columns


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, date | time):
        return cell.isoformat()
    number = cell.total_seconds() if isinstance(cell, timedelta) else cell
    # A spreadsheet shows 15 digits: 0.1 + 0.2 is 0.3 there.
    return str(int(number)) if number % 1 == 0 and abs(number) < 1e18 else f"{number:.15g}"


def _spread_merged(grid: Grid, ranges: list[Range]) -> None:
    """A merged range's value stands in each of its cells, unless it is a title."""
    height, width = len(grid), len(grid[0])
    ranges = [
        ((top, left), (min(bottom, height - 1), min(right, width - 1)))
        for (top, left), (bottom, right) in ranges
        if top < height and left < width
    ]
    if sum((end[0] - top + 1) * (end[1] - left + 1) for (top, left), end in ranges) > MAX_CELLS:
        raise Unreadable(f"merged ranges cover more than the limit of {MAX_CELLS:,} cells")
    filled = [sum(map(bool, row)) for row in grid] if ranges else []
    for (top, left), (bottom, right) in ranges:
        if filled[top] > 1 or left == right:
            for row in grid[top : bottom + 1]:
                row[left : right + 1] = [grid[top][left]] * (right - left + 1)
    first = next((index for index, count in enumerate(filled[:_TITLE_ROWS]) if count > 1), None)
    spans = [(start, end) for start, end in ranges if start[0] == first]
    if first is not None and spans and first + 1 < height:
        _join_headings(grid[first], grid[first + 1], spans)
    # As a short row, a heading between the rows is reported and not taken for one of them.
    for (top, left), (_, right) in ranges:
        if filled[top] == 1 and left < right and any(grid[top][left : left + 1]):
            del grid[top][left + 1 :]


def _join_headings(upper: list[str], lower: list[str], spans: list[Range]) -> None:
    """A header of two rows becomes one: `plain` across `output` and `score` names both."""
    names = [name for name in lower if name]
    is_tall = any(bottom > top for (top, _), (bottom, _) in spans)
    is_wide = any(len(set(lower[left : right + 1])) > 1 for (_, left), (_, right) in spans)
    if not is_wide or not all(any(map(str.isalpha, name)) for name in names):
        return
    # Where the lower row names every column by itself, the upper one is only a title.
    has_gap = any(above and not below for above, below in zip(upper, lower, strict=True))
    if is_tall or has_gap or len(set(names)) < len(names):
        lower[:] = [
            " ".join(dict.fromkeys(pair)).strip() for pair in zip(upper, lower, strict=True)
        ]
    upper[:] = [""] * len(upper)
