"""A small copy of an upload, so that trying a mapping takes the same short time at any size."""

import json
import random
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.mapping.samples import one_of_each_name
from handoff.readers.reading import unpacked
from handoff.readers.results import Problem, Unreadable, problem_of
from handoff.readers.sources import Source, damage_as_unreadable, from_bytes

MAX_FILES = 300
MAX_BYTES = 5 * 2**20
MAX_RECORDS = 2_000
_BYTES_A_FILE = 2**17
_LINES_A_FILE = 20
# Below these sizes a document or list is likely to be one chain, or one chain's stages.
_SMALL_DOCUMENT = 2**20
_FEW_ITEMS = 30


@dataclass(frozen=True)
class Excerpt:
    """`files` are unpacked. `left_out` counts the missing ones, and `cut` the shortened."""

    files: list[Source]
    problems: list[Problem]
    left_out: int
    cut: int
    # The paths of the files that are known not to be shortened.
    whole: frozenset[str] = frozenset()


def excerpt_of(sources: list[Source]) -> Excerpt:
    """All of a small upload; of a large one, the start of files from all over it."""
    chosen = _spread(sources)[:MAX_FILES]
    copies: dict[Source, bytes] = {}
    whole = set()
    with unpacked(sorted(chosen, key=lambda source: source.path)) as (files, problems):
        ranked = _spread(files)[:MAX_FILES]
        room, cut, tried = MAX_BYTES, 0, 0
        fits = sum(source.size for source in ranked) <= MAX_BYTES
        lines = max(MAX_RECORDS // max(len(ranked), 1), _LINES_A_FILE)
        for source in ranked:
            if room <= 0:
                break
            share = max(room if fits else room // (len(ranked) - tried), _BYTES_A_FILE)
            tried += 1
            try:
                copies[source], is_cut = _start_of(source, share, lines)
            except Unreadable as error:
                problems.append(problem_of(source.path, error))
                continue
            room, cut = room - len(copies[source]), cut + is_cut
            if not is_cut:
                whole.add(source.path)
    # Sizes keep their proportions, since the draft takes the shape that holds most data.
    scale = sum(source.size for source in copies) // MAX_BYTES + 1
    kept = [
        replace(from_bytes(source.path, copies[source]), size=source.size // scale)
        for source in files
        if source in copies
    ]
    left_out = len(sources) - len(chosen) + len(files) - tried
    return Excerpt(kept, problems, left_out, cut, frozenset(whole))


def _spread(sources: list[Source]) -> list[Source]:
    """One of each kind of name first, as a summary or a file of scores is; then at random."""
    shuffled = random.Random(0).sample(sources, len(sources))
    kinds = one_of_each_name(shuffled)
    largest = sorted(kinds, key=lambda source: -source.size)
    return list(dict.fromkeys([*(largest if len(kinds) <= MAX_FILES // 3 else []), *shuffled]))


def _start_of(source: Source, size: int, lines: int) -> tuple[bytes, bool]:
    """The copy, and whether it is shorter than the file."""
    document = Document(source)
    with damage_as_unreadable(), source.open() as stream:
        content = stream.read(max(size, _SMALL_DOCUMENT) + 1)
    if not source.is_zip and (document.is_table or document.is_lines):
        return _first_rows(document, size, lines)
    if len(content) <= max(size, _SMALL_DOCUMENT):
        return content, False
    whole = json.dumps(document.first)
    with suppress(RecursionError):
        short = json.dumps(_trimmed(document.first, size / len(whole)))
        return short.encode(), short != whole
    return whole.encode(), False


def _first_rows(document: Document, size: int, count: int) -> tuple[bytes, bool]:
    kept: list[str] = []
    is_cut, length = False, 0
    for row in document.rows():
        if is_cut := len(kept) > count or (len(kept) > 1 and length > size):
            break
        kept.append(row)
        length += len(row)
    return "".join(kept).encode(document.encoding, "surrogateescape"), is_cut


def _trimmed(value: Any, share: float) -> Any:
    """The first part of each long list or object. What it keeps of one, it keeps whole."""
    if not isinstance(value, dict | list):
        return value
    items = value.items() if isinstance(value, dict) else enumerate(value)
    if len(value) > _FEW_ITEMS:
        kept = dict(islice(items, max(3, min(int(len(value) * share), MAX_RECORDS))))
    else:
        kept = {key: _trimmed(item, share) for key, item in items}
    return kept if isinstance(value, dict) else list(kept.values())
