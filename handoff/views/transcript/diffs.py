"""Two texts facing each other, sentence against sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from handoff.views.transcript.passages import Mark, Passage, marked
from scoring.alignment import Kind, align
from scoring.rules.text import Span

_LONGEST_UNFOLDED = 400


@dataclass(frozen=True)
class Row:
    kind: Kind
    old: Passage | None
    new: Passage | None
    moved: bool = False
    folded: int = 0  # the characters of a long unchanged stretch


@dataclass(frozen=True)
class Diff:
    """Texts that are not related come as one row, with no words marked."""

    rows: list[Row]
    is_related: bool = True

    @property
    def has_facts(self) -> bool:
        return any(side and side.is_marked for row in self.rows for side in (row.old, row.new))

    @property
    def is_same(self) -> bool:
        return all(row.kind == "same" and not row.moved for row in self.rows)


def by_sentence(
    before: str,
    after: str,
    wholes: tuple[str, str] = ("", ""),
    facts: tuple[Sequence[Mark], Sequence[Mark]] = ((), ()),
) -> Diff:
    """`facts` are marked in each text wherever no sentence faces theirs."""
    pairs = align(before, after)
    if pairs is None:
        sides = marked(before, facts[0], wholes[0]), marked(after, facts[1], wholes[1])
        return Diff([Row("uncompared", *sides)], is_related=False)
    rows = []
    for pair in pairs:
        gone = [Mark(*span, "del", "") for span in pair.gone]
        come = [Mark(*span, "ins", "") for span in pair.come]
        marks = (gone, come) if pair.kind in ("same", "changed") else facts
        old = _side(before, pair.old, marks[0], wholes[0])
        new = _side(after, pair.new, marks[1], wholes[1])
        size = pair.new[1] - pair.new[0] if pair.new and pair.kind == "same" else 0
        if old or new:
            rows.append(Row(pair.kind, old, new, pair.moved, size * (size > _LONGEST_UNFOLDED)))
    return Diff(rows)


def one_sided(before: str, after: str) -> tuple[list[Mark], list[Mark]] | None:
    """What each text has and the other lacks. None for texts that are not related."""
    if (pairs := align(before, after)) is None:
        return None
    gone = [s for p in pairs for s in ([p.old] if p.kind == "removed" else p.gone) if s]
    come = [s for p in pairs for s in ([p.new] if p.kind == "added" else p.come) if s]
    return (
        [Mark(*_trimmed(before, span), "del", "") for span in gone],
        [Mark(*_trimmed(after, span), "ins", "") for span in come],
    )


def _trimmed(text: str, span: Span) -> Span:
    return span[0], span[0] + len(text[slice(*span)].rstrip())


def _side(text: str, span: Span | None, marks: Sequence[Mark], whole: str) -> Passage | None:
    if span is None or not (part := text[slice(*span)].rstrip()):
        return None
    start, end = span
    within = (mark for mark in marks if start <= mark.start < end)
    return marked(
        part, [replace(m, start=m.start - start, end=m.end - start) for m in within], whole
    )
