"""The formats that are recognised by content, in the order they are tried."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from zipfile import ZipFile

from handoff.readers import native
from handoff.readers.documents import Document
from handoff.readers.results import Entry, Header, Problem
from handoff.readers.sources import Source


@dataclass(frozen=True)
class Reader:
    """`read` also gets the upload's files by path, for a log that refers to another.

    `recognises` is asked about JSON files; a format that is a zip has `recognises_archive`.
    """

    name: str
    recognises: Callable[[Document], bool]
    read: Callable[[Document, Mapping[str, Source]], Iterator[Entry | Header | Problem]]
    recognises_archive: Callable[[ZipFile], bool] | None = None


READERS = [
    Reader("handoff/1", native.recognises, native.read),
]
