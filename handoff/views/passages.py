"""Texts cut into segments for a page: evidence marked, changes as a diff, long ones shortened."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any

SHOWN_CHARACTERS = 6_000
_CONTEXT = 300
# The matcher is quadratic; a longer change shows as one removal and one insertion.
_MAX_DIFF_WORDS = 3_000
_WORDS = re.compile(r"\s+|\w+(?:[.,]\d+)*|.")


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    kind: str
    title: str
    anchor: str = ""


@dataclass(frozen=True)
class Segment:
    """`kind` is "" for plain text, a mark's kind, "del", "ins", or "gap" for text left out."""

    text: str
    kind: str = ""
    title: str = ""
    anchors: tuple[str, ...] = ()


@dataclass(frozen=True)
class Passage:
    """`whole` is the address of the full text, where some of it is left out."""

    segments: list[Segment]
    whole: str = ""


def marked(text: str, marks: Sequence[Mark] = (), whole: str = "") -> Passage:
    """Where marks overlap, a failure shows over the others."""
    cuts = sorted({0, len(text), *(edge for mark in marks for edge in (mark.start, mark.end))})
    segments = []
    for start, end in pairwise(cuts):
        over = sorted(
            (m for m in marks if m.start <= start < m.end), key=lambda m: m.kind != "fail"
        )
        segments.append(
            Segment(
                text[start:end],
                over[0].kind if over else "",
                ", ".join(mark.title for mark in over),
                tuple(mark.anchor for mark in over if mark.anchor and mark.start == start),
            )
        )
    return Passage(_shortened(segments), whole)


def fields(values: dict[str, Any], whole: str) -> list[tuple[str, Passage]]:
    """Fields that the format does not know, each as text or as indented JSON."""

    def text(value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)

    return [(name, marked(text(value), (), whole)) for name, value in values.items()]


def difference(before: str, after: str, whole: str = "") -> Passage:
    """Word by word. The shared start and end are set aside first, which makes most diffs tiny."""
    old, new = _WORDS.findall(before), _WORDS.findall(after)
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    removed, added = old[head : len(old) - tail], new[head : len(new) - tail]
    steps = [("replace", 0, len(removed), 0, len(added))]
    if max(len(removed), len(added)) <= _MAX_DIFF_WORDS:
        steps = list(SequenceMatcher(str.isspace, removed, added).get_opcodes())
    pieces = [(old[:head], "")]
    for step, i1, i2, j1, j2 in steps:
        if step == "equal":
            pieces.append((removed[i1:i2], ""))
        else:
            pieces += [(removed[i1:i2], "del"), (added[j1:j2], "ins")]
    pieces.append((old[len(old) - tail :], ""))
    segments = [Segment("".join(words), kind) for words, kind in pieces if words]
    return Passage(_shortened(segments), whole)


def _shared_start(old: list[str], new: list[str]) -> int:
    differing = (i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _shortened(segments: list[Segment]) -> list[Segment]:
    """Keeps the start of a long text, and from there on only what is around each mark."""
    kept = []
    room = SHOWN_CHARACTERS
    for segment in segments:
        text = segment.text
        head = max(room, _CONTEXT)
        room -= len(text)
        if len(text) <= head + 2 * _CONTEXT:
            kept.append(segment)
            continue
        kept += [
            Segment(text[:head], segment.kind, segment.title, segment.anchors),
            Segment(f"{len(text) - head - _CONTEXT:,} characters left out", "gap"),
            Segment(text[-_CONTEXT:], segment.kind, segment.title),
        ]
    return kept
