"""Which files of an upload are alike, by the names of their fields."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

from handoff.readers.mapping.columns import spread
from handoff.readers.mapping.draft.profile import Sampled
from handoff.readers.mapping.draft.runs import Runs

MAX_SHAPES = 30
_DEPTH = 4
_NUMBER = re.compile(r"\d+")


def shapes_of(documents: Iterable[Sampled]) -> list[list[Sampled]]:
    """Those with most data first."""
    shapes: list[tuple[set[str], list[Sampled]]] = []
    for document in sorted(documents, key=lambda each: -each.source.size):
        if not (values := document.values):
            continue
        names = names_in(spread(values, 12))
        top = names_in(values[:3], 1)
        # A file that is one run may lack most of what its neighbours have, if the run broke.
        is_short = len(values) == 1 and len(top) > 4
        fitting = (
            found
            for known, found in shapes
            if alike(known, names)
            or (len(top) > 7 and top == names_in(found[0].values[:3], 1))
            or (is_short and len(found) > 2 and len(top & known) > 0.7 * len(top))
        )
        members = next(fitting, None)
        if members is not None:
            members.append(document)
        elif len(shapes) < 10 * MAX_SHAPES:
            shapes.append((names, [document]))
    ordered = [sorted(members, key=lambda each: each.source.path) for _, members in shapes]
    return sorted(ordered, key=lambda members: -size_of(members))[:MAX_SHAPES]


def variants_of(runs: Runs) -> list[list[Sampled]]:
    """Files that are wrapped alike, apart by the fields of their records."""
    values: dict[str, list[Any]] = {document.source.path: [] for document in runs.documents}
    for record in runs.records:
        values[record.file].append(record.value)
    if runs.layout.get("across_files") or len(runs.records) < 2 * len(values):
        return [runs.documents]
    variants: list[tuple[set[str], list[Sampled]]] = []
    for document in runs.documents:
        names = names_in(spread(values[document.source.path], 30), 1)
        close = (
            found for known, found in variants if len(known & names) >= 0.75 * len(known | names)
        )
        if (members := next(close, None if names or not variants else variants[0][1])) is None:
            variants.append((names, members := []))
        members.append(document)
    return [members for _, members in variants] if len(variants) < 7 else [runs.documents]


def size_of(documents: Iterable[Sampled]) -> int:
    return sum(document.source.size for document in documents)


def names_in(values: Iterable[Any], depth: int = _DEPTH, prefix: str = "") -> set[str]:
    """The paths of fields, without their numbers and without keys that are data."""
    names: set[str] = set()
    for value in values if depth else ():
        if isinstance(value, list):
            names |= names_in(value[:2], depth - 1, prefix)
        elif isinstance(value, dict) and is_keyed(value):
            names |= names_in(islice(value.values(), 2), depth - 1, f"{prefix}*.")
        elif isinstance(value, dict):
            for key, item in islice(value.items(), 200):
                names.add(name := prefix + _NUMBER.sub("#", key))
                if isinstance(item, dict | list):
                    names |= names_in([item], depth - 1, f"{name}.")
    return names


def is_keyed(value: dict[str, Any]) -> bool:
    """Whether its keys are data, such as ids or conditions: its values are all alike."""
    items = [item for item in islice(value.values(), 12) if item is not None]
    if not all(isinstance(item, dict | list) for item in items) or len({*map(type, items)}) != 1:
        return False
    shapes = [names_in([item], 2) for item in items if item]
    return len(items) > 1 and all(resembles(shapes[0], other) for other in shapes[1:])


def alike(first: set[str], second: set[str]) -> bool:
    return 2 * len(first & second) >= len(first | second)


def resembles(first: set[str], second: set[str]) -> bool:
    """Also where one has much more, as a relay's record has beside its baseline's."""
    fewest = min(len(first), len(second))
    return first == second or 2 * len(first & second) >= max(fewest, 1)
