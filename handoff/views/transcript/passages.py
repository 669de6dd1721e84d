"""Texts cut into segments for a page: evidence marked, changes as a diff, long ones shortened."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from typing import Any

from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from handoff.views.transcript import markdown

SHOWN_CHARACTERS = 10_000
_CONTEXT = 300
_DIFF_CONTEXT = 70
# The matcher is quadratic, so a longer change is compared by lines, or else shown whole.
_MAX_DIFF_PARTS = 3_000
_MAX_DIFF_CHARACTERS = 300_000
_LAYERS = {"changed": 3, "fail": 2, "invented": 1, "sentence": -1}
_WORDS = re.compile(r"\s+|\w+(?:[.,]\d+)*|.")
_LINES = re.compile(r"(?s).+?(?:[.!?]\s|\n|$)")


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    kind: str
    title: str
    anchor: str = ""
    note: str = ""  # a few words shown after it


@dataclass(frozen=True)
class Segment:
    """`kind` is "" for plain text, a mark's kind, "del" or "ins".

    The text of a "gap" or a "fold" says what is left out there.
    """

    text: str
    kind: str = ""
    title: str = ""
    anchors: tuple[str, ...] = ()
    note: str = ""


@dataclass(frozen=True)
class Passage:
    """`whole` is the address of the full text, where some of it is left out."""

    segments: list[Segment]
    whole: str = ""

    @property
    def is_long(self) -> bool:
        """Whether it may run past ten lines of a narrow column."""
        return sum(len(each.text) + 30 * each.text.count("\n") for each in self.segments) > 300

    @property
    def is_marked(self) -> bool:
        return any(segment.title for segment in self.segments)

    @property
    def is_markdown(self) -> bool:
        return any(markdown.is_markdown(segment.text) for segment in self.segments)

    def plain(self) -> SafeString:
        pieces = enumerate(self._pieces())
        return mark_safe("".join(self._wrap(index, escape(text), True) for index, text in pieces))

    @cached_property
    def formatted(self) -> SafeString | None:
        """None where it is not Markdown, or would lose words if it were read as such."""
        html = markdown.render(self._pieces(), self._wrap) if self.is_markdown else None
        return None if html is None else mark_safe(html)

    def _pieces(self) -> list[str]:
        return ["" if each.kind in ("gap", "fold") else each.text for each in self.segments]

    def _wrap(self, index: int, escaped: str, is_start: bool) -> str:
        segment, text = self.segments[index], mark_safe(escaped)
        if segment.kind == "gap" and self.whole:
            link = '<a class="gap" href="{}">{}: open the whole text</a>'
            return format_html(link, self.whole, segment.text)
        if segment.kind in ("gap", "fold"):
            return format_html('<span class="{}">{}</span>', segment.kind, segment.text)
        if segment.kind in ("del", "ins"):
            return format_html("<{0}>{1}</{0}>", segment.kind, text)
        if segment.kind == "sentence":
            return format_html('<span class="sentence">{}</span>', text)
        if not segment.kind:
            return text
        names = [(name,) for name in segment.anchors if is_start]
        anchors = format_html_join("", '<span class="anchor" id="{}"></span>', names)
        note = format_html(' data-note="{}"', segment.note) if segment.note and is_start else ""
        mark = '<mark class="{}" title="{}"{}>{}{}</mark>'
        return format_html(mark, segment.kind, segment.title, note, anchors, text)


def marked(text: str, marks: Sequence[Mark] = (), whole: str = "") -> Passage:
    """Where marks overlap, a change or a failure shows over the others."""
    cuts = sorted({0, len(text), *(edge for mark in marks for edge in (mark.start, mark.end))})
    segments = []
    for start, end in pairwise(cuts):
        over = [mark for mark in marks if mark.start <= start < mark.end]
        over.sort(key=lambda mark: _LAYERS.get(mark.kind, 0), reverse=True)
        segments.append(
            Segment(
                text[start:end],
                over[0].kind if over else "",
                ", ".join(mark.title for mark in over if mark.title),
                tuple(mark.anchor for mark in over if mark.anchor and mark.start == start),
                ", ".join(mark.note for mark in over if mark.note and mark.end == end),
            )
        )
    return Passage(_shortened(segments), whole)


def fields(
    values: dict[str, Any], whole: str, marks: Callable[[str], list[Mark]]
) -> list[tuple[str, Passage]]:
    """Fields that the format does not know, each as text or as JSON, indented if it is nested."""

    def text(value: Any) -> str:
        if isinstance(value, str):
            return value.strip("\n")
        items = value.values() if isinstance(value, dict) else value
        is_nested = isinstance(value, dict | list) and any(type(i) in (dict, list) for i in items)
        return json.dumps(value, ensure_ascii=False, indent=2 if is_nested else None)

    texts = {name: text(value) for name, value in values.items()}
    return [(name, marked(each, marks(each), whole)) for name, each in texts.items()]


def difference(before: str, after: str, whole: str = "", *, fold: bool = False) -> Passage:
    """Word by word. With `fold`, only a little of what is unchanged stays around each change."""
    head = _shared_words(before, after)
    tail = _shared_words(before[head:][::-1], after[head:][::-1])
    old, new = before[head : len(before) - tail], after[head : len(after) - tail]
    pieces = [(before[:head], ""), *_changes(old, new), (before[len(before) - tail :], "")]
    segments: list[Segment] = []
    for text, kind in pieces:
        if segments and not kind and not segments[-1].kind:
            text = segments.pop().text + text
        segments += [Segment(text, kind)] * bool(text)
    return Passage(_shortened(list(_folded(segments)) if fold else segments), whole)


def _shared_words(a: str, b: str) -> int:
    """The length of the shared start, without a word that only begins the same."""
    ends = range(1, min(len(a), len(b)) + 1)
    shared = bisect_left(ends, True, key=lambda end: a[:end] != b[:end])
    return shared - len(re.split(r"\s", a[max(shared - 40, 0) : shared])[-1])


def _changes(old: str, new: str) -> list[tuple[str, str]]:
    for parts in (_WORDS, _LINES) if len(old) + len(new) <= _MAX_DIFF_CHARACTERS else ():
        a, b = parts.findall(old), parts.findall(new)
        if max(len(a), len(b)) > _MAX_DIFF_PARTS:
            continue
        changes = []
        for step, i1, i2, j1, j2 in SequenceMatcher(str.isspace, a, b).get_opcodes():
            removed, added = "".join(a[i1:i2]), "".join(b[j1:j2])
            changes += [(removed, "")] if step == "equal" else [(removed, "del"), (added, "ins")]
        return changes
    return [(old, "del"), (new, "ins")]


def _folded(segments: list[Segment]) -> Iterator[Segment]:
    for index, segment in enumerate(segments):
        text = segment.text
        if segment.kind or len(text) < 4 * _DIFF_CONTEXT:
            yield segment
            continue
        start, end = text[:_DIFF_CONTEXT], text[-_DIFF_CONTEXT:]
        start = start.rsplit(None, 1)[0] if index and start.strip() else ""
        end = end.split(None, 1)[-1] if index < len(segments) - 1 and end.strip() else ""
        hidden = len(text) - len(start) - len(end)
        yield from (Segment(start), Segment(f"{hidden:,} characters unchanged", "fold"))
        yield Segment(end)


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
