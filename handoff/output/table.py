"""A table of values. Pages, the terminal and every download are drawn from this one type."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isclose
from typing import TYPE_CHECKING, Any, NamedTuple

from handoff.output import display
from handoff.output.display import Unit
from scoring.statistics.intervals import Estimate

if TYPE_CHECKING:
    from handoff.output.charts.figure import Figure

Record = dict[str, Any]


@dataclass(frozen=True)
class Cell:
    """Words, a count, or figures that are not one `Value`."""

    text: str = display.DASH
    note: str = ""
    # The address of the selection behind it.
    href: str = ""
    # "label" starts a row; "warn" marks a count that needs a look.
    kind: str = ""
    # From 0 to 1, for a tinted background.
    heat: float | None = None
    # The exact figures: the cell's own under "", and the others by name.
    values: Mapping[str, float | str | None] = field(default_factory=dict)
    basis: str = ""


@dataclass(frozen=True)
class Value:
    """A rate or a mean over `n` things. Its words are derived, so they cannot differ from it."""

    value: float | None
    unit: Unit
    n: int
    # How many of the n passed, for a rate.
    count: int | None = None
    low: float | None = None
    high: float | None = None
    # Given only where verdicts are open. They are then shown in place of the value.
    least: float | None = None
    most: float | None = None
    # Counts of what is not among the n, such as {"error": 2}.
    left_out: Mapping[str, int] = field(default_factory=dict)
    # From `basis_of`. Empty where rules decided every verdict.
    basis: str = ""
    href: str = ""
    # For a tinted background: the value that has no tint, and the one that has the deepest.
    tints: tuple[float, float] | None = None
    kind: str = ""
    # What n counts, such as "task", where that is not what its link opens.
    counted: str = ""
    # Of a mean: whether weighing tasks alike moved it off the mean of its runs.
    is_weighted: bool = False

    @classmethod
    def of(cls, estimate: Estimate, unit: Unit, **more: Any) -> "Value":
        more["is_weighted"] = unit.is_moved(estimate)
        return cls(estimate.mean, unit, estimate.n, low=estimate.low, high=estimate.high, **more)

    @property
    def is_open(self) -> bool:
        return self.least != self.most

    @property
    def text(self) -> str:
        write = self.unit.write
        return f"{write(self.least)} to {write(self.most)}" if self.is_open else write(self.value)

    @property
    def note(self) -> str:
        return self.note_under(self.text)

    def note_under(self, text: str) -> str:
        """`text` is the figure as shown, whose decimals the interval follows."""
        left_out = ((count, what) for what, count in self.left_out.items() if count)
        parts = [f"{n:,} {what}{'s' * (what == 'error' and n > 1)}" for n, what in left_out]
        if self.low is not None and self.unit.write is display.number:
            parts.insert(0, display.number_range(self.low, self.high, text))
        elif self.low is not None:
            parts.insert(0, self.unit.write_range(self.low, self.high))
        if self.n and self.count is not None:
            parts.insert(0, display.share(self.count, self.n, self.value))
        elif self.n and self.counted:
            parts.insert(0, f"{self.n:,} {self.counted}{'s' * (self.n > 1)}")
        elif self.n:
            parts.insert(0, display.sample(self.n, self.is_weighted))
        return " · ".join(parts)

    @property
    def heat(self) -> float | None:
        shown = self.least if self.is_open else self.value
        if not self.tints or shown is None or not min(self.tints) <= shown <= max(self.tints):
            return None
        return abs(shown - self.tints[0]) / abs(self.tints[1] - self.tints[0])

    @property
    def values(self) -> Mapping[str, float | None]:
        parts = {name: getattr(self, name) for name in ("count", "n", "low", "high")}
        parts |= {"least": self.least, "most": self.most} if self.is_open else {}
        parts |= {what: count or None for what, count in self.left_out.items()}
        known = {name: part for name, part in parts.items() if part is not None}
        return {"": None if self.is_open else self.value, **known}


AnyCell = Cell | Value


def label(text: str, href: str = "") -> Cell:
    return Cell(text, href=href, kind="label")


def count_cell(count: int | None, href: str = "", kind: str = "") -> Cell:
    """A count of nothing is quiet, and opens nothing."""
    href, kind = (href, kind) if count else ("", "quiet")
    return Cell(display.count(count), href=href, kind=kind, values={"": count})


def p_cell(p: float | None) -> Cell:
    return Cell(display.p_value(p), values={"": p})


def gaps_cell(unit: Unit, low: float | None, high: float | None) -> Cell:
    """A difference's interval. Its values are as shown, so in a file it names their unit."""
    if low is None or high is None:
        return Cell()
    named = {"unit": "points"} if unit is display.SHARE else {}
    values = {"low": low * unit.scale, "high": high * unit.scale}
    return Cell(unit.write_gaps(low, high), values={**values, **named})


def basis_of(decided: int, claimed: int, model_labelled: int) -> str:
    """What some verdicts rest on besides rules, such as "partly model-labelled"."""
    counts = {"claimed": claimed, "model-labelled": model_labelled}
    return ", ".join("partly " * (n < decided) + what for what, n in counts.items() if n)


class Column(NamedTuple):
    heading: str
    is_figure: bool
    # The figure that a narrow page keeps in view.
    is_key: bool
    basis: str


