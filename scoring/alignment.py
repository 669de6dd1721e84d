"""Two texts aligned by sentence, with the words that differ within each pair."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

import numpy as np
from rapidfuzz.distance import Indel, LCSseq
from rapidfuzz.process import cdist

from scoring.rules.text import Span

Kind = Literal["same", "changed", "removed", "added", "uncompared"]
# Matching is quadratic. This many sentences are compared, besides an equal start and end.
MAX_SENTENCES = 600
_FACING = ("same", "changed")
_LONGEST = 1000
# A summary joins sentences that had this many others between them.
_MAX_SKIPPED = 3
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
# A stop after a list's number, an initial or a title ends no sentence.
_BREAK = re.compile(
    r"(?<!^\d)(?<!^\d\d)(?<!\b[A-Za-z])(?<!\b[DM][rs])\.[\"'”’)*]*\s+(?![a-z\s])"
    r"|[!?]+[\"'”’)*]*\s+|[。！？।]\s*|\n\s*",
    re.MULTILINE,
)
TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+(?:[.,:]\d+|['’-][^\W{_UNSPACED}]+)*|\S")
_TELLING = re.compile(rf"\w{{4}}|\d|[{_UNSPACED}]")


@dataclass
class Pair:
    """Sentences that face each other. `gone` and `come` are the words on one side only."""

    kind: Kind
    old: Span | None
    new: Span | None
    gone: list[Span] = field(default_factory=list)
    come: list[Span] = field(default_factory=list)
    moved: bool = False


def sentences(text: str) -> list[Span]:
    """They cover the text. One that runs on is taken in pieces."""
    edges = [0]
    for end in [*(found.end() for found in _BREAK.finditer(text)), len(text)]:
        while end - edges[-1] > _LONGEST:
            reach = edges[-1] + _LONGEST
            edges.append(text.rfind(" ", reach - 50, reach) + 1 or reach)
        edges += [end] * (end > edges[-1])
    return list(pairwise(edges))


def align(before: str, after: str) -> list[Pair] | None:
    """In the order of `after`. None for texts so unlike that marks would be noise."""
    old, new = sentences(before), sentences(after)
    a, b = [before[slice(*s)].strip() for s in old], [after[slice(*s)].strip() for s in new]
    head = _equal_run(a, b)
    tail = _equal_run(a[head:][::-1], b[head:][::-1])
    middles = [range(head, len(side) - tail) for side in (a, b)]
    left, right = (each[:MAX_SENTENCES] if all(middles) else each for each in middles)
    keys = [_keys(a[i]) for i in left if right], [_keys(b[j]) for j in right if left]
    groups = [(left[i], right[j]) for i, j in _matched(*keys)]
    pairs = [Pair("same", _hull(old, range(head)), _hull(new, range(head)))]
    for i, j, moved in _in_order(groups, left, right):
        pairs.append(_pair(before, after, _hull(old, i), _hull(new, j), moved))
    rest = range(left.stop, len(a) - tail), range(right.stop, len(b) - tail)
    pairs.append(Pair("uncompared", _hull(old, rest[0]), _hull(new, rest[1])))
    ends = range(len(a) - tail, len(a)), range(len(b) - tail, len(b))
    pairs.append(Pair("same", _hull(old, ends[0]), _hull(new, ends[1])))
    shared = sum(_size(p.new) - sum(map(_size, p.come)) for p in pairs if p.kind in _FACING)
    compared = min(len(before) - _size(pairs[-2].old), len(after) - _size(pairs[-2].new))
    is_blank = not before.strip() or not after.strip()
    return _merged(pairs) if is_blank or shared >= compared / 5 else None


def _equal_run(a: list[str], b: list[str]) -> int:
    return next(
        (i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b))
    )


def _size(span: Span | None) -> int:
    return span[1] - span[0] if span else 0


def _hull(spans: list[Span], among: range) -> Span | None:
    return (spans[among[0]][0], spans[among[-1]][1]) if among else None


def _keys(sentence: str) -> list[str]:
    """Short words are in every sentence, so they count only where there are no others."""
    words = TOKEN.findall(sentence.casefold())
    return list(filter(_TELLING.search, words)) or words


def _matched(a: list[list[str]], b: list[list[str]]) -> Iterator[tuple[slice, slice]]:
    """The likest sentences first, each with the neighbours that were joined to it or split off."""
    if not a or not b:
        return
    common = cdist(a, b, scorer=LCSseq.similarity, dtype=np.int32)
    m, n = np.array([len(x) for x in a])[:, None], np.array([len(y) for y in b])[None, :]
    likeness = 2 * common / np.maximum(m + n, 1)
    is_within = (common >= 2) & (common >= 0.7 * np.minimum(m, n))
    # Several telling words in the same order are no accident, even in a long sentence.
    rows, columns = np.nonzero((likeness >= np.where(common >= 4, 0.35, 0.5)) | is_within)
    # Of equals, the one at about the same place in its text.
    order = np.lexsort((np.abs(rows / len(a) - columns / len(b)), -likeness[rows, columns]))
    free = set(range(len(a))), set(range(len(b)))
    seeds = []
    for i, j in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if i in free[0] and j in free[1]:
            seeds.append((i, j))
            free[0].remove(i)
            free[1].remove(j)
    for i, j in seeds:
        grown = _grown(a, i, b[j], free[0])
        yield grown, _grown(b, j, _joined(a[grown]), free[1])


def _grown(side: list[list[str]], at: int, other: list[str], free: set[int]) -> slice:
    def common(part: slice) -> int:
        return LCSseq.similarity(_joined(side[part]), other)

    part = slice(at, at + 1)
    for step in (-1, 1):
        beside, passed = at + step, [at + step]
        while beside in free and len(passed) <= _MAX_SKIPPED + 1:
            wider = slice(min(part.start, beside), max(part.stop, beside + 1))
            nearer = slice(wider.start + (step < 0), wider.stop - (step > 0))
            least = 1 if len(passed) == 1 else 3
            if common(wider) - common(nearer) >= max(0.6 * len(side[beside]), least):
                free.difference_update(passed)
                part, passed = wider, []
            beside += step
            passed.append(beside)
    return part


def _joined(keys: list[list[str]]) -> list[str]:
    return [word for sentence in keys for word in sentence]


def _in_order(
    groups: list[tuple[range, range]], left: range, right: range
) -> Iterator[tuple[range, range, bool]]:
    """Between the groups that kept their order: what was removed, then what was added or moved."""
    groups = sorted(groups, key=lambda group: group[1].start)
    starts = [old.start for old, _ in groups]
    blocks = LCSseq.editops(starts, sorted(starts)).as_matching_blocks()
    fixed = [groups[at] for block in blocks for at in range(block.a, block.a + block.size)]
    taken = {i for old, _ in groups for i in old}
    by_start = {new.start: (old, new) for old, new in groups}
    i, j, nothing = left.start, right.start, range(0)
    for old, new in [*fixed, (range(left.stop, left.stop), range(right.stop, right.stop))]:
        yield from (
            (range(k, k + 1), nothing, False) for k in range(i, old.start) if k not in taken
        )
        while j < new.start:
            source, target = by_start.get(j, (nothing, range(j, j + 1)))
            yield source, target, bool(source)
            j = target.stop
        yield old, new, False
        i, j = old.stop, new.stop


def _pair(before: str, after: str, old: Span | None, new: Span | None, moved: bool) -> Pair:
    if not old or not new:
        return Pair("removed" if old else "added", old, new)
    a, b = list(TOKEN.finditer(before, *old)), list(TOKEN.finditer(after, *new))
    steps = Indel.opcodes([word[0] for word in a], [word[0] for word in b]).as_list()
    runs: list[list[int]] = []
    for tag, i1, i2, j1, j2 in steps:
        if tag == "equal":
            continue
        # A lone small word between two changes agrees by chance, and would only chop them up.
        between = a[runs[-1][1] : i1] if runs else []
        if runs and len(between) < 2 and not any(_TELLING.search(word[0]) for word in between):
            runs[-1][1], runs[-1][3] = i2, j2
        else:
            runs.append([i1, i2, j1, j2])
    gone = [(a[i1].start(), a[i2 - 1].end()) for i1, i2, _, _ in runs if i2 > i1]
    come = [(b[j1].start(), b[j2 - 1].end()) for _, _, j1, j2 in runs if j2 > j1]
    return Pair("changed" if runs else "same", old, new, gone, come, moved)


def _merged(pairs: list[Pair]) -> list[Pair]:
    """Neighbours of one kind become one pair, but each changed sentence keeps its own."""

    def follows(first: Span | None, second: Span | None) -> bool:
        return first[1] == second[0] if first and second else first == second

    merged: list[Pair] = []
    for pair in (each for each in pairs if each.old or each.new):
        last = merged[-1] if merged else None
        if (
            last
            and (last.kind, last.moved) == (pair.kind, pair.moved)
            and pair.kind != "changed"
            and follows(last.old, pair.old)
            and follows(last.new, pair.new)
        ):
            last.old = last.old and pair.old and (last.old[0], pair.old[1])
            last.new = last.new and pair.new and (last.new[0], pair.new[1])
        else:
            merged.append(pair)
    return merged
