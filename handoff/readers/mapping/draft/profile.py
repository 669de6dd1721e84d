"""An upload's files, parsed once and held in memory. A large upload is thinned evenly."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from handoff.readers.delimited import table_rows
from handoff.readers.documents import Document
from handoff.readers.mapping.columns import spread
from handoff.readers.mapping.samples import one_of_each_name
from handoff.readers.results import Entry, Problem, Unreadable, problem_of
from handoff.readers.sources import Source, from_bytes
from scoring.values import MAX_DEPTH

MAX_FILES = 2_500
MAX_ROWS = 8_000
_LINE_BYTES = 16 * 2**20
_DOCUMENT_BYTES = 48 * 2**20
_SCANNED_BYTES = 256 * 2**20
_FEWEST_ROWS = 40
_STRETCHES = 20


class Sampled(Document):
    """A file as any mapping's reader can take it, however often, without parsing it again."""

    def __init__(self, source: Source, share: float) -> None:
        super().__init__(source)
        self.found: list[Entry | Problem] = []
        self.read_as: dict[object, Any] = {}
        self.was_table = self.is_thinned = False
        document = Document(source)
        try:
            self.was_table = document.is_table
            if self.was_table or document.is_lines:
                document = self._thinned(document, share)
            entries = table_rows(document) if self.was_table else document.entries()
            self.found.extend(e for e in entries if isinstance(e, Problem) or _is_shallow(e.data))
        except Unreadable as error:
            self.found.append(problem_of(source.path, error))

    @property
    def is_table(self) -> bool:
        return False

    def entries(self) -> Iterator[Entry | Problem]:
        return iter(self.found)

    @cached_property
    def values(self) -> list[Any]:
        """Its lines, its rows, the items of its array, or the one object that it is."""
        tops = [entry.data for entry in self.found if isinstance(entry, Entry)]
        return [item for top in tops for item in (top if isinstance(top, list) else [top])]

    def _thinned(self, document: Document, share: float) -> Document:
        """Stretches of whole rows from all over, since files are often sorted by condition."""
        sizes = []
        scanned = 0
        for row in document.rows():
            sizes.append(len(row))
            if (scanned := scanned + len(row)) > _SCANNED_BYTES * share:
                self.is_thinned = True
                break
        by_size = len(sizes) * _LINE_BYTES * share / max(scanned, 1)
        room = max(int(min(MAX_ROWS * share, by_size)), _FEWEST_ROWS)
        if len(sizes) <= room and not self.is_thinned:
            return document
        self.is_thinned = True
        stretch = max(room // _STRETCHES, _FEWEST_ROWS // 2)
        period = max(len(sizes) * stretch // room, 1)
        rows = enumerate(islice(document.rows(), len(sizes)))
        kept = "".join(row for number, row in rows if number % period < stretch)
        return Document(from_bytes(self.source.path, kept.encode(errors="surrogateescape")))


@dataclass(frozen=True)
class Profile:
    """`sources` are all the upload's files, and `documents` those that were looked at."""

    sources: list[Source]
    documents: dict[Source, Sampled]

    @property
    def is_whole(self) -> bool:
        looked_at = self.documents.values()
        return len(looked_at) == len(self.sources) and not any(d.is_thinned for d in looked_at)


def profile_of(files: list[Source]) -> Profile:
    files = [source for source in files if source.suffix != ".eval"]
    chosen = {*spread(files, MAX_FILES), *spread(one_of_each_name(files), 100)}
    whole = [source for source in files if source in chosen and source.suffix == ".json"]
    if (size := sum(source.size for source in whole)) > _DOCUMENT_BYTES:
        chosen -= {*whole} - {*spread(whole, max(len(whole) * _DOCUMENT_BYTES // size, 2))}
    total = sum(source.size for source in chosen) or 1
    ordered = sorted(chosen, key=lambda source: source.path)
    return Profile(files, {s: Sampled(s, max(s.size, 1) / total) for s in ordered})


def _is_shallow(value: Any) -> bool:
    """By its first and last branches. Reading the file in earnest refuses one that is too deep."""
    for end in (0, -1):
        inner = value
        for _ in range(MAX_DEPTH):
            if not inner or not isinstance(inner, dict | list):
                break
            inner = (inner if isinstance(inner, list) else list(inner.values()))[end]
        else:
            return False
    return True
