"""The formats that are recognised by content, in the order they are tried."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from zipfile import ZipFile

from handoff.readers import audit, native, orchestration
from handoff.readers.documents import Document
from handoff.readers.formats import atif, inspect_log, messages, otel, promptfoo, tau, who_and_when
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
    Reader("audit episode", audit.recognises, audit.read),
    Reader("orchestration", orchestration.recognises, orchestration.read),
    Reader("Inspect", inspect_log.recognises, inspect_log.read, inspect_log.recognises_archive),
    Reader("OpenTelemetry", otel.recognises, otel.read),
    Reader("ATIF", atif.recognises, atif.read),
    Reader("promptfoo", promptfoo.recognises, promptfoo.read),
    Reader("tau-bench", tau.recognises, tau.read),
    Reader("tau2-bench", tau.recognises_tau2, tau.read_tau2),
    Reader("Who&When", who_and_when.recognises, who_and_when.read),
    Reader("message list", messages.recognises, messages.read),
]
