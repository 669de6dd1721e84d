"""Uploaded bytes, kept unchanged: compressed, in chunks, once for each content."""

import hashlib
import io
import secrets
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import islice
from typing import Any

import zstandard

from handoff.models import Blob, BlobChunk, Upload
from handoff.readers.sources import Source
from handoff.store import sql

CHUNK_BYTES = 2**20
CHUNKS_AT_ONCE = 8


def keep(sources: Sequence[Source]) -> list[Blob]:
    """Call inside a transaction. In bulk, since on SQLite every other writer waits meanwhile."""
    blobs = [_measured(source) for source in sources]
    by_digest = {blob.sha256: (blob, source) for blob, source in zip(blobs, sources, strict=True)}
    # In one order, and ignoring conflicts: another upload may be bringing the same files.
    for digests in sql.in_parts(sorted(by_digest)):
        stored = set(Blob.objects.filter(pk__in=digests).values_list("pk", flat=True))
        new = [by_digest[digest] for digest in digests if digest not in stored]
        Blob.objects.bulk_create([blob for blob, _ in new], ignore_conflicts=True)
        chunks = (chunk for blob, source in new for chunk in _chunks_of(blob, source))
        with ThreadPoolExecutor() as pool:
            while some := list(pool.map(_packed, islice(chunks, CHUNKS_AT_ONCE))):
                BlobChunk.objects.bulk_create(some, ignore_conflicts=True)
    return blobs


def _measured(source: Source) -> Blob:
    digest, size = hashlib.sha256(), 0
    with source.open() as stream:
        while chunk := stream.read(CHUNK_BYTES):
            digest.update(chunk)
            size += len(chunk)
    return Blob(digest.hexdigest(), size)


def _chunks_of(blob: Blob, source: Source) -> Iterator[tuple[Blob, int, bytes]]:
    """The file is read again, so only the measured bytes are taken."""
    with source.open() as stream:
        for position, start in enumerate(range(0, blob.size, CHUNK_BYTES)):
            yield blob, position, stream.read(min(CHUNK_BYTES, blob.size - start))


def _packed(chunk: tuple[Blob, int, bytes]) -> BlobChunk:
    blob, position, content = chunk
    return BlobChunk(blob=blob, position=position, compressed=zstandard.compress(content, level=1))


def write_from(upload: Upload, path: str, start: int, content: bytes) -> None:
    """Gives a watched file these bytes: at its end, or from 0 anew. Needs a transaction."""
    file = upload.files.filter(path=path).select_related("blob").first()
    if file is None or not start:
        blob = Blob.objects.create(sha256=secrets.token_hex(32), size=0)
        upload.files.update_or_create(path=path, defaults={"blob": blob})
        Blob.objects.filter(pk=file and file.blob_id, files=None).delete()
    else:
        blob = file.blob
    first, begun = divmod(start, CHUNK_BYTES)
    if begun:
        content = _chunk(blob.sha256, first, begun) + content
        blob.chunks.filter(position=first).delete()
    for position, at in enumerate(range(0, len(content), CHUNK_BYTES), first):
        _packed((blob, position, content[at : at + CHUNK_BYTES])).save()
    blob.size = first * CHUNK_BYTES + len(content)
    blob.save(update_fields=["size"])


def drop_unused() -> None:
    """Call after deleting uploads."""
    Blob.objects.filter(files=None).delete()


def source_of(path: str, blob: Blob) -> Source:
    return Source(path, blob.size, lambda: io.BufferedReader(_BlobStream(blob)))


def sources_of(upload: Upload) -> list[Source]:
    return [source_of(f.path, f.blob) for f in upload.files.select_related("blob").order_by("pk")]


# Readers open a file several times to recognise it.
@lru_cache(maxsize=4)
def _chunk(sha256: str, position: int, length: int) -> bytes:
    row = BlobChunk.objects.get(blob_id=sha256, position=position)
    return zstandard.decompress(bytes(row.compressed))[:length]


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
        length = min(CHUNK_BYTES, self._blob.size - position * CHUNK_BYTES)
        data = _chunk(self._blob.sha256, position, length)[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._offset += len(data)
        return len(data)
