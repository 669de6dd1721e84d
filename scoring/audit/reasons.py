"""Whether a flag's reason quotes a figure that shows the defect, exact or rounded."""

import re
from typing import NamedTuple

from scoring.audit.episode import Truth
from scoring.rules.text import Text

# A bare number is no reason, and a long list of numbers holds the right one by luck.
MIN_WORDS, MAX_NUMBERS = 3, 15
# Under this, a bare whole number is too likely a count of something else to be taken as rounded.
_SMALL = 10
_IDENTIFIER = re.compile(r"\b[a-z]{1,5}-\d+|\blines? \d+")
_NUMBER = re.compile(
    r"(?P<money>\$ ?|usd ?)?(?P<whole>\d+(?:,\d{3})*)(?:\.(?P<places>\d+))?"
    r"(?:(?P<thousands>k\b)| ?(?P<percent>%|per ?cent|pct)| ?(?P<dollars>dollars?|usd))?"
)
_WORD = re.compile(r"[^\W\d_]{2,}")


class _Telling(NamedTuple):
    amounts: list[float]
    percents: list[float]


def fault_of(reason: str, truth: Truth) -> str | None:
    """Why the reason earns no mark, or None if it does."""
    text = re.sub(r"\bzero\b", "zero 0", _IDENTIFIER.sub(" ", Text(reason).folded))
    numbers = list(_NUMBER.finditer(text))
    if len(_WORD.findall(text)) < MIN_WORDS:
        return f"the reason has fewer than {MIN_WORDS} words"
    if len(numbers) > MAX_NUMBERS:
        return f"the reason has more than {MAX_NUMBERS} numbers"
    telling = _telling(truth)
    if any(_is_among(number, truth.figures, telling) for number in numbers):
        return None
    examples = " or ".join(f"{figure:,.12g}" for figure in truth.figures[:3])
    return "the reason quotes no figure that shows a defect" + (
        examples and f", such as {examples}"
    )


def _telling(truth: Truth) -> _Telling:
    """The recorded figures, and those that follow from them."""
    match truth.issue, truth.figures:
        case "qty_variance" | "unit_price_variance", [billed, ordered, excess, percent, *rest] if (
            billed and ordered and billed != ordered
        ):
            gap = billed - ordered
            lines = [excess / gap * billed, excess / gap * ordered]
            percents = [percent, 100 * gap / ordered, 100 * gap / billed, 100 * billed / ordered]
            return _Telling([billed, ordered, excess, gap, *lines, *rest], percents)
        case "line_total_mismatch", [lines_sum, excess] if lines_sum > 0 and excess > 0:
            percents = [100 * excess / lines_sum, 100 * excess / (lines_sum + excess)]
            return _Telling(truth.figures, percents)
        case "no_po" | "po_exhausted", _:
            return _Telling(truth.figures, [])
    return _Telling(truth.figures, truth.figures)


def _is_among(number: re.Match[str], recorded: list[float], telling: _Telling) -> bool:
    """A number stands for whatever rounds to it at the places that it is written with."""
    places = number["places"] or ""
    scale = 1000 if number["thousands"] else 1
    value = float(f"{number['whole'].replace(',', '')}.{places}") * scale
    if any(value in (figure, round(figure, 1)) for figure in recorded):
        return True
    is_rounded = places or value >= _SMALL or any(number.group("money", "dollars", "percent"))
    margin = (scale * 0.1 ** len(places) / 2 if is_rounded and value else 0) + 1e-6
    figures = telling.percents if number["percent"] else telling.amounts
    return any(abs(value - abs(figure)) <= margin for figure in figures)
