"""An output's reasoning set apart from its answer, each with the marks that fall in it."""

from collections.abc import Sequence
from dataclasses import replace

from handoff.views.transcript.passages import Mark, Passage, marked
from scoring.rules.edits import Edited, Span
from scoring.rules.reasoning import thoughts


def set_apart(text: str, marks: Sequence[Mark], whole: str) -> tuple[Passage | None, Passage]:
    """The reasoning, if there is any, and the answer. The tags show only where one is marked."""
    if not (found := thoughts(text)):
        return None, marked(text, marks, whole)
    tagged = [(thought.start, thought.end) for thought in found]
    answer = _trimmed(text, _outside(text, tagged))
    reasoning = _trimmed(text, [thought.inner for thought in found])
    if not all(_touches(mark, answer + reasoning) for mark in marks):
        reasoning = tagged
    # A mark that lies in both is linked to in the answer.
    unlinked = [replace(mark, anchor="") if _touches(mark, answer) else mark for mark in marks]
    shown = _joined(text, reasoning, unlinked, whole) if reasoning else None
    return shown, _joined(text, answer, marks, whole)


def split(text: str) -> tuple[str, str]:
    """The reasoning and the answer, without the tags."""
    if not (found := thoughts(text)):
        return "", text
    tagged = [(thought.start, thought.end) for thought in found]
    parts = [thought.inner for thought in found], _outside(text, tagged)
    reasoning, answer = ("\n\n".join(text[a:b] for a, b in _trimmed(text, p)) for p in parts)
    return reasoning, answer


def _outside(text: str, spans: list[Span]) -> list[Span]:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _trimmed(text: str, spans: list[Span]) -> list[Span]:
    parts = [(start, text[start:end].rstrip()) for start, end in spans]
    return [(at + len(part) - len(part.lstrip()), at + len(part)) for at, part in parts if part]


def _touches(mark: Mark, spans: list[Span]) -> bool:
    return any(mark.start < end and mark.end > start for start, end in spans)


def _joined(text: str, spans: list[Span], marks: Sequence[Mark], whole: str) -> Passage:
    cuts = ((a, b, "\n\n" if a > 0 and b < len(text) else "") for a, b in _outside(text, spans))
    kept = Edited(text, cuts)
    moved = [
        replace(mark, start=kept.forward(mark.start), end=kept.forward(mark.end))
        for mark in marks
        if _touches(mark, spans)
    ]
    return marked(kept.text, moved, whole)
