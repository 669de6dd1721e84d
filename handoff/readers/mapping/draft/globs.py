"""Patterns that pick some of an upload's files."""

import glob
from pathlib import PurePosixPath

from handoff.readers.mapping.draft.profile import Sampled
from handoff.readers.mapping.language import MAX_GLOBS
from handoff.readers.mapping.records import selects
from handoff.readers.sources import Source


def globs_for(documents: list[Sampled], others: list[Source]) -> list[str]:
    """The fewest patterns that take these files, and any like them, but none of the others."""
    own = [document.source.path for document in documents]
    wanted = sorted({_tail(path, [other.path for other in others]) for path in own})
    unwanted = sorted({"!" + _tail(other.path, own) for other in others})
    return (wanted if len(wanted) < len(unwanted) else unwanted)[:MAX_GLOBS]


def names_for(documents: list[Sampled], others: list[Source]) -> list[str]:
    paths = [other.path for other in others]
    return sorted({_tail(document.source.path, paths) for document in documents})[:MAX_GLOBS]


def _tail(path: str, others: list[str]) -> str:
    """Its name or, where another file has that name too, as many of its folders as it takes."""
    parts = PurePosixPath(path).parts
    namesakes = [other for other in others if other.lower().endswith(parts[-1].lower())]
    tails = (glob.escape("/".join(parts[-size:])) for size in range(1, len(parts) + 1))
    fitting = (tail for tail in tails if not any(selects([tail], other) for other in namesakes))
    return next(fitting, glob.escape(path))
