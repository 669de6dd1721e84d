"""Of the texts that a record holds: which only repeat another, and which came first."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from handoff.readers.mapping.columns import Column, spread, words_of
from handoff.readers.mapping.draft import texts
from handoff.readers.mapping.draft import vocabulary as v

_ROWS = 60
_LETTERS = "abcd"


@dataclass(eq=False)
class Part:
    """A text, or a list of them, with its entry in `stages`."""

    column: Column
    entry: dict[str, Any]
    input: Column | None = None
    # For a text that repeats a list's wherever there is one: the condition that there is none.
    when: str | None = None

    @cached_property
    def written(self) -> list[list[str]]:
        """For some rows, the same ones for every part, all its texts."""
        values = spread(self.column.values, _ROWS)
        if self.column.is_scalar:
            return [[] if x is None or x == "" else [_plain(x)] for x in values]
        return [[text.strip() for text in texts.texts_in(x) if text.strip()] for x in values]

    @property
    def size(self) -> int:
        return sum(len(text) for row in self.written for text in row)


def without_copies(parts: list[Part]) -> tuple[list[Part], list[Column]]:
    """The largest stays. Of equal ones the first does, unless it is called the final one."""
    kept = list(parts)
    for part in sorted(
        parts, key=lambda p: (p.size, not v.named(p.column, v.LAST), -parts.index(p))
    ):
        others = [other for other in kept if other is not part]
        originals = [other for other in others if _repeats(part, other)]
        if not originals:
            continue
        uncovered = [
            bool(row) and not any(other.written[n] for other in originals)
            for n, row in enumerate(part.written)
        ]
        if part.column.is_scalar and sum(uncovered) * 10 > len(uncovered):
            part.when = " && ".join(f"!({other.column.expression})" for other in originals)
        else:
            kept.remove(part)
    return kept, [part.column for part in parts if part not in kept]


def _repeats(part: Part, other: Part) -> bool:
    rows = [(own, theirs) for own, theirs in zip(part.written, other.written, strict=True) if own]
    rows = [(own, theirs) for own, theirs in rows if theirs]
    if not rows or (_number(part.column) is not None and _is_next(part, other)):
        return False
    if sum(set(own) <= set(theirs) for own, theirs in rows) >= 0.9 * len(rows):
        return True
    # An answer or a cleaned text that was cut out of a reply.
    is_short = all(len(text) < 80 for own, _ in rows for text in own)
    is_cut = v.named(part.column, v.ANSWER, v.LAST, ("extracted", "parsed", "clean", "cleaned"))
    is_cut |= v.named(part.column, ("reasoning", "thought", "rationale", "explanation"))
    if not (is_cut or v.named(other.column, ("raw", "full")) or (is_short and part.entry)):
        return False
    inside = sum(_is_inside(own[-1], theirs) for own, theirs in rows)
    return inside >= (0.5 if is_short else 0.8) * len(rows) and other.size > part.size


def _is_next(part: Part, other: Part) -> bool:
    """Numbered stages may well say the same."""
    return _number(other.column) not in (None, _number(part.column))


def _is_inside(text: str, others: list[str]) -> bool:
    wanted = text.lower().replace(",", "").strip("$*. ")
    return any(wanted in other.lower().replace(",", "") for other in others[-8:])


def _plain(value: Any) -> str:
    return str(value).strip().removesuffix(".0")


def in_order(
    parts: list[Part], columns: list[Column], places: list[tuple[int, int]] | None
) -> list[Part]:
    """By what comes back in another's input; then by numbers and words; then as written."""
    names = [column.path[0] for column in columns if len(column.path) == 1]
    # Sorted keys, and fields from several files, are in no order of their own.
    unordered = len(names) > 4 and names == sorted(names)
    unordered |= any(part.column.expression.startswith("joined(") for part in parts)
    numbers = [_number(part.column) for part in parts]
    ranks = {}
    for place, part in enumerate(parts):
        earlier = [number for number in numbers[:place] if number is not None]
        is_numbered = len(set(numbers) - {None}) > 1 or _is_bare_beside_numbered(parts)
        rank = _rank(part, numbers[place] if is_numbered else None, earlier, is_numbered)
        role = min(
            (v.ROLES.index(w) for w in part.column.words if w in v.ROLES),
            default=v.ROLES.index("solver"),
        )
        ranks[part] = (not _starts_late(part, places), rank, role * unordered, place)
    waiting, ordered = sorted(parts, key=ranks.__getitem__), []
    while waiting:
        free = (part for part in waiting if not any(_feeds(other, part) for other in waiting))
        ordered.append(next(free, waiting[0]))
        waiting.remove(ordered[-1])
    return ordered


def _rank(part: Part, number: int | None, earlier: list[int], is_numbered: bool) -> float:
    column = part.column
    if v.says(column, v.JUDGE):
        return 3e9
    if number is not None:
        # Agents A and B both answer before either revises.
        is_revised = v.named(column, ("revised", "refined", "updated"))
        is_revision = is_revised and not v.says(column, v.STEP)
        is_late = is_revision or (v.named(column, v.FINAL) and v.says(column, v.SPEAKER))
        return number - 0.1 * (not column.is_scalar) + 1e6 * is_late
    if v.says(column, v.FINAL):
        return 2e9
    if is_numbered and v.named(column, ("handoff",)):
        return 1.5
    is_bare = column.is_scalar and column.words <= {*v.OUTPUT, *v.ANSWER, "model", "text"}
    if is_bare and (is_numbered or not column.is_prose):
        return 1e9
    if v.says(column, v.FIRST):
        return -2
    return max(earlier, default=-1) + 0.5 if is_numbered else 0


def _is_bare_beside_numbered(parts: list[Part]) -> bool:
    return any(_number(p.column) is not None and v.says(p.column, v.STAGE) for p in parts)


def _number(column: Column) -> int | None:
    words = [word for name in column.path for word in words_of(name)]
    digits = [int(word) for word in words if word.isdecimal() and len(word) < 5]
    letters = [_LETTERS.index(word) + 1 for word in words if len(word) == 1 and word in _LETTERS]
    # Of agent2_round1, the round is what orders it.
    timed = [int(b) for a, b in pairwise(words) if a in v.STEP and b.isdecimal()]
    return next(iter([*timed, *digits, *letters]), None)


def _starts_late(part: Part, places: list[tuple[int, int]] | None) -> bool:
    """A critique that the first round lacks is of the round before, so it leads its own."""
    if places is None or not part.column.is_scalar:
        return False
    rows = [(place, bool(x)) for (_, place), x in zip(places, part.column.values, strict=True)]
    has_second = [has for place, has in rows if place == 1]
    absent_at_first = not any(has for place, has in rows if place == 0)
    return (
        absent_at_first
        and sum(has_second) * 2 > len(has_second)
        and v.named(part.column, v.FEEDBACK)
    )


def _feeds(first: Part, second: Part) -> bool:
    if first is second or second.input is None or not first.column.is_prose:
        return False
    return texts.comes_back(first.column.values, second.input.values)
