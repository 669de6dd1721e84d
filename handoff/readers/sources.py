"""Files, folders, zips and gzips as one flat list of byte streams, within stated limits."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from handoff.errors import BadQuery
from handoff.readers.results import Problem, Unreadable, problem_of
from scoring.values import storable

MAX_FILES = 20_000
MAX_BYTES = 4 * 2**30
# Real results shrink 5 to 50 times; a bomb, 1,000 times.
MAX_EXPANSION = 400
_SMALL = 16 * 2**20
_ZIP_MAGIC, _GZIP_MAGIC = b"PK\x03\x04", b"\x1f\x8b"
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)


@dataclass(frozen=True)
class Source:
    """A file of an upload. `path` is relative, with forward slashes; `size` is as it was sent."""

    path: str
    size: int
    open: Callable[[], IO[bytes]]

    @cached_property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def stem(self) -> str:
        return PurePosixPath(self.path).stem

    @cached_property
    def suffix(self) -> str:
        return PurePosixPath(self.path).suffix.lower()

    @property
    def is_sheet(self) -> bool:
        return PurePosixPath(self.path).parent.suffix.lower() in (".xlsx", ".xlsm")

    def starts_with(self, magic: bytes) -> bool:
        with damage_as_unreadable(), self.open() as stream:
            return stream.read(len(magic)) == magic

    @property
    def is_zip(self) -> bool:
        return self.starts_with(_ZIP_MAGIC)


def from_bytes(path: str, content: bytes) -> Source:
    return Source(path, len(content), partial(io.BytesIO, content))


def from_chunks(path: str, size: int, chunks: Callable[[], Generator[bytes]]) -> Source:
    return Source(path, size, lambda: io.BufferedReader(_Stream(chunks())))


def from_paths(paths: Iterable[Path]) -> list[Source]:
    files = named_files(paths)
    return [Source(name, file.stat().st_size, partial(open_file, file)) for name, file in files]


def named_files(paths: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    """The files at or under each path, named from that path's last part on, as a browser does."""
    for path in paths:
        path = path.resolve() if path.name in ("", "..") else path
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            inner = file.relative_to(path).parts
            if file.is_file() and not any(part.startswith(".") for part in inner[:-1]):
                yield storable(PurePosixPath(path.name, *inner).as_posix()), file


def check_upload(sources: Sequence[Source]) -> None:
    if len(sources) > MAX_FILES:
        raise BadQuery(f"{len(sources):,} files are over the limit of {MAX_FILES:,} an upload.")
    if sum(source.size for source in sources) > MAX_BYTES:
        raise BadQuery(f"The files are over the limit of {MAX_BYTES // 2**30} GiB an upload.")


def open_file(file: Path) -> IO[bytes]:
    return file.open("rb")


@contextmanager
def damage_as_unreadable() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise Unreadable(f"the archive is damaged or of an unsupported kind ({error})") from None
    except PermissionError:
        raise Unreadable("no permission to read it") from None
    except OSError as error:  # gzip and bzip2 report damage this way
        raise Unreadable(f"it is damaged or cannot be opened ({error})") from None


def unpack(
    source: Source, resources: ExitStack, is_result: Callable[[zipfile.ZipFile], bool]
) -> Iterator[Source | Problem]:
    """The files in a zip, a gzip's content, or the file itself. Zips in a zip stay closed.

    `is_result` tells a format that is itself a zip from a zip of files.
    """
    try:
        with damage_as_unreadable(), ExitStack() as opened:
            if source.is_zip:
                archive = opened.enter_context(open_zip(opened.enter_context(source.open())))
                check_archive(archive, source.size)
                if not is_result(archive):
                    # Only its members need it open, and there may be thousands of other files.
                    resources.push(opened.pop_all())
                    yield from [_gunzipped(member) for member in _members(source, archive)]
                    return
            yield _gunzipped(source)
    except Unreadable as error:
        yield Problem(source.path, "", str(error))


def open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(stream)
    except ValueError as error:
        raise zipfile.BadZipFile(error) from None


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except ValueError as error:  # a name that is not text, or an offset before the start
        raise zipfile.BadZipFile(error) from None


def check_archive(archive: zipfile.ZipFile, size: int) -> None:
    members = archive.infolist()
    if len(members) > MAX_FILES:
        raise Unreadable(f"holds {len(members):,} files, over the limit of {MAX_FILES:,}")
    if any(member.flag_bits & 1 for member in members):
        raise Unreadable("is encrypted; zip it again without a password")
    check_expansion(sum(member.file_size for member in members), size)


def check_expansion(expanded: int, size: int) -> None:
    if expanded > MAX_BYTES:
        raise Unreadable(f"expands past the limit of {MAX_BYTES // 2**30} GiB")
    if expanded > max(_SMALL, size * MAX_EXPANSION):
        raise Unreadable(f"expands past the limit of {MAX_EXPANSION} times its size")


def _members(source: Source, archive: zipfile.ZipFile) -> Iterator[Source]:
    # A zip stands for a folder of its name, unless its files already sit in one folder.
    members = [member for member in archive.infolist() if not member.filename.endswith("/")]
    names = [storable(member.filename.replace("\\", "/")).lstrip("/") for member in members]
    tops = {name.partition("/")[:2] for name in names} - {("__MACOSX", "/")}
    path = PurePosixPath(source.path)
    folder = path.parent if len(tops) == 1 and tops.pop()[1] else path.parent / path.stem
    for name, member in sorted(zip(names, members, strict=True), key=lambda pair: pair[0]):
        yield Source(
            str(folder / name), member.compress_size, partial(_open_member, archive, member)
        )


def _gunzipped(source: Source) -> Source | Problem:
    try:
        if not source.starts_with(_GZIP_MAGIC):
            return source
    except Unreadable as error:
        return problem_of(source.path, error)
    return from_chunks(source.path.removesuffix(".gz"), source.size, partial(_inflated, source))


def _inflated(source: Source) -> Generator[bytes]:
    """A gzip does not state its full size, so it is counted while it is read."""
    with source.open() as packed, gzip.GzipFile(fileobj=packed) as content:
        while chunk := content.read1(2**16):
            check_expansion(content.tell(), source.size)
            yield chunk


class _Stream(io.RawIOBase):
    def __init__(self, chunks: Generator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        count = min(len(buffer), len(rest))
        buffer[:count], self._rest = rest[:count], rest[count:]
        return count

    def close(self) -> None:
        self._chunks.close()
        super().close()
