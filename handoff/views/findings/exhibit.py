"""What a pin shows, and how its figures differ from those that it was pinned with."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from handoff.output import display
from handoff.output.charts.figure import Figure
from handoff.output.table import AnyCell, Table, Value
from handoff.views.labels.notices import Notice
from scoring.statistics.comparison import Comparison

# A figure's id, name and text. The id holds no display name, so renaming a level changes nothing.
Written = list[str]
# The id of the page's own verdict. It alone has display names, so it is no change by itself.
_SAID = "said"


@dataclass
class Exhibit:
    """`state` is its page's query with the defaults filled in, which new data could else move."""

    title: str
    state: str
    href: str
    filters: list[str] = field(default_factory=list)
    # What the page itself said, and what to beware of.
    summary: str = ""
    caveats: list[str] = field(default_factory=list)
    chart: Figure | None = None
    tables: list[Table] = field(default_factory=list)
    # By people's labels. With a `grader_sentence` it leads, and that heads the rest.
    corrected: Table | None = None
    corrected_sentence: str = ""
    grader_sentence: str = ""
    bias: Notice | None = None
    uncorrected: Notice | None = None
    # The chart leads, with its caption, and the tables are folded away.
    is_figure: bool = False
    transcript: dict[str, Any] | None = None
    other_figures: list[Written] = field(default_factory=list)
    anchor: dict[str, Any] = field(default_factory=dict)
    # For the report's methods: the names of their paragraphs, and the tests that ran.
    methods: set[str] = field(default_factory=set)
    comparisons: list[Comparison] = field(default_factory=list)

    def __post_init__(self) -> None:
        below = [note for table in self.all_tables for note in table.notes]
        below += self.chart.warnings if self.chart else []
        self.caveats = [note for note in dict.fromkeys(self.caveats) if note not in below]

    @property
    def all_tables(self) -> list[Table]:
        """In the order that stored figures' ids count them."""
        return [*self.tables, *filter(None, [self.corrected])]

    @cached_property
    def figures(self) -> list[Written]:
        said = f"{self.summary} {self.corrected_sentence}".strip()
        found = [[_SAID, "Verdict", said]] if said else []
        found += self.other_figures
        for number, table in enumerate(self.all_tables):
            prefix = f"{table.title}: " * (len(self.all_tables) > 1)
            found += [[f"{number} {key}", prefix + name, text] for key, name, text in _cells(table)]
        seen: Counter[str] = Counter()
        for figure in found:
            seen[figure[0]] += 1
            figure[0] += f" {seen[figure[0]]}"
        return found


def changes(then: list[Written], now: list[Written]) -> list[tuple[str, str, str]]:
    """The name and the two texts of each figure that differs, came or went. Verdicts lead."""
    old, new = ({key: (name, text) for key, name, text in each} for each in (then, now))
    # Ids are made of links, which another version may write differently.
    unmatched = {name: key for key, (name, _) in new.items() if key not in old}
    old = {key if key in new else unmatched.pop(each[0], key): each for key, each in old.items()}
    absent = ("", display.DASH)
    found = {
        key: (name, before, after)
        for key, (name, _) in (old | new).items()
        if (before := old.get(key, absent)[1]) != (after := new.get(key, absent)[1])
    }
    said = found.pop(f"{_SAID} 1", None)
    rest = sorted(found.values(), key=lambda change: not change[0].endswith(" · Finding"))
    return [said, *rest] if said and rest else rest


def written(key: str, name: str, cell: AnyCell) -> Written:
    notes = "; ".join(filter(None, [cell.note, cell.basis]))
    return [key, name, cell.text + f" ({notes})" * bool(notes)]


def _cells(table: Table) -> Iterator[Written]:
    for row in table.rows:
        labels = row[: table.labels]
        names = " · ".join(cell.text for cell in labels)
        for heading, cell in list(zip(table.headings, row, strict=True))[table.labels :]:
            if cell.text == display.DASH and not cell.note:
                continue
            key = " ".join([*(_query(each) or each.text for each in labels), heading])
            if isinstance(cell, Value) or not any(map(_query, labels)):
                key = _query(cell) or key
            yield written(key, f"{names} · {heading}", cell)


def _query(cell: AnyCell) -> str:
    """The chains that it opens, by their levels and without the experiment's address."""
    parts = urlsplit(cell.href).query.split("&")
    return "&".join(part for part in parts if not part.startswith("score="))
