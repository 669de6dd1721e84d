"""CSV and TSV as spreadsheets and people save them, streamed as one object a row."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, count, islice

from handoff.readers.documents import MAX_DOCUMENT_BYTES, Document, require_unicode
from handoff.readers.results import Entry, Problem, Unreadable

MAX_COLUMNS = 10_000
_DELIMITERS = ",;\t|"
_HEAD_ROWS = 200
_HEAD_CHARACTERS = 2**20
_TITLE_ROWS = 30
_CONTINENTAL = re.compile(r"[-+−]?(\d+|[1-9]\d{0,2}([. \xa0\u202f]\d{3})+)(,\d+)?([eE][-+]?\d+)?")
_SURELY_DECIMAL_COMMA = re.compile(r"[-+−]?(0,\d+|\d{4,},\d+|[\d. \xa0\u202f]+,(\d\d?|\d{4,}))")
_UNIT = re.compile(r"[-–—:]+|[(\[][^\d\"]{1,12}[)\]]|m?s|sec|seconds|tokens|%|\$|USD")
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|average|mean):?", re.IGNORECASE)
_FIGURE = re.compile(r"[-+−\d.,%$ ]+")
_TO_POINT = str.maketrans(",", ".", ". \xa0\u202f")

csv.field_size_limit(MAX_DOCUMENT_BYTES)

# The line that a row starts on, and its cells or the reason why it has none.
Row = tuple[int, list[str] | str]


def table_rows(document: Document, names: Collection[str] = ()) -> Iterator[Entry | Problem]:
    """Cells are text, and a blank one is null.

    `names` are the columns wanted: they mark the header row, whatever its case and spacing.
    """
    lines = document.all_lines()
    start = list(_first_lines(lines))
    delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(start, candidate))
    unit = "row" if document.source.is_sheet else "line"
    rows = _split(chain(start, lines), delimiter, by_row=document.source.is_sheet)
    head = list(islice(rows, _HEAD_ROWS))
    if not head:
        raise Unreadable("the file is empty")
    spellings = {_plain(name): name for name in names}
    at = _header_position(head[:_TITLE_ROWS], spellings)
    line, header = head[at]
    if isinstance(header, str):
        raise Unreadable(header, f"{unit} {line}")
    columns = _column_names(header, names, spellings)
    body = head[at + 1 :]
    continental = _decimal_comma_columns(body) if delimiter != "," else set()
    file = document.source.path
    if document.source.is_sheet and len(header) == 1 and names and columns[0] not in names:
        yield Problem(file, "", "a sheet of notes, with none of the mapping's columns", "ignored")
        return
    if not document.encoding.startswith("utf"):
        name = document.encoding.replace("cp125", "Windows-125")
        advice = "if its letters look wrong, save it as UTF-8 or set the mapping's encoding"
        yield Problem(file, "", f"read as {name}; {advice}", "note")
    if at:
        message = f"read as the header; {unit}s above it are not"
        yield Problem(file, f"{unit} {line}", message, "note")
    usual = _usually_filled(body)
    last: tuple[int, list[str]] | None = None
    width = max(index for index, cell in enumerate(header) if cell.strip()) + 1
    for line, cells in chain(body, rows):
        where = f"{unit} {line}"
        if isinstance(cells, str):
            yield Problem(file, where, cells)
        elif cells == ["```"]:
            continue
        elif len(cells) < width or any(cell.strip() for cell in cells[len(columns) :]):
            cause = "is cut off, or is not a row" if len(cells) < width else "lacks quotation marks"
            yield Problem(file, where, f"{len(cells)} cells under {width} columns: it {cause}")
        elif what := _not_data(cells, usual, is_first=line == body[0][0]):
            yield Problem(file, where, f"left out as a row of {what}", "note")
            last = None
        elif [cell.lstrip("\ufeff") for cell in cells] != header:
            for index in continental:
                if index < len(cells) and _CONTINENTAL.fullmatch(cells[index].strip()):
                    cells[index] = cells[index].translate(_TO_POINT)
            values = (cell if cell.strip() else None for cell in cells)
            yield Entry(dict(zip(columns, values, strict=False)), where)
            last = line, cells
    if last and _may_be_totals(last[1]) and sum(row[0] == last[1][0] for _, row in body) <= 1:
        message = "read as data; if it is a row of totals, delete it"
        yield Problem(file, f"{unit} {last[0]}", message, "note")


def _not_data(cells: list[str], usual: set[int], is_first: bool) -> str | None:
    """Units under the header, or sums that a spreadsheet added, with gaps that data rows lack."""
    if is_first and all(_UNIT.fullmatch(cell.strip()) for cell in cells if cell.strip()):
        return "units"
    is_total = _may_be_totals(cells) and not usual <= _filled(cells)
    return "totals" if is_total else None


def _may_be_totals(cells: list[str]) -> bool:
    label, *rest = [cell.strip() for cell in cells if cell.strip()]
    return bool(_TOTAL.fullmatch(label)) and all(map(_FIGURE.fullmatch, rest))


def _filled(cells: list[str]) -> set[int]:
    return {index for index, cell in enumerate(cells) if cell.strip()}


def _usually_filled(rows: list[Row]) -> set[int]:
    data = [cells for _, cells in rows if isinstance(cells, list) and not _may_be_totals(cells)]
    counts = Counter(index for cells in data for index in _filled(cells))
    return {index for index, count in counts.items() if count > 0.6 * len(data)}


def _first_lines(lines: Iterator[str]) -> Iterator[str]:
    size = 0
    for line in islice(lines, 10 * _HEAD_ROWS):
        yield line
        size += len(line)
        if size > _HEAD_CHARACTERS:
            return


def _split(lines: Iterable[str], delimiter: str, by_row: bool = False) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    for row in count(1):
        line = row if by_row else reader.line_num + 1
        try:
            cells = next(reader)
            if require_unicode("".join(cells)).strip():
                yield line, cells
        except StopIteration:
            return
        except csv.Error as error:
            unclosed = "end of data" in str(error)
            cause = "is never closed" if unclosed else 'inside a cell is not doubled ("")'
            yield line, f"a quotation mark {cause}; lost up to line {reader.line_num}"
        except Unreadable as error:
            if error.where:
                raise
            yield line, f"{error}, or set the mapping's encoding"


def _regularity(lines: list[str], delimiter: str) -> tuple[float, int]:
    """The share of rows that split into the same number of cells, and that number."""
    rows = [cells for _, cells in islice(_split(lines, delimiter), _HEAD_ROWS)]
    widths = Counter(len(cells) for cells in rows if isinstance(cells, list) and len(cells) > 1)
    return max(((count / len(rows), width) for width, count in widths.items()), default=(0.0, 0))


def _header_position(rows: list[Row], spellings: dict[str, str]) -> int:
    """The row that has most of the wanted names; else the first that is nearly full."""
    if isinstance(rows[0][1], str) and len(rows) == 1:
        return 0
    filled = [
        [] if isinstance(cells, str) else [cell for cell in cells if cell.strip()]
        for _, cells in rows
    ]
    full = max(map(len, filled))
    first_full = next(i for i, cells in enumerate(filled) if len(cells) > full * 0.6 or not full)
    known = [len({_plain(cell) for cell in cells} & spellings.keys()) for cells in filled]
    position = known.index(max(known)) if max(known) > 1 else first_full
    # A header that cannot be read must not give way to the first row of data.
    broken = position and isinstance(rows[position - 1][1], str) and max(known) <= 1
    return position - 1 if broken else position


def _column_names(
    header: list[str], names: Collection[str], spellings: dict[str, str]
) -> list[str]:
    if len(header) > MAX_COLUMNS:
        raise Unreadable(f"{len(header):,} columns, over the limit of {MAX_COLUMNS:,}")
    written = [" ".join(cell.split()) for cell in header]
    present = set(written)
    seen: Counter[str] = Counter()
    columns = []
    for number, name in enumerate(written, 1):
        with suppress(KeyError):
            if name and name not in names and spellings[_plain(name)] not in present:
                name = spellings[_plain(name)]
        name = name or f"column {number}"
        seen[name] += 1
        columns.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return columns


def _decimal_comma_columns(rows: list[Row]) -> set[int]:
    """The columns of numbers, in a file where some of them can only have a decimal comma."""
    columns: dict[int, list[str]] = {}
    for _, cells in rows:
        for index, cell in enumerate([] if isinstance(cells, str) else cells):
            if any(character.isdigit() for character in cell[:40]):
                columns.setdefault(index, []).append(cell.strip())
    numeric = {i for i, cells in columns.items() if all(map(_CONTINENTAL.fullmatch, cells))}
    sure = any(_SURELY_DECIMAL_COMMA.fullmatch(cell) for i in numeric for cell in columns[i])
    return numeric if sure else set()


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name[:200]).casefold()
