"""A figure as values. Its picture on a page, its print, its table and its caption come from it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from handoff.output import display
from handoff.output.charts.scales import evenness, padded
from handoff.output.charts.spec import (
    DIFFERENCES,
    DISTRIBUTION,
    EVEN,
    HEAT,
    LINEAR,
    LOG,
    MAX_LEVELS,
    POINTS,
    SCATTER,
    STAGE,
    Spec,
)
from handoff.output.display import SHARE, Unit
from handoff.output.table import AnyCell, Cell, Record, Table, Value, label, pooled
from handoff.queries.groups import Group
from scoring.preferences import Better


@dataclass(frozen=True)
class Axis:
    """`labels` has each level's display name, in the order drawn. An unused axis has one, ""."""

    name: str = ""
    labels: dict[str, str] = field(default_factory=lambda: {"": ""})
    # Where each level stands, if all are numbers.
    numbers: dict[str, float] | None = None
    # Such as "highest 40 of 210", where levels were left out.
    cut: str = ""
    # A level that is drawn in grey.
    muted: str | None = None
    # The user's title for it. Exact data keeps the name.
    called: str = ""
    # The address that each level's name opens.
    links: dict[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.name)

    @property
    def heading(self) -> str:
        return self.called or self.name

    @property
    def title(self) -> str:
        return f"{self.heading} ({self.cut})" if self.cut else self.heading


class Spread(NamedTuple):
    """How some chains' scores lie. `counts` are of the bins between the figure's `edges`."""

    minimum: float
    q1: float
    median: float
    q3: float
    maximum: float
    counts: list[int]


@dataclass(frozen=True)
class Point:
    """`x`, `colour` and `panel` are levels of those axes. The value's link opens its chains."""

    value: Value
    x: str = ""
    colour: str = ""
    panel: str = ""
    method: str = ""
    spread: Spread | None = None
    # A scatter's other quantity.
    across: Value | None = None
    # Shown when it is pointed at, in place of its figures.
    words: str = ""
    group: Group | None = None

    @property
    def cell(self) -> AnyCell:
        if not (s := self.spread):
            return self.value
        unit = self.value.unit
        note = f"n={self.value.n:,} · quartiles {unit.write_range(s.q1, s.q3)}"
        return Cell(unit.write(s.median), note, self.value.href, values={"": s.median})


