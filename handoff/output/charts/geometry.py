"""Where a figure's marks stand and how they look, the same on a page and on paper."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from handoff.output.charts.figure import Figure, Point
from handoff.output.charts.scales import FEW_PLACES, padded, placed
from handoff.output.charts.spec import DIFFERENCES, DISTRIBUTION, EVEN, LINES, LOG, POINTS, SCATTER
from handoff.output.display import NUMBER, SHARE

# So many turned names fit side by side along a line on a phone.
_MOST_TURNED = 17
_WORD = re.compile(r"\S+ ?")


class Look(NamedTuple):
    """A series differs in shape and dash as well as in colour, so that it reads in grey."""

    colour: str
    # The same shape: in text, for Plotly and for matplotlib.
    glyph: str
    symbol: str
    marker: str
    # Lengths on and off, in line widths.
    dash: tuple[int, ...]


# The colours are told apart with the common kinds of colour blindness, on light and on dark.
LOOKS = (
    Look("#4c78d9", "●", "circle", "o", ()),
    Look("#e08a1e", "■", "square", "s", (4, 2)),
    Look("#1f9e89", "◆", "diamond", "D", (1, 2)),
    Look("#c4569d", "▲", "triangle-up", "^", (5, 2, 1, 2)),
    Look("#8a6fd6", "▼", "triangle-down", "v", (8, 2)),
    Look("#a3752f", "✚", "cross", "P", (2, 4)),
    Look("#52b3e0", "★", "star", "*", (5, 2, 1, 2, 1, 2)),
    Look("#888f9b", "✖", "x", "X", (8, 2, 3, 2)),
)


class Mark(NamedTuple):
    """In the axes' units. Without a result its figures are NaN, which breaks a line."""

    point: Point
    place: float
    value: float
    low: float
    high: float
    least: float
    most: float


class Series(NamedTuple):
    look: Look
    marks: list[Mark]


