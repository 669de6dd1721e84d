"""A file's bytes as JSON values: one document, or a stream of JSON Lines, told by content."""

import codecs
import io
import json
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

import msgspec

from handoff.readers.results import Entry, Problem, Unreadable
from handoff.readers.sources import Source, damage_as_unreadable
from scoring.values import MAX_DEPTH, excerpt

MAX_DOCUMENT_BYTES = 512 * 2**20
_HEAD_LINES = 5
_LONGEST_ROW = 5 * 2**20
_NOT_UNICODE = "is not UTF-8 text; save the file as UTF-8"
_TOO_LARGE = (
    f"one JSON document is over the limit of {MAX_DOCUMENT_BYTES // 2**20} MiB; "
    "write JSON Lines, one record a line"
)


class Document:
    """One file, parsed no more than its readers ask for. Any member may raise Unreadable.

    `encoding` is that of a table with no byte order mark. JSON is always Unicode.
    """

    def __init__(self, source: Source, encoding: str | None = None) -> None:
        self.source = source
        self._named_encoding = encoding

    @cached_property
    def encoding(self) -> str:
        if self._unicode_form != "utf-8" or not self.is_table:
            return self._unicode_form
        if self._named_encoding:
            return text_encoding(self._named_encoding)
        # One line decides, so that a damaged row further down cannot garble all the others.
        line = next((line for line in self._decoded("latin-1") if not line.isascii()), None)
        return _encoding_of(line.encode("latin-1")) if line else "utf-8"

    @cached_property
    def _unicode_form(self) -> str:
        with damage_as_unreadable(), self.source.open() as stream:
            return json.detect_encoding(stream.read(4))

    @cached_property
    def is_table(self) -> bool:
        """CSV or TSV by its name, or a spreadsheet's tab-separated .txt."""
        if self.source.suffix != ".txt":
            return self.source.suffix in (".csv", ".tsv", ".tab")
        head = list(islice(filter(str.strip, self._decoded(self._unicode_form)), 2))
        return len(head) == 2 and all("\t" in line.strip() for line in head)

    @cached_property
    def is_lines(self) -> bool:
        """Two whole records in a row cannot be part of one document."""
        head = [line for _, line in islice(self.lines(), _HEAD_LINES)]
        if len(head) < 2:
            return False
        whole = [_is_whole_record(line) for line in head]
        named = self.source.suffix in (".jsonl", ".ndjson")
        return whole[0] or (named and any(whole)) or (True, True) in pairwise(whole)

    @cached_property
    def first(self) -> Any:
        """The whole document or, of JSON Lines, the first readable line."""
        if self.is_lines:
            return next(entry.data for entry in self.entries() if isinstance(entry, Entry))
        with damage_as_unreadable(), self.source.open() as stream:
            content = stream.read(MAX_DOCUMENT_BYTES + 1)
        if len(content) > MAX_DOCUMENT_BYTES:
            raise Unreadable(_TOO_LARGE)
        return parse_json(content)

    def entries(self) -> Iterator[Entry | Problem]:
        """The document as one entry, or an entry for each line and a problem for each lost one."""
        if not self.is_lines:
            yield Entry(self.first)
            return
        for number, line in self.lines():
            try:
                yield Entry(parse_json(require_unicode(line), number), f"line {number}")
            except Unreadable as error:
                yield Problem(self.source.path, error.where or f"line {number}", str(error))

    def items(self) -> Iterator[Entry | Problem]:
        """As `entries`, with each array taken apart."""
        for entry in self.entries():
            yield from entry.items() if isinstance(entry, Entry) else [entry]

    def text(self) -> io.TextIOWrapper:
        """The file as text. Bytes that do not decode are kept for `require_unicode` to find."""
        return self._text(self.encoding)

    def _text(self, encoding: str) -> io.TextIOWrapper:
        return io.TextIOWrapper(self.source.open(), encoding, "surrogateescape")

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, with their numbers."""
        return (pair for pair in enumerate(self.all_lines(), 1) if not pair[1].isspace())

    def rows(self) -> Iterator[str]:
        """Its lines, with those that a table's cell spans kept together."""
        pending: list[str] = []
        in_cell, length = False, 0
        for line in self.all_lines():
            pending.append(line)
            length += len(line)
            in_cell ^= self.is_table and line.count('"') % 2 == 1
            # A stray quotation mark must not make one row of the whole file.
            if not in_cell or length > _LONGEST_ROW:
                yield "".join(pending)
                pending, in_cell, length = [], False, 0
        yield from pending

    def all_lines(self) -> Iterator[str]:
        return self._decoded(self.encoding)

    def _decoded(self, encoding: str) -> Iterator[str]:
        number = 0
        with damage_as_unreadable(), self._text(encoding) as stream:
            try:
                while line := stream.readline(MAX_DOCUMENT_BYTES + 1):
                    number += 1
                    if len(line) > MAX_DOCUMENT_BYTES:
                        raise Unreadable(_TOO_LARGE, f"line {number}")
                    yield line
            except UnicodeError:
                raise Unreadable("the text is cut off or damaged", f"line {number + 1}") from None


def text_encoding(name: str) -> str:
    """Python's own name for it."""
    try:
        "a".encode(name)
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        advice = 'name one such as "utf-8", "cp1250" or "shift_jis"'
        raise Unreadable(f"{excerpt(name)} is not known; {advice}", "encoding") from None


def _encoding_of(content: bytes) -> str:
    from charset_normalizer import from_bytes

    # Given more choice it takes French for Baltic, and its ranking takes symbols for damage.
    found = from_bytes(content, cp_isolation=["utf_8", "cp1252"], threshold=math.inf)
    possible = {name for match in found for name in match.could_be_from_charset}
    return "cp1252" if possible == {"cp1252"} else "utf-8"


def parse_json(content: bytes | str, first_line: int = 1) -> Any:
    # msgspec is quicker. `json` also takes NaN, UTF-16 and lone surrogates, and says what is wrong.
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(content)
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise Unreadable("the file is empty") from None
        end = len(error.doc.rstrip())
        cut_off = error.pos >= end or error.msg.startswith("Unterminated")
        at = json.JSONDecodeError(error.msg, error.doc, min(error.pos, end))
        cause = "it is cut off" if cut_off else _syntax_fault(error)
        where = f"line {first_line + at.lineno - 1}, column {at.colno}"
        raise Unreadable(f"not valid JSON: {cause}", where) from None
    except UnicodeError:
        raise Unreadable(_NOT_UNICODE) from None
    except RecursionError:
        raise Unreadable(f"nested deeper than the limit of {MAX_DEPTH} levels") from None
    except ValueError:
        raise Unreadable("holds a number over the limit of 4,300 digits") from None


def _syntax_fault(error: json.JSONDecodeError) -> str:
    ahead = error.doc[error.pos : error.pos + 3]
    if ahead.startswith(("//", "/*", "#")):
        return "JSON has no comments; remove this one"
    if ahead == "```":
        return "remove the Markdown fence"
    if ahead.startswith("'"):
        return "text goes in double quotes; write the file with json.dump, not print"
    if ahead.startswith(("}", "]")) and error.doc[: error.pos].rstrip().endswith(","):
        return "remove the comma before this bracket"
    return error.msg.removesuffix(" at")


def require_unicode(line: str) -> str:
    try:
        line.encode()
    except UnicodeEncodeError:
        raise Unreadable(_NOT_UNICODE) from None
    return line


def _is_whole_record(line: str) -> bool:
    try:
        return isinstance(parse_json(line), dict | list)
    except Unreadable:
        return False