@dataclass
class Table:
    """The first `labels` headings are over text; the rest are over figures."""

    title: str
    headings: list[str]
    rows: Sequence[Sequence[AnyCell]]
    labels: int = 1
    notes: list[str] = field(default_factory=list)
    # From `basis_of`, where the whole table rests on verdicts. Else each cell has its own.
    basis: str = ""
    # A command's JSON rows. Its CSV has their fields, in place of the columns on show.
    records: list[Record] | None = None
    # The heading that a narrow page keeps in view, if not that of the first figures.
    main: str = ""
    # What the address of its download calls it, if not by its title.
    name: str = ""
    # What its CSV and JSON call a column, if not by its heading.
    fields: Mapping[str, str] = field(default_factory=dict)
    # The heat map that it shows, which can be printed and opened in the builder.
    figure: "Figure | None" = None
    # What a command prints after it. Its CSV has none of these: their figures are in `records`.
    below: Sequence["Table"] = ()
    # The paragraph of a report's Methods that it calls for, beyond the usual ones.
    method: str = ""

    @cached_property
    def columns(self) -> list[Column]:
        filled = [
            [row[index] for row in self.rows if row[index].text != display.DASH]
            for index in range(len(self.headings))
        ]
        key = next(
            (i for i, cells in enumerate(filled) if any(isinstance(c, Value) for c in cells)),
            self.labels,
        )
        if self.main:
            key = max(i for i, heading in enumerate(self.headings) if heading == self.main)
        return [
            Column(heading, index >= self.labels, index == key, pooled(c.basis for c in cells))
            for index, (heading, cells) in enumerate(zip(self.headings, filled, strict=True))
        ]

    @cached_property
    def even_rows(self) -> list[tuple[Cell, ...]]:
        """As they are read, with a column's figures lined up at the decimal point."""

        def evened(column: Sequence[AnyCell]) -> Iterator[Cell]:
            numbers = (cell.values.get("") for cell in column)
            figures = [
                (cell.text, None if isinstance(number, str) else number)
                for cell, number in zip(column, numbers, strict=True)
            ]
            for cell, text in zip(column, display.evenly(figures), strict=True):
                note = cell.note_under(text) if isinstance(cell, Value) else cell.note
                yield Cell(text, note, cell.href, cell.kind, cell.heat)

        return list(zip(*map(evened, zip(*self.rows, strict=True)), strict=True))

    @property
    def whole_basis(self) -> str:
        """Its own, or the one that all its columns of figures share."""
        shared = {column.basis for column in self.columns if column.is_figure}
        return self.basis or (shared.pop() if len(shared) == 1 else "")

    def basis_notes(self) -> list[str]:
        """A file is read away from its page, so it says itself what its verdicts rest on."""
        if self.whole_basis:
            return [f"These verdicts are {self.whole_basis}."]
        marked: dict[str, list[str]] = {}
        for column in self.columns:
            marked.setdefault(column.basis, []).append(column.heading)
        return [f"{key.capitalize()}: {', '.join(names)}." for key, names in marked.items() if key]

    def calling(self, called: Callable[[str], str]) -> "Table":
        """With its factors' names in words. CSV and JSON keep the exact ones."""
        renamed = {called(name): name for name in self.headings if called(name) != name}
        headings = list(map(called, self.headings))
        return replace(self, headings=headings, fields={**self.fields, **renamed})

    def as_records(self) -> list[Record]:
        """The exact values, with a field for each figure in a cell."""
        records = self._spread() if self.records is None else self.records
        return [{**r, "basis": r.get("basis", self.basis)} if self.basis else r for r in records]

    def _spread(self) -> list[Record]:
        rows = [[_parts(cell) for cell in row] for row in self.rows]
        columns = [
            (index, part, f"{name} ({part})" if part else name)
            for index, name in enumerate(_distinct([self.fields.get(h, h) for h in self.headings]))
            for part in dict.fromkeys(part for row in rows for part in row[index]) or [""]
        ]
        return [{name: row[index].get(part) for index, part, name in columns} for row in rows]


def pooled(bases: Iterable[str]) -> str:
    """The basis of several figures together."""
    each = [basis.split(", ") for basis in bases]

    def count(what: str) -> int:
        return sum(2 * (what in parts) + (f"partly {what}" in parts) for parts in each)

    return basis_of(2 * len(each), count("claimed"), count("model-labelled"))


def _distinct(headings: list[str]) -> Iterator[str]:
    """A level or a check may be named like another column."""
    seen: set[str] = set()
    for name in headings:
        while name in seen:
            name += "'"
        seen.add(name)
        yield name


def _parts(cell: AnyCell) -> Record:
    """A cell without values is text."""
    parts: Record = dict(cell.values)
    if not parts:
        words = {"": "" if cell.text == display.DASH else cell.text, "note": cell.note}
        parts = {part: text for part, text in words.items() if text}
    for part, value in parts.items():
        if isinstance(value, float):
            parts[part] = _tidy(value)
    return parts | ({"basis": cell.basis} if cell.basis else {})


def _tidy(value: float) -> float:
    """Without the noise of subtraction, as in -4.499999999999993, or a whole number's ".0"."""
    if not value.is_integer() and isclose(short := float(f"{value:.6g}"), value, rel_tol=1e-12):
        value = short
    return int(value) if value.is_integer() and abs(value) < 2**53 else value
