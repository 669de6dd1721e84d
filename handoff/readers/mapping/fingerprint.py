"""A short name for the shape of an upload, by which a saved mapping is offered again."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from handoff.readers.mapping.columns import spread
from handoff.readers.mapping.draft.layouts import layouts_of
from handoff.readers.mapping.draft.profile import profile_of
from handoff.readers.mapping.draft.runs import runs_of
from handoff.readers.mapping.draft.shapes import shapes_of
from handoff.readers.mapping.samples import sample_files
from handoff.readers.reading import unpacked
from handoff.readers.sources import Source
from scoring.values import to_json


def fingerprint(sources: Iterable[Source]) -> str | None:
    """Where the records are and which fields all of them have; None where nothing can be read.

    File names, values, the order of fields and the numbers in their names do not count.
    Saved mappings hold such names, so what goes into one must not change.
    """
    with unpacked(sources) as (files, _):
        shapes = shapes_of(profile_of(sample_files(files, 40)).documents.values())
    if not shapes:
        return None
    found = layouts_of(shapes[0])[0][0].keys
    layout: dict[str, object] = {key: found[key] for key in ("records", "tree") if key in found}
    values = spread(runs_of(shapes[0], layout).values, 1_500)
    counts = Counter(name for value in values for name in _names(value))
    common = sorted(name for name, count in counts.items() if count >= 0.9 * len(values))
    return hashlib.sha256(to_json([layout, common]).encode(errors="replace")).hexdigest()[:16]


def _names(value: object) -> set[str]:
    """Field names without their numbers; under numbered keys, the names inside."""
    fields = islice(value.items(), 200) if isinstance(value, dict) else ()
    inner = (item if key.isdecimal() and isinstance(item, dict) else [key] for key, item in fields)
    return {re.sub(r"\d+", "#", name) for names in inner for name in names}
