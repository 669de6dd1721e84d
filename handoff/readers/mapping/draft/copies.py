"""Files of one shape that only repeat another's runs: checkpoints, and twins in another format."""

from collections import defaultdict
from functools import cache
from pathlib import PurePosixPath

from handoff.readers.mapping.columns import spread
from handoff.readers.mapping.draft import texts
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.places import essence
from handoff.readers.mapping.draft.profile import Sampled
from handoff.readers.mapping.draft.runs import Runs
from handoff.readers.mapping.draft.shapes import names_in

_FIELDS = 60
# Of files that repeat each other, the greatest stays: most runs, most fields, then the original.
Fullness = tuple[int, int, bool, bool, int]


def copies_among(runs: Runs) -> list[Sampled]:
    """Two files that are equal throughout may be two conditions, unless their names say not."""
    if len(runs.documents) < 2:
        return []
    marks: dict[str, set[int]] = defaultdict(set)
    for record, mark in zip(runs.records, _marks(runs), strict=True):
        marks[record.file].add(mark)
    fullness = {d: _fullness(d, len(marks[d.source.path])) for d in runs.documents}
    yields_to = cache(lambda document, other: _yields_to(document, other, fullness))
    holders: dict[int, list[Sampled]] = defaultdict(list)
    copies = []
    for document in sorted(runs.documents, key=fullness.__getitem__, reverse=True):
        own = marks[document.source.path]
        held = [mark for mark in own if any(yields_to(document, d) for d in holders[mark][:3])]
        if own and len(held) >= 0.9 * len(own) and not _adds_a_field(document, runs):
            copies.append(document)
            continue
        for mark in own:
            holders[mark].append(document)
    return copies


def _adds_a_field(document: Sampled, runs: Runs) -> bool:
    """Then it is a later step or a grading of those runs."""
    path = document.source.path
    return any(
        {file for file, x in zip(runs.file.values, column.values, strict=True) if x is not None}
        == {path}
        for column in runs.fields
        if len(column.path) == 1
    )


def _marks(runs: Runs) -> list[int]:
    """A number for each record, from the fields that every file has."""
    files = len({record.file for record in runs.records})
    shared = [
        column
        for column in runs.fields
        if column.kind != "object" and not v.named(column, ("timestamp",))
        if len({f for f, x in zip(runs.file.values, column.values, strict=True) if x is not None})
        == files
    ][:_FIELDS]
    if not any(v.says(c, v.OUTPUT, v.TEXT, v.SCORE, v.STAGE_LIST, v.ROLES) for c in shared):
        shared = [column for column in runs.fields if column.kind != "object"][:_FIELDS]
    if not shared or "tree" in runs.layout:
        return list(range(len(runs.records)))
    sides = [
        [(x or "").lower().removesuffix(".0") for x in column.labels]
        if column.is_scalar
        else [str(x)[-300:] if not (t := list(texts.texts_in(x))) else t[-1] for x in column.values]
        for column in shared
    ]
    return list(map(hash, zip(*sides, strict=True)))


def _fullness(document: Sampled, runs: int) -> Fullness:
    fields = len(names_in(spread(document.values, 3)))
    is_plain = not v.has(document.source.name, v.COPY)
    return runs, fields, is_plain, not document.was_table, document.source.size


def _yields_to(document: Sampled, other: Sampled, fullness: dict[Sampled, Fullness]) -> bool:
    if fullness[document][:2] < fullness[other][:2]:
        return True
    own, theirs = PurePosixPath(document.source.path), PurePosixPath(other.source.path)
    same_name = essence(str(own.with_suffix(""))) == essence(str(theirs.with_suffix("")))
    is_twin = same_name and (own.suffix != theirs.suffix or fullness[document][0] > 9)
    return is_twin or v.has(f"{own.name} {theirs.name}", v.COPY, ("final",))
