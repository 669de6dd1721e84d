"""A text's sentences, as a template holds them."""

import re
from collections.abc import Iterator

from scoring.rules.edits import Span

Template = frozenset[str]

_BREAK = re.compile(r"[.!?:](?:\s+|\Z)|[\n。！？：]\s*")


def sentences(text: str) -> Iterator[tuple[str, Span]]:
    start = 0
    for end in (*(found.end() for found in _BREAK.finditer(text)), len(text)):
        if sentence := text[start:end].strip():
            yield sentence, (start, end)
        start = end
