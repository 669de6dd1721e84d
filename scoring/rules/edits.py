"""A text with parts replaced, and the way between its positions and its source's."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import itemgetter

Span = tuple[int, int]
# Start, end, and what stands there instead.
Edit = tuple[int, int, str]

_START, _SOURCE_END = itemgetter(0), itemgetter(3)
# An edit that changes the length: its span in the edited text, then its span in the source.
_Move = tuple[int, int, int, int]


class Edited:
    """Of edits that overlap, the one that starts first is made."""

    __slots__ = ("_made", "_moves", "_starts", "text")

    def __init__(self, source: str, edits: Iterable[Edit]) -> None:
        made, parts, done = [], [], 0
        for edit in sorted(edits, key=_START):
            start, end, new = edit
            if start >= done:
                made.append(edit)
                parts.append(source[done:start])
                parts.append(new)
                done = end
        parts.append(source[done:])
        self.text, self._made = "".join(parts), made
        self._moves: list[_Move] = []

    def back(self, span: Span) -> Span:
        """The span in the source. It takes in the whole of anything replaced that it touches."""
        start, end = span
        moves = self._moves or self._find_moves()
        _, past, source_start, source_end = moves[bisect_right(self._starts, start) - 1]
        start = source_start if start < past else source_end + start - past
        _, past, _, source_end = moves[bisect_left(self._starts, end) - 1]
        end = source_end + end - past if end > past else source_end
        return start, end if end > start else start

    def forward(self, position: int) -> int:
        """Where a position of the source has come to; within an edit, to its start."""
        moves = self._moves or self._find_moves()
        index = bisect_right(moves, position, key=_SOURCE_END)
        _, past, _, source_end = moves[index - 1]
        moved = past + position - source_end
        return min(moved, moves[index][0]) if index < len(moves) else moved

    def _find_moves(self) -> list[_Move]:
        """On first need: most texts are only asked whether they hold a fact, and not where."""
        moves, shift = [(-1, -1, -1, -1)], 0
        for start, end, new in self._made:
            if growth := len(new) - end + start:
                moves.append((start + shift, end + shift + growth, start, end))
                shift += growth
        self._starts, self._moves = list(map(_START, moves)), moves
        return moves
