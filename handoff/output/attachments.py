"""Responses that a browser saves as a file."""

from collections.abc import Iterable, Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from handoff.models import slug_of
from handoff.output import heap
from handoff.output.writers import FILE_TYPES

_CHUNK_CHARACTERS = 2**16


def attachment(parts: Iterable[str], name: str, form: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(_chunks(parts), headers=saved_as(name, form))


def saved_as(name: str, form: str) -> dict[str, str | None]:
    kind = FILE_TYPES[form]
    return {
        "Content-Type": kind.media_type + "; charset=utf-8" * (form not in ("pdf", "png")),
        "Content-Disposition": content_disposition_header(True, f"{slug_of(name)}.{kind.suffix}"),
    }


def _chunks(parts: Iterable[str]) -> Iterator[str]:
    """The server makes a system call for each part, so short lines are sent together."""
    waiting, size = [], 0
    for part in parts:
        waiting.append(part)
        size += len(part)
        if size >= _CHUNK_CHARACTERS:
            yield "".join(waiting)
            waiting, size = [], 0
    yield "".join(waiting)
    heap.give_back()
