"""A short name for the shape of an upload, by which a saved mapping is offered again."""

import hashlib
from collections.abc import Iterable

from handoff.readers.mapping.draft.layout import families_of
from handoff.readers.mapping.samples import sample_files
from handoff.readers.reading import unpacked
from handoff.readers.sources import Source
from scoring.values import to_json


def fingerprint(sources: Iterable[Source]) -> str | None:
    """Where the records are and which fields all of them have; None where nothing can be read.

    File names, values, the order of fields and the numbers in their names do not count.
    """
    with unpacked(sources) as (files, _):
        families, _twins = families_of(sample_files(files, 40))
    if not families:
        return None
    shape = to_json([families[0].layout, sorted(families[0].common_names())])
    return hashlib.sha256(shape.encode(errors="replace")).hexdigest()[:16]