@dataclass
class Geometry:
    figure: Figure

    @property
    def is_rows(self) -> bool:
        """Levels run down the side, where long names have room, and values across."""
        return self.figure.mark in (POINTS, DISTRIBUTION, DIFFERENCES)

    @property
    def has_bands(self) -> bool:
        return self.figure.mark == LINES and len(self.places) > FEW_PLACES

    @property
    def suffix(self) -> str:
        return "%" * (self.figure.unit is SHARE)

    @property
    def panels(self) -> list[tuple[str, str]]:
        """Each level, with its heading."""
        panel = self.figure.panel
        return [
            (level, f"{panel.heading}: {text}" * bool(panel))
            for level, text in panel.labels.items()
        ]

    @property
    def legend(self) -> list[tuple[str, Look]]:
        """A scatter of too many colours has none: they share a look, and are named one by one."""
        colour = self.figure.colour
        is_shown = bool(colour) and len(colour.labels) <= len(LOOKS)
        return [(text, self._looks[level]) for level, text in colour.labels.items() if is_shown]

    @cached_property
    def _looks(self) -> dict[str, Look]:
        colour = self.figure.colour
        is_few = len(colour.labels) <= len(LOOKS)
        return {
            level: LOOKS[-1 if level == colour.muted else index * is_few]
            for index, level in enumerate(colour.labels)
        }

    @property
    def x_title(self) -> str:
        aside = {LOG: " (log scale)", EVEN: " (not to scale)"}.get(self.figure.scale, "")
        return self.figure.x.title + aside

    @cached_property
    def places(self) -> dict[str, float]:
        x = self.figure.x
        if self.figure.mark == LINES and x.numbers:
            numbers = [x.numbers[level] for level in x.labels]
            return dict(zip(x.labels, placed(numbers, self.figure.scale), strict=True))
        return {level: float(place) for place, level in enumerate(x.labels)}

    def ticks(self, most: int = FEW_PLACES, most_turned: int = _MOST_TURNED) -> dict[float, str]:
        """Along many numbers or very many stages, those too close to the last are not named.

        A few numbers are all named, unless their names would collide even when turned.
        """
        x, places = self.figure.x, self.places
        is_thinned = self.figure.mark == LINES and (x.numbers or len(places) > 40)
        is_spaced = self.figure.scale == EVEN and len(places) <= 40
        gap = self._width / (most if self.has_bands else most_turned)
        named: dict[float, str] = {}
        for level, place in places.items():
            is_clear = not named or place - next(reversed(named)) >= gap
            if is_clear or is_spaced or not is_thinned:
                named[place] = x.labels[level]
        return named

    @cached_property
    def lanes(self) -> int:
        """How many marks stand side by side at one level."""
        points = self.figure.points
        is_shared = len({(point.panel, point.x) for point in points}) < len(points)
        return len(self.figure.colour.labels) if is_shared else 1

    def series(self, panel: str) -> list[Series]:
        own: dict[str, list[Point]] = {level: [] for level in self.figure.colour.labels}
        for point in self.figure.points:
            if point.panel == panel:
                own[point.colour].append(point)
        step = 0.8 / self.lanes
        if not self.is_rows:
            # Set a little apart, so that equal points do not hide each other.
            step = 0 if self.has_bands else min(0.02 * self._width, 0.4 * self._gap / self.lanes)
        return [
            Series(
                self._looks[level],
                sorted((self._mark(point, nudge) for point in points), key=lambda m: m.place),
            )
            for lane, (level, points) in enumerate(own.items())
            for nudge in [(lane - (self.lanes - 1) / 2) * step * (self.lanes > 1)]
        ]

    @cached_property
    def span(self) -> tuple[float, float]:
        """Of the value axis, which all panels share. A share's is always whole."""
        figure = self.figure
        ends = [end for point in figure.drawn for end in self._mark(point, 0)[2:]]
        ends += [edge * figure.unit.scale for edge in figure.edges]
        ends += [0, 100] if figure.unit is SHARE else [0] * figure.has_zero_line
        return padded([end for end in ends if not math.isnan(end)], 0.03)

    @cached_property
    def place_span(self) -> tuple[float, float]:
        if self.is_rows:
            return len(self.places) - 0.5, -0.5
        if self.figure.mark == SCATTER:
            return padded([0, *(self._mark(p, 0).place for p in self.figure.points)], 0.06)
        return padded(list(self.places.values()), 0.03 if self.has_bands else 0.08)

    def outline(self, mark: Mark) -> list[tuple[float, float]]:
        """A histogram, mirrored about the mark's row, as (value, place) corners."""
        counts = mark.point.spread.counts if mark.point.spread else []
        edges = [edge * self.figure.unit.scale for edge in self.figure.edges]
        side = [
            (edge, 0.38 / self.lanes * count / (max(counts) or 1))
            for bin_, count in enumerate(counts)
            for edge in edges[bin_ : bin_ + 2]
        ]
        return [(v, mark.place + h) for v, h in side] + [(v, mark.place - h) for v, h in side[::-1]]

    def cells(self, panel: str) -> list[list[Point | None]]:
        """Of a heat map: a row for each colour."""
        figure = self.figure
        at = {(p.colour, p.x): p for p in figure.drawn if p.panel == panel}
        return [[at.get((row, x)) for x in figure.x.labels] for row in figure.colour.labels]

    def written(self, point: Point) -> str:
        """A cell's text. Plain numbers all get the same decimals, as in a printed table."""
        value = point.value
        return (
            f"{value.value:.{self._decimals}f}".replace("-", "−") if self._decimals else value.text
        )

    @cached_property
    def _decimals(self) -> int:
        largest = max(abs(point.value.value or 0) for point in self.figure.drawn)
        if self.figure.unit is not NUMBER or not 0.01 <= largest < 100:
            return 0
        return 3 - math.ceil(math.log10(largest))

    def shade(self, point: Point | None) -> float:
        """Where verdicts are open, a cell is shaded by the least that it can be."""
        mark = point and self._mark(point, 0)
        return math.nan if not mark else mark.least if mark.point.value.is_open else mark.value

    @property
    def _width(self) -> float:
        return max(self.places.values()) - min(self.places.values())

    @property
    def _gap(self) -> float:
        return self._width / max(len(self.places) - 1, 1)

    def _mark(self, point: Point, nudge: float) -> Mark:
        v, s = point.value, point.spread
        figures = [s.median, s.q1, s.q3] if s else [v.value, v.low, v.high]
        figures += [v.least, v.most] if v.is_open else [None, None]
        place = (point.across.value or 0) if point.across else self.places[point.x] + nudge
        scale = self.figure.unit.scale
        return Mark(point, place, *(math.nan if f is None else f * scale for f in figures))


def wrapped(text: str, width: int, lines: int) -> list[str]:
    """Long names wrap. The longest lose their middle, since names often differ only at the end."""
    text = " ".join(text.split())
    start = text[: 2 * width * lines]
    whole = [part for word in _WORD.findall(start) for part in _within(word, width)]
    for parts in (whole, pieces(start), list(start)):
        if len(filled := _filled(parts, width)) <= lines:
            return filled
    filled = _filled(pieces(start), width) if lines > 1 else [start]
    tail = width // 2 if lines == 1 else width - 1
    return [*filled[: lines - 1], f"{filled[lines - 1][: width - 1 - tail]}…{text[-tail:]}"]


def pieces(text: str) -> list[str]:
    """Cut wherever a line may end: after a space, _, - or /, but not after a minus sign."""
    return re.split(r"(?<= )|(?<=\w[-/])(?=\S)|(?<=[^\W_]_)(?=\S)", text)


def _within(word: str, width: int) -> list[str]:
    return [word] if len(word.rstrip()) <= width else pieces(word)


def _filled(parts: list[str], width: int) -> list[str]:
    """Only a part that is wider than a line is cut."""
    lines = [""]
    for part in parts:
        for bit in [part] if len(part.rstrip()) <= width else part:
            if len((lines[-1] + bit).rstrip()) > width:
                lines.append("")
            lines[-1] += bit
    return [line.strip() for line in lines if line]
