"""The sentence that holds a fact, or that stands in its place."""

import re
from dataclasses import dataclass

from handoff.views.transcript.passages import Mark, Passage, marked
from handoff.views.transcript.places import Place
from scoring.rules.text import Span

VERBS = {"output": "wrote", "handoff": "handed on"}
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_REACH = 240
_SEARCHED_CHARACTERS = 20_000


@dataclass(frozen=True)
class Quote:
    source: str
    passage: Passage
    place: Place


def sentence_around(text: str, mark: Mark) -> tuple[Span, bool, bool]:
    """Its span, and whether it was cut at its start and at its end because it runs on."""
    earliest = max(mark.start - _REACH, 0)
    breaks = [found.end() for found in _SENTENCE_BREAK.finditer(text, earliest, mark.start)]
    latest = min(mark.end, mark.start + _REACH) + _REACH
    closing = _SENTENCE_BREAK.search(text, mark.end, latest)
    start = breaks[-1] if breaks else earliest
    end = closing.start() if closing else min(latest, len(text))
    return (start, end), bool(start and not breaks), not closing and end < len(text)


def sentence(text: str, mark: Mark) -> Passage:
    (start, end), is_cut_before, is_cut_after = sentence_around(text, mark)
    before, after = "…" * is_cut_before, "…" * is_cut_after
    shift = len(before) - start
    inside = Mark(mark.start + shift, min(mark.end, end) + shift, mark.kind, mark.title)
    return marked(before + text[start:end] + after, [inside])


def nearest(text: str, like: Passage) -> Passage:
    """The text's sentence that has most words in common with the passage."""
    words = _words("".join(segment.text for segment in like.segments))
    sentences = _SENTENCE_BREAK.split(text[:_SEARCHED_CHARACTERS])
    best = max(sentences, key=lambda s: (len(words & _words(s)), bool(s.strip()))).strip()
    return marked(best[: 2 * _REACH] + "…" * (len(best) > 2 * _REACH))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
