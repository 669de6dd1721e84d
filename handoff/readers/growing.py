"""Files that are still being written: how much of one is whole, and how to read only its end."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from handoff.readers import parquet, reading
from handoff.readers.documents import Document
from handoff.readers.mapping.language import readings_of
from handoff.readers.results import Header, Problem, Reading, Unreadable
from handoff.readers.sources import Source, from_bytes
from handoff.readers.table import Unit

_LINE = rb"[^\n]*+\n"
# Only a quotation mark at the start of a cell opens one that may hold line ends.
_ROW = rb'(?:(?<![^,;\t|\n])"(?:[^"]++|"")*+"|[^\n"]++|(?<=[^,;\t|\n])")*+\n'
_ROWS = re.compile(rb"(?:%b)*+" % _ROW)
# As far as readers look to recognise a file, and to find a table's header and delimiter.
_HEAD_OF_LINES = re.compile(rb"(?:\s*+%b){20}" % _LINE)
_HEAD_OF_TABLE = re.compile(rb"(?:\s*+%b){200}" % _ROW)
_LINE_NUMBER = re.compile(r"(?<=^line )\d+")
_SPANNING_FILES = ("joins", "across_files")
_SPANNING_LINES = ("group", "links", "fill", "rerun", "header")


def is_packed(source: Source) -> bool:
    """Not UTF-8 lines, so that only its writer knows when it is whole."""
    with source.open() as stream:
        start = stream.read(64)
    return b"\0" in start or start.startswith((b"PK", b"\x1f\x8b", parquet.MAGIC))


def whole_length(source: Source, content: bytes, start: int = 0) -> int:
    """How much of a text is whole rows, lines or a document. It is known to be, up to `start`."""
    if Document(source).is_table:
        rows = _ROWS.match(content)
        return rows.end() if rows else 0
    is_lines = start or source.suffix in (".jsonl", ".ndjson")
    if not is_lines and content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[")):
        if _is_record(content):
            return len(content)
        if not _is_record(content.lstrip().partition(b"\n")[0]):
            return 0
    end = content.rfind(b"\n") + 1
    return len(content) if _is_record(content[end:]) else end


def unit_of(source: Source, mapping: Any) -> Unit:
    """The least that must be read again when this file grows."""
    if mapping is None:
        try:
            reader = reading.choose_reader(Document(source))
        except Unreadable:
            return "upload"
        unit = reader.unit if reader else "file"
        return "file" if unit == "line" and is_packed(source) else unit
    keys = {key for plan in readings_of(mapping) for key, value in plan.items() if value}
    if is_packed(source) or keys.intersection(_SPANNING_FILES):
        return "upload"
    return "file" if keys.intersection(_SPANNING_LINES) else "line"


@dataclass(frozen=True)
class Head:
    """A file's first lines. Read behind these, later ones give what they do in the whole file."""

    path: str
    content: bytes
    lines_so_far: int

    @classmethod
    def of(cls, source: Source, content: bytes, mapping: Any) -> "Head | None":
        document = Document(source)
        if not document.is_table and not document.is_lines:
            return None
        found = (_HEAD_OF_TABLE if document.is_table else _HEAD_OF_LINES).match(content)
        return found and cls(source.path, found[0], found[0].count(b"\n")).past(
            content[found.end() :], mapping
        )

    def past(self, lines: bytes, mapping: Any) -> "Head | None":
        """None once a line may be a `handoff/1` header, which speaks for all those after it."""
        if mapping is None and (b'"format"' in lines or b'"chains"' in lines):
            return None
        return replace(self, lines_so_far=self.lines_so_far + lines.count(b"\n"))

    def read(
        self, lines: bytes, mapping: Any, constants: Mapping[str, str]
    ) -> Iterator[Reading | Problem]:
        """What these next lines give, at their places in the whole file."""
        known = self.content.count(b"\n")
        for item in reading.read([from_bytes(self.path, self.content + lines)], mapping, constants):
            if isinstance(item, Header) or not (found := _LINE_NUMBER.search(item.where)):
                continue
            if (number := int(found[0])) > known:
                place = str(number - known + self.lines_so_far)
                yield replace(item, where=_LINE_NUMBER.sub(place, item.where))


def _is_record(content: bytes) -> bool:
    try:
        return isinstance(json.loads(content), dict | list)
    except (ValueError, RecursionError):
        return False
