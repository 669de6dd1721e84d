"""An upload's files to chains: unpack, choose each file's reader, and check what it gives."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

from handoff.readers import parquet, workbooks
from handoff.readers.documents import Document
from handoff.readers.mapping import InvalidMapping
from handoff.readers.mapping.reader import MappedReader
from handoff.readers.mapping.scope import TooCostly
from handoff.readers.results import Entry, Header, Problem, Reading, Unreadable, problem_of
from handoff.readers.sources import Source, damage_as_unreadable, open_zip, unpack
from handoff.readers.table import READERS, Reader, all_readers
from scoring.format import parse_chain
from scoring.values import InvalidValue, as_name, as_object

_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson", ".parquet"}
_OTHER_WORKBOOKS = {".xls", ".xlsb", ".ods", ".numbers"}
_CHAIN_CONSTANTS = {"experiment", "id", "task", "model", "condition", "repeat"}
_UNKNOWN_SHAPE = "not a format that is read by itself; draft a mapping with `handoff mapping`"


def read(
    sources: Iterable[Source],
    mapping: Any = None,
    constants: Mapping[str, str] | None = None,
) -> Iterator[Reading | Header | Problem]:
    """Streams every chain and problem, file by file. Bad input never raises.

    `mapping` is a mapping's JSON. Each of `constants` sets a label or factor of every chain.
    """
    with unpacked(sources) as (files, problems):
        yield from problems
        if mapping is None:
            by_path = {source.path: source for source in files}
            for source in files:
                yield from _parsed(_read_file(source, by_path), source, constants or {})
            return
        try:
            yield from _read_mapped(files, MappedReader(mapping), constants or {})
        except (InvalidMapping, TooCostly) as error:
            yield Problem("", "mapping", str(error))


def by_recognition(sources: Iterable[Source]) -> tuple[list[str], list[str]]:
    """The names of the files that a built-in reader knows, and of those that need a mapping."""
    known: list[str] = []
    unknown: list[str] = []
    with unpacked(sources) as (files, _):
        for source in files:
            with suppress(Unreadable):
                (known if choose_reader(Document(source)) else unknown).append(source.name)
    return known, unknown


@contextmanager
def unpacked(sources: Iterable[Source]) -> Iterator[tuple[list[Source], list[Problem]]]:
    """The files that may hold results, and what was left out. They open only within the block."""
    files, problems = [], []
    with ExitStack() as resources:
        for source in sources:
            for item in _files_in(source, resources):
                if isinstance(item, Problem):
                    problems.append(item)
                elif is_clutter(item):
                    problems.append(Problem(item.path, "", "not a result file", "ignored"))
                else:
                    files.append(item)
        yield files, problems


def _files_in(source: Source, resources: ExitStack) -> Iterator[Source | Problem]:
    def is_one_file(archive: ZipFile) -> bool:
        is_spreadsheet = workbooks.is_workbook(archive) or source.suffix in _OTHER_WORKBOOKS
        return is_spreadsheet or bool(_archive_reader(archive))

    for item in unpack(source, resources, is_one_file):
        if isinstance(item, Problem) or _is_system_file(item):
            yield item
            continue
        try:
            with damage_as_unreadable():
                yield from _as_text(item, resources)
        except Unreadable as error:
            yield problem_of(item.path, error)


def _as_text(source: Source, resources: ExitStack) -> Iterator[Source | Problem]:
    """A workbook as its sheets, Parquet as JSON Lines, and any other file as it is."""

    def scratch() -> Path:
        return Path(resources.enter_context(TemporaryDirectory(prefix="handoff-")))

    if source.starts_with(parquet.MAGIC):
        yield parquet.as_json_lines(source, scratch())
        return
    if source.is_zip:
        with source.open() as stream, open_zip(stream) as archive:
            if workbooks.is_workbook(archive):
                yield from workbooks.sheets_of(source, archive, scratch())
                return
    if source.suffix == ".xlsx":
        raise Unreadable("this workbook cannot be read; save it again, with no password")
    if source.suffix in _OTHER_WORKBOOKS:
        yield Problem(source.path, "", "to have this workbook read, save it as .xlsx", "ignored")
    else:
        yield source


def _read_mapped(
    files: list[Source], reader: MappedReader, constants: Mapping[str, str]
) -> Iterator[Reading | Header | Problem]:
    yield from reader.load_joins(files)
    for source in files:
        if reader.selects(source):
            yield from _parsed(reader.read(Document(source)), source, constants)
        elif not reader.is_joined(source):
            yield Problem(source.path, "", "not among the mapping's files", "ignored")
    if any(map(reader.selects, files)):
        yield from reader.notes()
    else:
        yield Problem("", "mapping", "files: none of the files is one that it reads chains from")


def _parsed(
    items: Iterator[Entry | Header | Problem], source: Source, constants: Mapping[str, str]
) -> Iterator[Reading | Header | Problem]:
    try:
        for item in items:
            yield _parse(item, source, constants) if isinstance(item, Entry) else item
    except Unreadable as error:
        yield problem_of(source.path, error)
    except InvalidValue as error:
        yield Problem(source.path, "", str(error))


def _read_file(source: Source, files: Mapping[str, Source]) -> Iterator[Entry | Header | Problem]:
    document = Document(source)
    reader = choose_reader(document)
    if reader is not None:
        for item in reader.read(document, files):
            if isinstance(item, Entry):
                item.format = reader.name
            yield item
    elif not document.is_table and not document.is_lines and document.first in ([], {}):
        yield Problem(source.path, "", "holds no records", "ignored")
    else:
        yield Problem(source.path, "", _UNKNOWN_SHAPE, "unknown")


def choose_reader(document: Document) -> Reader | None:
    if document.source.is_zip:
        with damage_as_unreadable(), document.source.open() as stream, ZipFile(stream) as archive:
            reader = _archive_reader(archive)
        if reader is None:
            raise Unreadable("a zip inside a zip is not opened; upload it by itself")
        return reader
    if document.is_table:
        return None
    readers = (reader for reader in all_readers() if reader.recognises(document))
    return _text_reader(document) or next(readers, None)


def _text_reader(document: Document) -> Reader | None:
    with damage_as_unreadable(), document.text() as text, suppress(UnicodeError):
        start = text.read(200).lstrip()
        return next((r for r in READERS if r.recognises_text and r.recognises_text(start)), None)
    return None


def _archive_reader(archive: ZipFile) -> Reader | None:
    return next(
        (r for r in all_readers() if r.recognises_archive and r.recognises_archive(archive)), None
    )


def _is_system_file(source: Source) -> bool:
    """`~$` marks the lock that Excel keeps beside an open workbook."""
    is_hidden = source.name.startswith((".", "~$")) and not source.is_sheet
    return is_hidden or "__MACOSX" in PurePosixPath(source.path).parts


def is_clutter(source: Source) -> bool:
    """A system file, or one that neither its name nor its first character marks as data."""
    if _is_system_file(source):
        return True
    document = Document(source)
    try:
        if source.suffix in _JSON_SUFFIXES or document.is_table or source.is_zip:
            return False
        with damage_as_unreadable(), document.text() as text:
            start = "".join(text.read(200).split())
    except Unreadable:
        return False  # reading it will name the damage
    except UnicodeError:
        return True
    return not start.startswith(('{"', '[{"')) and not _text_reader(document)


def _parse(entry: Entry, source: Source, constants: Mapping[str, str]) -> Reading | Problem:
    try:
        data = dict(as_object(entry.data, "chain"))
        for name, value in constants.items():
            if name in _CHAIN_CONSTANTS:
                data[name] = value
            else:
                data["factors"] = as_object(data.get("factors"), "factors") | {name: value}
        experiment = as_name(data.pop("experiment", None))
        return Reading(parse_chain(data), source.path, entry.where, experiment, entry.format)
    except InvalidValue as error:
        return Problem(source.path, entry.where, str(error))
