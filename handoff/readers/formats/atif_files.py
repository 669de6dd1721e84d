"""Which of an upload's ATIF files are parts of another's run, and so no chains of their own."""

import posixpath
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.formats.nodes import Node, leading, peek
from handoff.readers.formats.related import surveyed
from handoff.readers.results import Entry, Unreadable
from handoff.readers.sources import Source
from scoring.values import InvalidValue


def is_trajectory(value: Any) -> bool:
    version = peek(value, "schema_version")
    return isinstance(version, str) and version.startswith("ATIF-") and "steps" in value


def resolve(reference: str, file: str, files: Mapping[str, Source]) -> str | None:
    """The upload's file that a reference means. An absolute one is looked for beside `file`."""
    reference = reference.replace("\\", "/")
    if reference.startswith("/") or ":/" in reference:
        reference = posixpath.basename(reference)
    path = posixpath.normpath(posixpath.join(posixpath.dirname(file), reference))
    return path if path in files else None


def is_part(file: str, files: Mapping[str, Source]) -> bool:
    return file in surveyed(files, is_part, lambda: _find_parts(files))


def _find_parts(files: Mapping[str, Source]) -> set[str]:
    links = {path: _links(source, files) for path, source in files.items()}
    referred = {target for targets in links.values() for target in targets}
    parts: set[str] = set()
    # Files that nothing refers to come first. Of a cycle that they do not reach, one is the root.
    for root in sorted(links, key=lambda path: path in referred):
        pending = [] if root in parts else list(links[root])
        while pending:
            path = pending.pop()
            if path != root and path not in parts:
                parts.add(path)
                pending += links[path]
    return parts


def _links(source: Source, files: Mapping[str, Source]) -> list[str]:
    """A damaged file is reported when its own turn comes."""
    references: list[str] = []
    document = Document(source)
    with suppress(Unreadable, InvalidValue, RecursionError):
        if not source.is_zip and any(map(is_trajectory, leading(document.first))):
            for entry in document.entries():
                for record in Node(entry.data).one_or_many() if isinstance(entry, Entry) else []:
                    references += _references(record)
    return [path for name in references if (path := resolve(name, source.path, files))]


def _references(trajectory: Node) -> Iterator[str]:
    children = list(trajectory["subagent_trajectories"])
    embedded = {child["trajectory_id"].name for child in children} - {None}
    for step in trajectory["steps"]:
        for result in [] if step["is_copied_context"].verdict else step["observation"]["results"]:
            for reference in result["subagent_trajectory_ref"].one_or_many():
                if reference["trajectory_id"].name not in embedded:
                    yield reference["trajectory_path"].text
    yield trajectory["continued_trajectory_ref"].text
    for child in children:
        yield from _references(child)
