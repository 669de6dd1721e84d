"""Files that belong together: one run's records in several of them, and a log's companions."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from handoff.readers.documents import Document
from handoff.readers.formats.nodes import Node
from handoff.readers.results import Problem, Unreadable
from handoff.readers.sources import Source
from scoring.values import InvalidValue

Files = Mapping[str, Source]
Recogniser = Callable[[Document], bool]
# A file's records, each with the name of its run.
Keyed = Iterator[tuple[str, Node] | Problem]
Result = TypeVar("Result")

_SURVEYS: WeakKeyDictionary[Source, tuple[list[str], dict[Hashable, Any]]] = WeakKeyDictionary()


def surveyed(files: Files, name: Hashable, survey: Callable[[], Result]) -> Result:
    """A survey reads every file, so it is made once an upload, and kept by its first file."""
    first, paths = next(iter(files.values())), list(files)
    if first not in _SURVEYS or _SURVEYS[first][0] != paths:
        _SURVEYS[first] = (paths, {})
    made = _SURVEYS[first][1]
    if name not in made:
        made[name] = survey()
    result: Result = made[name]
    return result


def documents(files: Files, recognises: Recogniser) -> Iterator[Document]:
    """The files of one format. A damaged one is reported when its own turn comes."""
    for source in files.values():
        document, known = Document(source), False
        with suppress(Unreadable):
            known = not source.is_zip and not document.is_table and recognises(document)
        if known:
            yield document


def runs(
    document: Document, files: Files, recognises: Recogniser, keyed: Callable[[Document], Keyed]
) -> Iterator[tuple[str, list[Node]] | Problem]:
    """This file's problems, then each run that begins in it, with its records from all files."""
    file = document.source.path
    own: defaultdict[str, list[Node]] = defaultdict(list)
    for item in keyed(document):
        if isinstance(item, Problem):
            yield item
        else:
            own[item[0]].append(item[1])
    holders = surveyed(files, recognises, lambda: _holders(files, recognises, keyed))
    begun = {name: found for name, found in own.items() if holders.get(name, [file])[0] == file}
    for path in dict.fromkeys(path for name in begun for path in holders.get(name, [])[1:]):
        for name, node in _whole_records(Document(files[path]), keyed):
            if name in begun:
                begun[name].append(Node(node.value, f"{path}: {node.path}"))
    yield from begun.items()


def among(files: Files, recognises: Recogniser) -> bool:
    return surveyed(files, (among, recognises), lambda: any(documents(files, recognises)))


def companion(document: Document, files: Files, of: Recogniser, what: str) -> Problem:
    """Beside its logs it is passed over. Without them, a mapping may still find results in it."""
    file = document.source.path
    if among(files, of):
        return Problem(file, "", f"holds no runs: {what}", "ignored")
    message = f"{what}; add the logs, or draft a mapping with `handoff mapping`"
    return Problem(file, "", message, "unknown")


def _holders(
    files: Files, recognises: Recogniser, keyed: Callable[[Document], Keyed]
) -> dict[str, list[str]]:
    """The files of each run that has several, the one nearest the upload's top first."""
    holders = defaultdict(list)
    for document in documents(files, recognises) if len(files) > 1 else []:
        for name in {name for name, _ in _whole_records(document, keyed)}:
            holders[name].append(document.source.path)
    return {
        name: sorted(paths, key=lambda path: path.count("/"))
        for name, paths in holders.items()
        if len(paths) > 1
    }


def _whole_records(
    document: Document, keyed: Callable[[Document], Keyed]
) -> Iterator[tuple[str, Node]]:
    with suppress(Unreadable, InvalidValue, RecursionError):
        yield from (item for item in keyed(document) if not isinstance(item, Problem))
