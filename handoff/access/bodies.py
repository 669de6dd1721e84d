"""A request's body: its limits, and one temporary file for all its files, however many."""

import io
import tempfile
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler

from handoff.readers.sources import MAX_FILES


def limit_passed(error: Exception) -> str | None:
    """What to tell the user if the request was too large."""
    if isinstance(error, RequestDataTooBig):
        size = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20
        return f"The request is over the limit of {size} MiB, which only uploaded files may pass."
    if isinstance(error, TooManyFilesSent):
        return f"The files are over the limit of {MAX_FILES:,} an upload."
    if isinstance(error, TooManyFieldsSent):
        fields = settings.DATA_UPLOAD_MAX_NUMBER_FIELDS
        return f"The request is over the limit of {fields:,} fields."
    return None


class _Part(io.RawIOBase):
    """A stretch of the spool. Closing it leaves the spool open."""

    def __init__(self, spool: IO[bytes], start: int, size: int) -> None:
        self._spool, self._next, self._end = spool, start, start + size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._spool.seek(self._next)
        data = self._spool.read(min(len(buffer), self._end - self._next))
        buffer[: len(data)] = data
        self._next += len(data)
        return len(data)


class SpooledFile(UploadedFile):
    def __init__(self, spool: IO[bytes], start: int, size: int, name: str | None) -> None:
        self._place = spool, start, size
        super().__init__(_Part(*self._place), name, size=size)  # type: ignore[arg-type]

    def from_the_start(self) -> IO[bytes]:
        return io.BufferedReader(_Part(*self._place))

    def close(self) -> None:
        """Django closes all of a request's files together, when it has been answered."""
        self._place[0].close()


class Spooler(FileUploadHandler):
    _spool: IO[bytes] | None = None
    _start = 0

    def new_file(self, *details: Any, **named: Any) -> None:
        super().new_file(*details, **named)
        # It has no name, so a server that is killed leaves nothing behind.
        self._spool = self._spool or tempfile.TemporaryFile()  # noqa: SIM115
        self._start = self._spool.tell()

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        assert self._spool is not None
        self._spool.write(raw_data)

    def file_complete(self, file_size: int) -> SpooledFile:
        assert self._spool is not None
        return SpooledFile(self._spool, self._start, file_size, self.file_name)
