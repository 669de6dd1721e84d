"""Where a text's sentences, list items and table rows begin and end."""

import re
from collections.abc import Iterator

from scoring.rules.edits import Span

MAX_CHARACTERS = 500
_SHORTENED = ("mr", "mrs", "ms", "dr", "prof", "st", "vs", "approx", "[a-z]")
_NOT_SHORTENED = "".join(rf"(?<!\b(?i:{word})\.)" for word in _SHORTENED)
_NOT_IN_A_NUMBER = r"(?<!\b[Nn]o\.(?= \d))(?<!\d\.(?= \d))"
# A line that goes on in lower case was only wrapped.
_BREAK = re.compile(
    rf"(?<=[.!?؟।]){_NOT_SHORTENED}{_NOT_IN_A_NUMBER}[\"'”’)]*(?=\s)"
    r"|(?<=[。！？])|(?<![\w,])\n|\n(?![a-z])"
)
_BULLET = re.compile(r"^[ \t]*(?:[-*+•>]|\d{1,2}[.)])[ \t]+", re.MULTILINE)
_PIECE = re.compile(
    rf"\S.{{0,{MAX_CHARACTERS - 1}}}(?<=\S)(?!\S)|\S{{1,{MAX_CHARACTERS}}}", re.DOTALL
)


def sentence_spans(text: str) -> Iterator[Span]:
    """Without a list's bullets and numbers. A sentence that runs on is given in pieces."""
    text = _BULLET.sub(lambda bullet: "\n" * len(bullet[0]), text)
    start = 0
    for end in [*(found.end() for found in _BREAK.finditer(text)), len(text)]:
        yield from (piece.span() for piece in _PIECE.finditer(text, start, end))
        start = end
