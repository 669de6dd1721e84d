"""Numbers as people read them, the same on pages and in the terminal. Missing is a dash."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from scoring.statistics.intervals import Estimate
from scoring.statistics.wording import format_p

DASH = "–"
INTERVALS = "A range beside a figure is its 95% interval."
BOUNDED = (
    "A rate given as a span runs from every unscored chain failing to every one passing, "
    "and its interval covers both."
)
WEIGHTED = (
    "“Weighted” means that some tasks count more runs than others. The figure is the average of "
    "the tasks' own rates or means, so it differs from the plain average of the runs."
)


def stage(name: str) -> str:
    """As a sentence names it: "stage B", but not "stage step 2"."""
    return name if re.match(r"(?i)(stage|step|hop)(?![a-z])", name) else f"stage {name}"


def count(value: float | None) -> str:
    return DASH if value is None else f"{value:,.0f}"


def percent(value: float | None) -> str:
    """Never rounds a rate to 0% or 100% unless it is exactly that."""
    if value is None:
        return DASH
    text = f"{value:.1%}".replace(".0%", "%")
    return {"0%": "<0.1%", "100%": ">99.9%"}.get(text, text) if 0 < value < 1 else text


def bounds(least: float | None, most: float | None) -> str:
    """A rate, or all that it may yet be where chains are unscored."""
    return percent(least) if least == most else f"{percent(least)} to {percent(most)}"


def share(part: int, whole: int, rate: float | None) -> str:
    """The counts behind a rate. It says so where weighing tasks alike moved the rate off them."""
    is_plain = not whole or rate is None or abs(part / whole - rate) < 0.0005
    return f"{part:,}/{whole:,}{'' if is_plain else ' weighted'}"


def sample(n: int, is_weighted: bool) -> str:
    """The count behind a mean, marked as a rate's is."""
    return f"n={n:,}{' weighted' * is_weighted}"


def percent_range(low: float | None, high: float | None) -> str:
    """In whole percent, unless that would show ends that differ as equal, or as 0% or 100%."""
    if low is None or high is None:
        return DASH
    for digits in range(5):
        left, right = (f"{end * 100:.{digits}f}" for end in (low, high))
        is_false_end = (float(left) == 100 and low < 1) or (float(right) == 0 and high > 0)
        if (left != right or low == high) and not is_false_end:
            break
    return f"{left}–{right}%"


def number(value: float | None) -> str:
    if value is None:
        return DASH
    return (f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}").replace("-", "−")


def fixed(value: float | None, digits: int) -> str:
    """With so many decimals, unless it would then read as 0 and is not."""
    if value is None or "e" in number(value) or (value and not round(value, digits)):
        return number(value)
    return f"{value + 0:,.{digits}f}".replace("-", "−")


def decimals_for(values: Iterable[float | None]) -> int:
    """The fewest that write them all as finely as `number` writes the largest."""
    known = [value for value in values if value and math.isfinite(value)]
    most = max(2 - math.floor(math.log10(max(map(abs, known), default=1))), 0)
    return next(d for d in range(most + 1) if all(round(v, d) == round(v, most) for v in known))


def number_range(low: float | None, high: float | None, beside: str = "") -> str:
    """Its ends have as many decimals as each other, and as the figure that it stands `beside`.

    They have more, where ends that differ would read the same.
    """
    if low is None or high is None:
        return DASH
    own = decimals_for([low, high])
    left, right = (fixed(end, max(own, min(_decimals(beside), own + 2))) for end in (low, high))
    for digits in range(4, 13):
        if left == right and not math.isclose(low, high, rel_tol=1e-11):
            left, right = (f"{end:,.{digits}g}".replace("-", "−") for end in (low, high))
    return f"{left} to {right}"


def points(value: float | None) -> str:
    return DASH if value is None else f"{value * 100:+.1f}".replace("-", "−")


def p_value(value: float | None) -> str:
    """As in a sentence, where it is never rounded across 0.05."""
    if value is None:
        return DASH
    return f"{value:.3f}" if value >= 0.1 else format_p(value).removeprefix("p ").removeprefix("= ")


def evenly(figures: list[tuple[str, float | None]]) -> list[str]:
    """A column's texts, each given with its number, with as many decimals as each other."""
    texts = [text for text, _ in figures]
    known = [(text, value) for text, value in figures if value is not None]
    if all(text == percent(value) for text, value in known):
        has_tenths = any("." in text for text, _ in known)
        return [re.sub(r"^(\d+)%$", r"\1.0%", text) if has_tenths else text for text in texts]
    if any(text != number(value) or "e" in text for text, value in known):
        return texts
    # One tiny figure keeps its own digits, rather than lengthen all the rest.
    most = 4 - math.floor(math.log10(max(abs(value) for _, value in known) or 1))
    digits = max((d for text, _ in known if (d := _decimals(text)) <= most), default=0)
    return [
        text
        if value is None or _decimals(text) >= digits
        else f"{value:,.{digits}f}".replace("-", "−")
        for text, value in figures
    ]


def _decimals(text: str) -> int:
    return len(text.partition(".")[2])


def size(byte_count: int) -> str:
    """To two or three figures, in powers of 1,000."""
    value, units = float(byte_count), ["bytes", "kB", "MB", "GB"]
    while value >= 999.5 and units[1:]:
        value, units = value / 1000, units[1:]
    return f"{value:.{int(value < 9.95 and value != byte_count)}f} {units[0]}"


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return DASH
    if abs(milliseconds) < 1000:
        return f"{number(milliseconds)} ms"
    return f"{milliseconds / 1000:,.1f} s".replace("-", "−")


@dataclass(frozen=True)
class Unit:
    """How a measure's values are written. A gap is shown as `scale` times its size."""

    write: Callable[[float | None], str]
    write_range: Callable[[float | None, float | None], str]
    write_gap: Callable[[float | None], str]
    scale: int = 1
    # After each number on an axis.
    suffix: str = ""

    def is_moved(self, estimate: Estimate) -> bool:
        """Whether weighing tasks alike makes a mean read otherwise than that of its runs."""
        plain, mean = estimate.plain, estimate.mean
        if plain is None or mean is None or math.isclose(plain, mean):
            return False
        return self.write(plain) != self.write(mean)

    def for_gaps(self, gaps: Iterable[float | None]) -> "Unit":
        """One that writes these gaps, and their intervals, with the same decimals."""
        if self.write_gap is not number:
            return self
        largest = max((abs(gap) for gap in gaps if gap), default=1)
        digits = max(2 - math.floor(math.log10(largest)), 0)
        return replace(self, write_gap=partial(fixed, digits=digits))

    def write_gaps(self, low: float | None, high: float | None) -> str:
        if low is None or high is None:
            return DASH
        if self.write_gap is number:
            return number_range(low, high)
        if low != high and self.write_gap(low) == self.write_gap(high):
            return number_range(low * self.scale, high * self.scale) + self.suffix
        return f"{self.write_gap(low)} to {self.write_gap(high)}"

    @classmethod
    def plain(cls, write: Callable[[float | None], str], suffix: str = "") -> "Unit":
        def write_range(low: float | None, high: float | None) -> str:
            if None in (low, high):
                return DASH
            if low != high and write(low) == write(high):
                return number_range(low, high) + suffix
            return f"{write(low)} to {write(high)}"

        return cls(write, write_range, write, suffix=suffix)


SHARE = Unit(percent, percent_range, points, 100)
NUMBER = COUNT = Unit(number, number_range, number)
MONEY = Unit(number, number_range, number)
TIME = Unit.plain(duration, " ms")
