"""The words around a mention, within its sentence."""

import re
from functools import lru_cache
from typing import NamedTuple

from scoring.facts.finding.scan import WORD, Mention, Scan
from scoring.facts.vocabulary.english import STOP, stem
from scoring.facts.vocabulary.languages import FUNCTION_WORDS

_BREAK = re.compile(r"(?<!\b[dm]r)(?<!\bms)(?<!\bmrs)[.!?;](?=[\s\u3000-\u9fff])|\n|\", *\"|, \"")
_REACH, _WORDS = 90, 5
_ASCII_WORD = re.compile("[a-z0-9]+")


class Context(NamedTuple):
    """`before` and `after` are stems of telling words, nearest first."""

    before: tuple[str, ...]
    after: tuple[str, ...]
    words: frozenset[str]
    # The very next words on each side, of any sort.
    frame: tuple[tuple[str, ...], tuple[str, ...]]
    # Whether it is the value of a field, as in "Budget: $35".
    is_labelled: bool


def context(text: Scan, mention: Mention) -> Context:
    low = text.low
    left = low[max(mention.start - _REACH, 0) : mention.start]
    right = low[mention.end : mention.end + _REACH]
    return _between(left, right, text.language or "en")


@lru_cache(maxsize=1024)
def _between(left: str, right: str, language: str) -> Context:
    left, right = _BREAK.split(left)[-1], _BREAK.split(right, 1)[0]
    word = _ASCII_WORD if left.isascii() and right.isascii() else WORD
    earlier, later = word.findall(left)[::-1], word.findall(right)
    idle = STOP if language == "en" else FUNCTION_WORDS.get(language, STOP)
    before, after = (
        tuple([stem(w) for w in side if w not in idle and not w[0].isdigit()][:_WORDS])
        for side in (earlier, later)
    )
    frame = tuple(earlier[:2]), tuple(later[:2])
    is_labelled = left.rstrip(' "').endswith((":", "=", "|"))
    return Context(before, after, frozenset(before + after), frame, is_labelled)
