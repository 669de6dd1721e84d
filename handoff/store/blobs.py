"""Uploaded bytes, kept unchanged: compressed, in chunks, once for each content."""

import hashlib
import io
from functools import lru_cache
from typing import Any

import zstandard

from handoff.models import Blob, BlobChunk, Upload
from handoff.readers.sources import Source

CHUNK_BYTES = 2**20


def keep(source: Source) -> Blob:
    """Call inside a transaction. The file is read again, so only the measured bytes are taken."""
    digest, size = hashlib.sha256(), 0
    with source.open() as stream:
        while chunk := stream.read(CHUNK_BYTES):
            digest.update(chunk)
            size += len(chunk)
    blob, is_new = Blob.objects.get_or_create(sha256=digest.hexdigest(), defaults={"size": size})
    if is_new:
        with source.open() as stream:
            for position, start in enumerate(range(0, size, CHUNK_BYTES)):
                chunk = stream.read(min(CHUNK_BYTES, size - start))
                blob.chunks.create(position=position, compressed=zstandard.compress(chunk, level=1))
    return blob


def drop_unused() -> None:
    """Call after deleting uploads."""
    Blob.objects.filter(files=None).delete()


def source_of(path: str, blob: Blob) -> Source:
    return Source(path, blob.size, lambda: io.BufferedReader(_BlobStream(blob)))


def sources_of(upload: Upload) -> list[Source]:
    return [source_of(f.path, f.blob) for f in upload.files.select_related("blob").order_by("pk")]


# Readers open a file several times to recognise it.
@lru_cache(maxsize=4)
def _chunk(sha256: str, position: int) -> bytes:
    row = BlobChunk.objects.get(blob_id=sha256, position=position)
    return zstandard.decompress(bytes(row.compressed))


class _BlobStream(io.RawIOBase):
    def __init__(self, blob: Blob) -> None:
        self._blob = blob
        self._offset = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        offset += (0, self._offset, self._blob.size)[whence]
        if offset < 0:
            raise OSError("seek before the start of the file")
        self._offset = offset
        return offset

    def readinto(self, buffer: Any) -> int:
        if self._offset >= self._blob.size:
            return 0
        position, start = divmod(self._offset, CHUNK_BYTES)
        data = _chunk(self._blob.sha256, position)[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._offset += len(data)
        return len(data)
