"""Inspect logs, as `.json` or as an `.eval` zip: a sample in one epoch is a chain."""

import struct
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import zstandard

from handoff.readers.documents import MAX_DOCUMENT_BYTES, Document, parse_json
from handoff.readers.formats.inspect_chunks import assembled, members_by_sample
from handoff.readers.formats.inspect_sample import Run, sample_chain
from handoff.readers.formats.nodes import Found, Node, contained, each_record, each_value, has, peek
from handoff.readers.results import Entry, Problem, Unreadable
from handoff.readers.sources import check_archive, damage_as_unreadable
from scoring.values import Json, excerpt, storable

_ZIP_ZSTANDARD = 93
_LOCAL_HEADER = struct.Struct("<26xHH")  # it ends in the lengths of the name and the extra field
# A run that was killed has only what it wrote as it started.
_HEADER, _START = "header.json", "_journal/start.json"

Convert = Callable[[Node], Json]


def recognises(document: Document) -> bool:
    return _is_log(document.first) or _is_index(document.first)


def _is_log(value: Any) -> bool:
    return has(peek(value, "eval"), "task", "model", "run_id")


def _is_index(value: Any) -> bool:
    """An eval set's `eval-set.json` or `logs.json`, or a bundle's `listing.json`."""
    if has(value, "eval_set_id", "tasks"):
        return True
    entries = value.values() if isinstance(value, dict) else []
    return bool(entries) and all(
        (_is_log(entry) and not entry.get("samples"))
        or has(entry, "eval_id", "run_id", "task_id", "task_version")
        for entry in entries
    )


def recognises_archive(archive: ZipFile) -> bool:
    names = set(archive.namelist())
    return _START in names or {_HEADER, "summaries.json"} <= names


def read(document: Document, _files: object) -> Found:
    file = document.source.path

    def samples(log: Node) -> Found:
        if _is_index(log.value):
            yield Problem(file, "", "a list of Inspect logs, with no samples", "ignored")
            return
        yield from _read_log(file, log, partial(each_record, file, log["samples"]))

    return _read_archive(document) if document.source.is_zip else each_value(document, samples)


def _read_archive(document: Document) -> Found:
    file = document.source.path
    with damage_as_unreadable(), document.source.open() as stream, ZipFile(stream) as archive:
        check_archive(archive, document.source.size)
        # A sample that was written again replaces the earlier one of its name.
        members = {member.filename: member for member in archive.infolist()}

        def load(name: str) -> Node:
            return Node(parse_json(_content(archive, stream, members[name])))

        def samples(convert: Convert) -> Found:
            for name, parts in members_by_sample(members).items():
                records = each_record(file, sample(name, parts), convert)
                yield from contained(file, storable(name), records)

        def sample(name: str, parts: list[str]) -> Iterator[Node]:
            _check_size(sum(members[part].file_size for part in parts))
            value = assembled(name, parts, load) if name.endswith("/") else load(name).value
            yield Node(value, storable(name))

        def whole() -> Found:
            yield from _read_log(file, load(header), samples)

        header = _HEADER if _HEADER in members else _START
        yield from contained(file, header, whole())


def _read_log(file: str, log: Node, samples: Callable[[Convert], Found]) -> Found:
    run = Run(log)
    seen = 0
    left_out = []
    for item in samples(partial(sample_chain, run=run)):
        seen += 1
        if isinstance(item, Entry) and item.data["unscored_because"]:
            left_out.append(item.data["unscored_because"])
        yield item
    if left_out:
        message = f"samples that are in no rate: {len(left_out):,} (the first: {left_out[0]})"
        yield Problem(file, "", storable(message), "note")
    if run.scorers.flags:
        names = storable(excerpt(", ".join(sorted(run.scorers.flags)), 200))
        message = f"read as measures, not verdicts, since they report no accuracy: {names}"
        yield Problem(file, "", message, "note")
    yield from _ending(file, log, bool(seen))


def _check_size(size: int) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise Unreadable(f"expands past the limit of {MAX_DOCUMENT_BYTES // 2**20} MiB")


def _content(archive: ZipFile, stream: IO[bytes], member: ZipInfo) -> bytes:
    """No more than the member's stated size, which `check_archive` has held to the limits."""
    _check_size(member.file_size)
    try:
        with damage_as_unreadable():
            if member.compress_type in (ZIP_STORED, ZIP_DEFLATED):
                with archive.open(member) as content:
                    return content.read(member.file_size)
            if member.compress_type != _ZIP_ZSTANDARD:
                raise BadZipFile(f"compression method {member.compress_type}")
            return _zstandard_content(stream, member)
    except (zstandard.ZstdError, struct.error, ValueError, OSError, OverflowError) as error:
        raise Unreadable(f"the archive is damaged ({error})") from None


def _zstandard_content(stream: IO[bytes], member: ZipInfo) -> bytes:
    """`zipfile` reads this method only from Python 3.14. A large member has several frames."""
    stream.seek(member.header_offset)
    stream.read(sum(_LOCAL_HEADER.unpack(stream.read(_LOCAL_HEADER.size))))
    packed = stream.read(min(member.compress_size, MAX_DOCUMENT_BYTES))
    with zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True) as reader:
        content = reader.read(member.file_size + 1)
    if len(content) != member.file_size or zlib.crc32(content) != member.CRC:
        raise BadZipFile("the content does not match its stated size and checksum")
    return content


def _ending(file: str, log: Node, has_samples: bool) -> Found:
    status = excerpt(log["status"].name or "started")
    cause = storable(excerpt(log["error"]["message"].text, 200))
    state = f"the run's status is {status}" + (f" ({cause})" if cause else "")
    if not has_samples:
        yield Problem(file, "", f"the log holds no samples; {state}", "ignored")
    elif status != "success":
        yield Problem(file, "", f"{state}, so samples may be missing", "note")