@dataclass
class Figure:
    """It is false where there is nothing to draw."""

    title: str
    # What the value axis shows, such as "Pass rate".
    quantity: str
    unit: Unit
    points: list[Point]
    x: Axis
    colour: Axis = field(default_factory=Axis)
    panel: Axis = field(default_factory=Axis)
    mark: str = POINTS
    # Those that fit it.
    marks: tuple[str, ...] = ()
    # How `x` is spaced, and the ways that fit it. Only a line along numbers has any.
    scale: str = ""
    scales: tuple[str, ...] = ()
    better: Better | None = None
    # What each n counts.
    counted: str = "chains"
    edges: list[float] = field(default_factory=list)
    has_zero_line: bool = False
    # Warnings stand under the picture. The caption has them and the notes.
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # With its defaults filled in, and the address that opens it in the builder.
    spec: Spec | None = None
    builder: str = ""

    def __bool__(self) -> bool:
        return bool(self.drawn)

    @cached_property
    def drawn(self) -> list[Point]:
        return [point for point in self.points if point.value.value is not None]

    @property
    def key(self) -> str:
        """What the address of its download calls it."""
        return hashlib.sha256(f"{self.title} {self.builder}".encode()).hexdigest()[:10]

    @property
    def basis(self) -> str:
        return pooled(point.value.basis for point in self.drawn)

    @property
    def value_title(self) -> str:
        """A picture is seen away from its caption, so its axis says what the verdicts rest on."""
        asides = [
            self.unit.suffix.strip(),
            self.basis,
            "lower is better" * (self.better == "lower"),
        ]
        return f"{self.quantity} ({', '.join(filter(None, asides))})".removesuffix(" ()")

    @property
    def caption(self) -> str:
        if not self:
            return ""
        sizes = [point.value.n for point in self.drawn]
        n = f"{min(sizes):,}" + f" to {max(sizes):,}" * (min(sizes) < max(sizes))
        each = "cell" if self.mark == HEAT else "mark"
        counted = self.counted.removesuffix("s") if max(sizes) == 1 else self.counted
        parts = [f"{self.title}.", f"n = {n} {counted} for each {each}.", *self._key()]
        parts += [f"These verdicts are {self.basis}."] if self.basis else []
        return " ".join([*parts, *self.notes, *self.warnings])

    def _key(self) -> list[str]:
        is_open = any(point.value.is_open for point in self.drawn)
        span = "runs from every unscored chain failing to every one passing"
        if self.mark == DIFFERENCES:
            span = "is all that they could make the difference; its interval is of the scored"
        used = dict.fromkeys(p.method for p in self.drawn if p.value.low is not None)
        # Where no task repeats, the clustered method is the plain one.
        methods = [method for method in used if f"{method}, clustered by task" not in used]
        weighed = ["Each task weighs the same."] * any("by task" in m for m in methods)
        if self.mark == DISTRIBUTION:
            return [
                "Marks are medians, and bars join the quartiles.",
                "Shapes are histograms of the chains, each scaled to its fullest bin.",
            ]
        if self.mark == HEAT:
            darker = f"A deeper shade is {'better' if self.better else 'higher'}."
            tabled = [f"Intervals, in its table, are 95% ({'; '.join(methods)})."] * bool(methods)
            has_gaps = len(self.drawn) < len(self.x.labels) * len(self.colour.labels) * len(
                self.panel.labels
            )
            gaps = ["A dash is a cell with no result."] * has_gaps
            return [
                darker,
                *tabled,
                *weighed,
                *gaps,
                *[f"A span {span}, and is shaded by the first."] * is_open,
            ]
        key = [f"Intervals are 95% ({'; '.join(methods)})."] if methods else []
        if methods and any(point.value.low is None for point in self.drawn):
            key.append("A mark without one has a single value, or values that do not vary.")
        hollow = f"A hollow mark has unscored chains: its thick bar {span}."
        return [*key, *weighed, *[hollow] * is_open, *self._spacing()]

    def _spacing(self) -> list[str]:
        """Equal steps on a linear scale need no word."""
        if self.scale == EVEN:
            return [f"The levels of {self.x.heading} are evenly spaced, not to scale."]
        is_uneven = evenness(list((self.x.numbers or {}).values())) < 0.99
        is_said = self.scale == LOG or (self.scale and is_uneven)
        return [f"The scale of {self.x.heading} is {_SCALE_WORDS[self.scale]}."] if is_said else []

    @cached_property
    def shade_span(self) -> tuple[float, float]:
        """Of a heat map. A share's is always whole."""
        return padded([0, 1] if self.unit is SHARE else [p.value.value or 0 for p in self.drawn], 0)

    @cached_property
    def table(self) -> Table:
        """Laid out like the picture. Its CSV has a row for each point."""
        table = self._laid_out(self.mark in (HEAT, SCATTER), self._cell)
        records = list(map(self._record, self.points))
        return replace(table, notes=[*self.notes, *self.warnings], records=records)

    def grid(self, title: str = "", cell: Callable[[Point | None], AnyCell] | None = None) -> Table:
        """A heat map as a page shows it. Many stages run down the page instead of across."""
        down, across = self.colour.heading, self.x.heading
        is_staged = bool(self.spec and self.spec.x == STAGE)
        across = self.x.called or "stage" if is_staged else across
        is_turned = is_staged and len(self.x.labels) > max(_STAGES_ACROSS, len(self.colour.labels))
        table = self._laid_out(not is_turned, cell or self._cell)
        corner = (across, down) if is_turned else (down, across)
        table.headings[table.labels - 1] = "{} ↓  {} →".format(*corner)
        fits = self and max(len(self.x.labels), len(self.colour.labels)) <= MAX_LEVELS
        title, notes = title or self.title, list(self.warnings)
        return replace(table, title=title, notes=notes, figure=self if fits else None)

    def _cell(self, point: Point | None) -> AnyCell:
        if not point or not point.value.note:
            return Cell()
        if self.mark != HEAT or not self or point.value.tints:
            return point.cell
        low, high = self.shade_span
        return replace(point.value, tints=(high, low) if self.better == "lower" else (low, high))

    def _laid_out(self, is_x_across: bool, cell: Callable[[Point | None], AnyCell]) -> Table:
        roles = ["panel", "colour", "x"] if is_x_across else ["panel", "x", "colour"]
        *downs, across = (getattr(self, role) for role in roles)
        at = {tuple(getattr(point, role) for role in roles): point for point in self.points}
        filled = {key[:2] for key in at}
        rows: list[list[AnyCell]] = []
        for levels in ((a, b) for a in downs[0].labels for b in downs[1].labels):
            if levels in filled or (self.mark == HEAT and not self.panel):
                named = zip(downs, levels, strict=True)
                names = [label(d.labels[v], d.links.get(v, "")) for d, v in named if d]
                found = [at.get((*levels, top)) for top in across.labels]
                others = [p.across for p in found if p and p.across]
                rows.append([*names, *others, *map(cell, found)])
        quantity = f"{self.quantity}, median" if self.mark == DISTRIBUTION else self.quantity
        tops = list(across.labels.values()) if across else [quantity]
        headings = [axis.heading for axis in downs if axis]
        if self.mark == SCATTER:
            tops = [self.x.heading, quantity]
        return Table(self.title, headings + tops, rows, len(headings))

    def as_json(self) -> dict[str, Any]:
        about = {"title": self.title, "caption": self.caption, "mark": self.mark}
        return about | {"marks": self.marks, "rows": self.table.records, "warnings": self.warnings}

    def _record(self, point: Point) -> Record:
        value, known = point.value, point.value.values
        figures: Record = {"value": known[""], "n": value.n, "low": value.low, "high": value.high}
        figures |= {name: figure for name, figure in known.items() if name}
        figures |= {"method": point.method, "basis": value.basis or None}
        if point.spread:
            figures |= {k: v for k, v in point.spread._asdict().items() if k != "counts"}
        if point.across:
            figures |= {"x": point.across.value, "x_n": point.across.n}
        axes = (self.panel, point.panel), (self.colour, point.colour), (self.x, point.x)
        # A factor may be named like one of the figures.
        levels = {a.name + "'" * (a.name in _FIELDS): level for a, level in axes if a and level}
        return levels | figures

    def hover(self, point: Point) -> list[str]:
        axes = (self.panel, point.panel), (self.colour, point.colour), (self.x, point.x)
        lines = [axis.labels[level] for axis, level in axes if level]
        lines.append(f"{'median ' * bool(point.spread)}{point.cell.text} · {point.cell.note}")
        if point.across:
            lines.append(
                f"{self.x.heading}: {display.number(point.across.value)}, {point.across.note}"
            )
        return [point.words] if point.words else lines


_STAGES_ACROSS = 8
_SCALE_WORDS = {LINEAR: "linear", LOG: "logarithmic"}
_FIELDS = {
    *("value", "n", "low", "high", "count", "least", "most", "error", "unscored"),
    *("method", "basis", "x", "x_n", *Spread._fields),
}
