"""What is new in watched files since they were last looked at."""

import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from handoff.errors import BadQuery
from handoff.readers import growing, reading
from handoff.readers.results import Unreadable
from handoff.readers.sources import Source, check_upload, from_bytes, named_files, open_file

_DRAFTS = (".tmp", ".temp", ".part", ".partial", ".crdownload", "~")
_PIECE = 2**20
_END_BYTES = 4096
# A larger file is taken as only added to if it still ends as it did, and checked whole this often.
_ALWAYS_CHECKED_BYTES = 2**22
_CHECK_SECONDS = 60

Stamp = tuple[int, int, int]


@dataclass(frozen=True)
class News:
    """The whole part of a file, from `start` on. What comes before that is as it was."""

    path: str
    start: int
    content: bytes


@dataclass
class _Taken:
    size: int = 0
    checksum: int = 0
    end: bytes = b""
    # Of the file on disk, when all that was whole of it had been taken and checked.
    stamp: Stamp | None = None
    last_seen: Stamp | None = None
    checked_at: float = float("-inf")

    def add(self, content: bytes) -> None:
        self.size += len(content)
        self.checksum = zlib.crc32(content, self.checksum)
        self.end = (self.end + content[-_END_BYTES:])[-_END_BYTES:]


class Watched:
    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = paths
        self.half_written: set[str] = set()
        self._taken: dict[str, _Taken] = {}

    def know(self, source: Source) -> None:
        """What an earlier watch had taken of a file."""
        taken = self._taken[source.path] = _Taken()
        with source.open() as stream:
            while piece := stream.read(_PIECE):
                taken.add(piece)

    def news(self, is_last: bool = False) -> list[News]:
        files = list(self._files())
        check_upload([source for source, _ in files])
        if len({source.path for source, _ in files}) < len(files):
            raise BadQuery("Two of the files have the same name. Watch the folder above them.")
        found = []
        for source, stamp in files:
            taken = self._taken.setdefault(source.path, _Taken())
            is_still, taken.last_seen = is_last or taken.last_seen == stamp, stamp
            if is_last:
                taken.checked_at = float("-inf")
            if stamp != taken.stamp:
                with suppress(FileNotFoundError):
                    found.append(self._news_of(source, taken, is_still))
        return [news for news in found if news and news.content]

    def _files(self) -> Iterator[tuple[Source, Stamp]]:
        for name, file in named_files(self.paths):
            with suppress(FileNotFoundError):
                status = file.stat()
                if status.st_size and not name.endswith(_DRAFTS):
                    source = Source(name, status.st_size, partial(open_file, file))
                    stamp = (status.st_ino, status.st_size, status.st_mtime_ns)
                    if name in self._taken or _may_hold_results(source):
                        yield source, stamp

    def _news_of(self, source: Source, taken: _Taken, is_still: bool) -> News | None:
        is_packed = growing.is_packed(source)
        is_due = taken.size <= _ALWAYS_CHECKED_BYTES or (
            time.monotonic() - taken.checked_at > _CHECK_SECONDS
        )
        with source.open() as stream:
            start = taken.size if _begins_as(stream, taken, whole=is_due) else 0
            is_rewritten = start < taken.size
            # It may be halfway through being written, in a way that cannot be seen.
            if (is_packed or is_rewritten) and not is_still:
                return None
            if is_packed and start < source.size:
                start, is_rewritten = 0, True
            stream.seek(start)
            content = stream.read()
        if is_due:
            taken.stamp, taken.checked_at = taken.last_seen, time.monotonic()
        text = source if start else from_bytes(source.path, content)
        length = len(content) if is_packed else growing.whole_length(text, content, start)
        self.half_written.discard(source.path)
        if content[length:].strip():
            self.half_written.add(source.path)
        if length and is_rewritten:
            taken.size, taken.checksum, taken.end = 0, 0, b""
        taken.add(content[:length])
        return News(source.path, start, content[:length])


def _may_hold_results(source: Source) -> bool:
    with suppress(Unreadable):
        if source.suffix in (".zip", ".gz", ".xlsx", ".xlsm") and not source.name.startswith("~$"):
            return True
        return not reading.is_clutter(source)
    return False


def _begins_as(stream: IO[bytes], taken: _Taken, whole: bool) -> bool:
    if not whole:
        stream.seek(taken.size - len(taken.end))
        return stream.read(len(taken.end)) == taken.end
    checksum, left = 0, taken.size
    while left and (piece := stream.read(min(left, _PIECE))):
        checksum, left = zlib.crc32(piece, checksum), left - len(piece)
    return not left and checksum == taken.checksum
