"""People's verdicts from a CSV file, a row each."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from handoff.readers.delimited import table_rows
from handoff.readers.documents import Document
from handoff.readers.results import Entry, Problem, Unreadable, problem_of
from handoff.readers.sources import Source
from scoring.values import InvalidValue, as_name, as_verdict, unexpected

COLUMNS = ("check", "verdict", "author", "random")
# Of our own export, and true only in the store that made it.
_EXPORTED = ("experiment", "number")
MAX_BYTES = 64 * 2**20
# Advice from the reader of tables that a file of labels cannot follow.
_OF_A_MAPPING = re.compile(",? or set the mapping's encoding")


@dataclass(frozen=True)
class LabelRow:
    where: str
    # Its cells in the columns that tell chains apart.
    names: dict[str, str | None]
    check: str | None
    # "pass", "fail" or "skip", and None where nobody has filled it in.
    verdict: str | None
    author: str | None
    is_random: bool | None


def label_rows(source: Source, naming: Collection[str]) -> Iterator[LabelRow | Problem]:
    """`naming` are the columns that may name a chain."""
    is_first = True
    try:
        if source.is_zip:
            raise Unreadable("labels are read from CSV; save the sheet as that")
        if source.size > MAX_BYTES:
            raise Unreadable(f"over the limit of {MAX_BYTES // 2**20} MiB for a file of labels")
        for entry in table_rows(Document(source), [*COLUMNS, *naming]):
            if not isinstance(entry, Entry):
                yield replace(entry, message=_OF_A_MAPPING.sub("", entry.message))
                continue
            if is_first and (unread := _unread_columns(entry.data, naming)):
                yield Problem(source.path, "", f"columns not read: {', '.join(unread)}", "note")
            is_first = False
            try:
                yield _row(entry, naming)
            except InvalidValue as error:
                yield Problem(source.path, entry.where, str(error))
    except Unreadable as error:
        yield problem_of(source.path, error)


def _unread_columns(columns: Collection[str], naming: Collection[str]) -> list[str]:
    listed = ", ".join(list(columns)[:20])
    if "verdict" not in columns:
        raise Unreadable(f"it has no column “verdict”; its columns are {listed}")
    if not any(name in columns for name in ("id", "task")):
        raise Unreadable(f"it has no column “id” or “task”; its columns are {listed}")
    unread = [name for name in columns if name not in (*COLUMNS, *_EXPORTED, *naming)]
    for name in unread:
        if name.removesuffix(" (2)") in COLUMNS:
            raise Unreadable(f"it has two columns “{name.removesuffix(' (2)')}”; keep one")
        # Or labels of a check would be taken for labels of whole chains.
        if "check" in name.lower() and "check" not in columns:
            raise Unreadable(f"it has no column “check”: rename “{name}”, or add an empty one")
    return unread[:20]


def _row(entry: Entry, naming: Collection[str]) -> LabelRow:
    cells = {name: _unquoted(as_name(cell)) for name, cell in entry.data.items()}
    return LabelRow(
        entry.where,
        {name: cell for name, cell in cells.items() if name in naming},
        cells.get("check"),
        _verdict(cells.get("verdict")),
        cells.get("author"),
        as_verdict(cells.get("random"), "random"),
    )


def _unquoted(cell: str | None) -> str | None:
    """Our own CSV puts an apostrophe before text that starts like a formula."""
    return cell[1:] if cell and cell.startswith(("'=", "'+", "'-", "'@")) else cell


def _verdict(cell: Any) -> str | None:
    if str(cell).lower() in ("skip", "skipped"):
        return "skip"
    try:
        passes = as_verdict(cell, "verdict")
    except InvalidValue:
        raise unexpected(cell, "verdict", "pass, fail or skip") from None
    return None if passes is None else "pass" if passes else "fail"
