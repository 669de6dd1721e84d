"""A number of the Facts tab, named in words: "lost", "cut at B", "invented money"."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from handoff.errors import BadQuery
from handoff.queries.facts.stored import Stored, whole
from handoff.queries.results import Results
from handoff.store.columns.kinds import Coded, Runs
from scoring.facts.counting import COUNTS, TRAITS, Count, at_end, at_hop, change_of
from scoring.facts.results import Fact, Followed, Kind
from scoring.statistics.units import Codes, Mask

RELAYED = "relayed"
_ARROW = " → "


@dataclass(frozen=True)
class Spot:
    """It has a stage, a kind, a change, or none. Without a stage it is at the chains' ends."""

    count: Count
    stage: str | None = None
    kind: str | None = None
    change: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Spot":
        word, _, rest = text.partition(" ")
        count = cast(Count, word)
        if count in COUNTS:
            if rest.startswith("at "):
                return cls(count, stage=rest.removeprefix("at "))
            if not rest or rest in list(Kind):
                return cls(count, kind=rest or None)
            if count == "changed" and rest.startswith("from ") and _ARROW in rest:
                return cls(count, change=rest.removeprefix("from "))
        raise BadQuery(
            f"Facts are named as in “lost”, “cut at B” or “invented money”, not “{text}”. "
            f"The first word is one of {', '.join(COUNTS)}."
        )

    def __str__(self) -> str:
        if self.stage is not None:
            return f"{self.count} at {self.stage}"
        rest = f"from {self.change}" if self.change else self.kind
        return f"{self.count} {rest}" if rest else self.count

    def sizes(self, stored: Stored) -> Codes:
        """How many facts of each chain of the results it counts."""
        columns = stored.columns
        if self.stage is not None:
            hops = columns.hops.entries
            values = hops.counts.named(self.count) * _is(hops.stage, self.stage)
            return _sums(stored, columns.hops, values)
        if self.kind:
            kinds = columns.kinds.entries
            values = kinds.counts.named(self.count) * _is(kinds.kind, self.kind)
            return _sums(stored, columns.kinds, values)
        if self.change:
            return _sums(stored, columns.changes, _is(columns.changes.entries, self.change))
        return np.append(columns.end.named(self.count), 0)[stored.place]

    def facts(self, followed: Followed) -> list[Fact]:
        """Those that `sizes` counts, of one chain."""
        if self.stage is not None:
            hops = [index for index, hop in enumerate(followed.hops) if hop.label == self.stage]
            return [f for hop in hops for f in followed.facts if self.count in at_hop(f, hop)]
        return [
            fact
            for fact in followed.facts
            if self.count in at_end(fact)
            and self.kind in (None, fact.kind)
            and self.change in (None, change_of(fact))
        ]


def having(results: Results, text: str) -> Mask:
    """The filter `facts=`: chains with such a fact, of a sort such as "solving", or at a stage."""
    how, _, stage = text.partition(" at ")
    if how in ("written", "compared"):
        stored = whole(results)
        hops = stored.columns.hops
        is_there = _is(hops.entries.stage, stage)
        if how == "compared":
            is_there &= np.isfinite(hops.entries.overlap.array)
        return _sums(stored, hops, is_there) > 0
    if text == RELAYED:
        return having(results, "followed") & relaying(whole(results))
    if text in TRAITS:
        return with_trait(whole(results), text)
    return Spot.parse(text).sizes(whole(results)) > 0


def relaying(stored: Stored) -> Mask:
    """The chains in which inventions are looked for."""
    return ~with_trait(stored, "solving") & ~with_trait(stored, "translating")


def with_trait(stored: Stored, trait: str) -> Mask:
    traits = stored.columns.traits
    has = np.array([trait in each for each in traits.values], bool)[traits.codes]
    return np.append(has, False)[stored.place]


def _sums(stored: Stored, runs: Runs[Any], values: np.ndarray) -> Codes:
    """For each chain of the results, the sum over its entries."""
    totals = np.append(0, values.cumsum(dtype=np.int64))[runs.ends]
    return np.append(np.diff(totals, prepend=0), 0)[stored.place]


def _is(column: Coded[str], value: str) -> Mask:
    return np.array([each == value for each in column.values], bool).take(column.codes)
