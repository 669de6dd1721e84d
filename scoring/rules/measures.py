"""The rules that hold a measure of the text between bounds: length and similarity."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from scoring.records import Chain
from scoring.rules.base import Decide, Finding, Undecidable, bounds, choice, first_input
from scoring.rules.text import Text, words
from scoring.values import as_text

# Comparing in order is quadratic.
MAX_ORDERED_UNITS = 20_000

UNITS: dict[str, Callable[[str], int]] = {
    "words": lambda text: len(words(text)),
    "characters": lambda text: len(text.strip().replace("\r\n", "\n")),
    "lines": lambda text: sum(bool(line.strip()) for line in text.splitlines()),
}
REFERENCES = ("value", "first_input")
MEASURES = ("words", "word_order", "characters")


def length(spec: dict[str, Any], _chain: Chain) -> Decide:
    unit = choice(spec, "unit", tuple(UNITS))
    low, high = bounds(spec)

    def decide(text: Text) -> Finding:
        count = UNITS[unit](text.shown)
        return _within(count, low, high, f"{count:,} {unit[:-1] if count == 1 else unit}")

    return decide


def similarity(spec: dict[str, Any], chain: Chain) -> Decide:
    to_input = choice(spec, "to", REFERENCES) == "first_input"
    measure = choice(spec, "measure", MEASURES)
    low, high = bounds(spec)
    if not all(0 <= bound <= 1 for bound in (low, high) if bound is not None):
        raise Undecidable("`min` and `max` must be from 0 to 1")
    given = as_text(spec.get("value")) or ""
    if not to_input and not given.strip():
        raise Undecidable("the rule has no `value`")

    def units(folded: str) -> Sequence[str]:
        return " ".join(folded.split()) if measure == "characters" else words(folded)

    def decide(text: Text) -> Finding:
        reference = Text(first_input(chain) if to_input else given, whole=to_input)
        wanted, found = units(reference.folded), units(text.folded)
        if not wanted:
            raise Undecidable("the reference has no words")
        if measure == "words":
            shared = (Counter(wanted) & Counter(found)).total()
        else:
            shared = _shared_in_order(wanted, found)
        value = 2 * shared / (len(wanted) + len(found))
        name = "the first input" if to_input else "the reference"
        return _within(value, low, high, f"similarity to {name} is {value:.4g}")

    return decide


def _within(value: float, low: float | None, high: float | None, found: str) -> Finding:
    if low is not None and value < low:
        return Finding(False, f"{found}, under the minimum of {low:,.10g}")
    if high is not None and value > high:
        return Finding(False, f"{found}, over the maximum of {high:,.10g}")
    return Finding(True, found)


def _shared_in_order(first: Sequence[str], second: Sequence[str]) -> int:
    """The length of the longest common subsequence, with a row of the table in one integer."""
    if max(len(first), len(second)) > MAX_ORDERED_UNITS:
        raise Undecidable(
            f"a text is over the limit of {MAX_ORDERED_UNITS:,} words or characters that are "
            "compared in order; the measure `words` has none"
        )
    places: dict[str, int] = {}
    for position, unit in enumerate(first):
        places[unit] = places.get(unit, 0) | 1 << position
    row = everywhere = (1 << len(first)) - 1
    for unit in second:
        matched = row & places.get(unit, 0)
        row = ((row + matched) | (row - matched)) & everywhere
    return len(first) - row.bit_count()
