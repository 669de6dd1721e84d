"""A text with parts replaced, and the way between its positions and its source's."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import itemgetter

Span = tuple[int, int]
# Start, end, and what stands there instead.
Edit = tuple[int, int, str]

_START, _SOURCE_END = itemgetter(0), itemgetter(3)


class Edited:
    """Of edits that overlap, the one that starts first is made."""

    __slots__ = ("_moves", "text")

    def __init__(self, source: str, edits: Iterable[Edit]) -> None:
        # For each edit that changes the length: its span here, then its span in the source.
        self._moves = [(-1, -1, -1, -1)]
        parts, done, shift = [], 0, 0
        for start, end, new in sorted(edits, key=_START):
            if start < done:
                continue
            parts += [source[done:start], new]
            done = end
            if len(new) != end - start:
                self._moves.append((start + shift, start + shift + len(new), start, end))
                shift += len(new) - (end - start)
        self.text = "".join([*parts, source[done:]])

    def back(self, span: Span) -> Span:
        """The span in the source. It takes in the whole of anything replaced that it touches."""
        start, end = span
        _, past, source_start, source_end = self._moves[
            bisect_right(self._moves, start, key=_START) - 1
        ]
        start = source_start if start < past else source_end + start - past
        _, past, _, source_end = self._moves[bisect_left(self._moves, end, key=_START) - 1]
        return start, max(start, source_end + max(end - past, 0))

    def forward(self, position: int) -> int:
        """Where a position of the source has come to; within an edit, to its start."""
        index = bisect_right(self._moves, position, key=_SOURCE_END)
        _, past, _, source_end = self._moves[index - 1]
        moved = past + position - source_end
        return min(moved, self._moves[index][0]) if index < len(self._moves) else moved
