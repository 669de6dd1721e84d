"""Some chains' facts, counted by hop, by kind and by change. Broken runs are left out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from handoff.output import display
from handoff.queries.facts.spots import relaying, with_trait
from handoff.queries.facts.stored import Stored, are_needless, share, whole
from handoff.queries.groups import Group, group_by, parse_factors
from handoff.queries.results import Results
from handoff.queries.trails import in_running_order
from handoff.store.columns.kinds import Coded
from handoff.store.facts.layout import Counts
from scoring.facts.counting import TRAITS, Count, Trait
from scoring.facts.results import Kind
from scoring.statistics.intervals import Estimate, estimate_mean, wilson
from scoring.statistics.units import Codes, number_tasks
from scoring.values import many

# What to know of such chains, after their number.
CAVEATS: dict[Trait, str] = {
    "without input": (
        "no first input was recorded, so the first output is the source, and only what comes "
        "after it is compared"
    ),
    "translating": (
        "some stages write in another language, where only figures, codes and in some "
        "languages dates and names are compared, and nothing counts as invented"
    ),
    "solving": (
        "the stages solve a problem rather than relay it, so a fact left out need be no fault "
        "and nothing counts as invented"
    ),
    "capped": "there were too many facts, and only the first are followed",
}
NEEDLESS = (
    "Even chains that pass keep next to none of the source’s facts, so the stages seem to solve a "
    "problem rather than relay it, and a fact left out need be no fault."
)
_EVENTS: dict[Count, str] = {
    "dropped": "dropped",
    "cut": "cut",
    "altered": "changed",
    "invented": "invented",
}
_HOPS_NAMED = 6
# A few short texts are the same by chance.
_NOTABLY_FEWER = 0.9


@dataclass
class Tally:
    """`entries` are in `counts`, one for each of the chains whose tasks are `tasks`."""

    name: str
    counts: Counts
    entries: Codes
    tasks: Codes
    # Whether the experiment has several tasks, so that an interval is read as being over tasks.
    is_over_tasks: bool

    def count(self, name: Count) -> int:
        return int(self._of(name).sum())

    @property
    def base(self) -> int:
        """The chains that the share is of: those with a fact of the source."""
        return int(np.count_nonzero(self._of("followed")))

    @cached_property
    def estimate(self) -> Estimate:
        """The share kept: each chain's, averaged as the measure `facts.kept` is."""
        e = estimate_mean(share(self._of("kept"), self._of("followed")), self.tasks, (0.0, 1.0))
        if e.tasks == 1 and self.is_over_tasks:
            # One task's runs would look surer than two tasks do.
            return replace(e, low=None, high=None, method="no interval: one task")
        if e.mean is None or e.low is not None:
            return e
        # Tasks that all agree have no spread. Each is then taken for a single yes or no.
        low, high = wilson(e.mean, e.tasks if e.tasks > 1 else e.n)
        return replace(e, low=low, high=high, method="Wilson, clustered by task")

    def _of(self, name: Count) -> Codes:
        return self.counts.named(name)[self.entries]


@dataclass
class HopTally(Tally):
    words: float | None
    overlap: float | None
    # The chains that `overlap` is of: those in the source's language.
    compared: int

    def as_json(self) -> dict[str, Any]:
        e = self.estimate
        names: tuple[Count, ...] = ("kept", "changed", "lost", "invented", "altered")
        return {
            "stage": self.name,
            "n": self.count("followed"),
            **{name: self.count(name) for name in (*names, "dropped", "cut")},
            **{"rate": e.mean, "low": e.low, "high": e.high},
            **{"chains": self.entries.size, "words": self.words, "overlap": self.overlap},
            "chains_with_facts": self.base,
        }


@dataclass
class Found:
    """The facts of those of some chains that have been followed, which are `rows`."""

    results: Results
    stored: Stored
    rows: Codes

    @classmethod
    def of(cls, results: Results, stored: Stored, rows: Codes) -> "Found":
        return cls(results, stored, rows[stored.place[rows] >= 0])

    @cached_property
    def end(self) -> Tally:
        return Tally("", self.stored.columns.end, self._places, self._tasks, self._has_tasks)

    @cached_property
    def hops(self) -> list[HopTally]:
        """In the order that the stages ran."""
        columns = self.stored.columns
        hops, routes = columns.hops.entries, columns.route
        used = np.flatnonzero(np.bincount(routes.codes[self._places])).tolist()
        at = {
            name: HopTally(
                *(name, hops.counts, entries, tasks, self._has_tasks),
                words=_mean(hops.words.array[entries]),
                overlap=_mean(hops.overlap.array[entries]),
                compared=int(np.isfinite(hops.overlap.array[entries]).sum()),
            )
            for name, entries, tasks in self._split(
                hops.stage, *columns.hops.entries_of(self._places)
            )
        }
        return [at[name] for name in in_running_order(routes.values[code] for code in used)]

    @cached_property
    def kinds(self) -> list[Tally]:
        kinds = self.stored.columns.kinds
        parts = self._split(kinds.entries.kind, *kinds.entries_of(self._places))
        tallies = [
            Tally(name, kinds.entries.counts, entries, tasks, self._has_tasks)
            for name, entries, tasks in parts
        ]
        return sorted(tallies, key=lambda tally: list(Kind).index(Kind(tally.name)))

    def changes(self, most: int) -> tuple[list[tuple[str, int]], int]:
        """The commonest with their counts, and how many different ones there are."""
        changes = self.stored.columns.changes
        counts = np.bincount(changes.entries.codes[changes.entries_of(self._places)[0]])
        different = int(np.count_nonzero(counts))
        order = np.argsort(-counts, kind="stable")[: min(most, different)].tolist()
        return [(changes.entries.values[code], int(counts[code])) for code in order], different

    @property
    def source_words(self) -> float | None:
        return _mean(self.stored.columns.source_words.array[self._places])

    @cached_property
    def traits(self) -> dict[Trait, int]:
        """How many chains have each, for those that some have."""
        counts = {t: int(with_trait(self.stored, t)[self.rows].sum()) for t in TRAITS}
        return {trait: count for trait, count in counts.items() if count}

    def caveat(self, trait: Trait) -> str:
        """What to know of the chains that have it, and where any inventions then come from."""
        if trait not in ("solving", "translating") or not (count := self.end.count("invented")):
            return CAVEATS[trait]
        is_other = ~with_trait(self.stored, trait)[self.rows]
        invented = self.stored.columns.end.named("invented")[self._places]
        if invented[is_other].sum() < count:
            return f"{CAVEATS[trait]} there"
        others = many(int(is_other.sum()), "other chain")
        return f"{CAVEATS[trait]} there: the {count:,} counted here came from the {others}"

    @cached_property
    def are_needless(self) -> bool:
        """False where most chains are known to solve, which says as much."""
        is_known = self.traits.get("solving", 0) * 2 > self.rows.size
        return not is_known and are_needless(self.results, self.stored, self.rows)

    @property
    def base(self) -> str:
        """Such as "50 of 116 chains, from 2 of 5 tasks". Empty if every source has a fact."""
        if self.end.base in (0, self.rows.size):
            return ""
        with_facts, tasks = self.end.estimate.tasks, number_tasks(self._tasks)[1]
        has_names = with_facts < tasks and self._tasks.min() >= 0
        from_tasks = f", from {with_facts:,} of {tasks:,} tasks" * bool(has_names)
        return f"{self.end.base:,} of {self.rows.size:,} chains{from_tasks}"

    @property
    def unevenness(self) -> str:
        """Said where the hops are not all of the same chains, so that a share can rise."""
        hops = [hop for hop in self.hops if hop.base]
        if len(hops) < 2 or all(hop.base == self.end.base for hop in hops):
            return ""
        if len(hops) > _HOPS_NAMED:
            hops = sorted(hops, key=lambda hop: -hop.base)[:: len(hops) - 1]
        counts = ", ".join(f"{hop.base:,} at {display.stage(hop.name)}" for hop in hops)
        return (
            f"Not every chain has every stage ({counts}), so one stage’s share cannot be set "
            "against another’s. The share that reaches the end takes each chain at its last stage."
        )

    @property
    def repetition(self) -> str:
        """Said where chains branch from the same first stages, which each of them counts."""
        hops = self.stored.columns.hops
        entries = hops.entries_of(self._places)[0]
        pasts, shared = np.unique(hops.entries.past.array[entries], return_inverse=True)
        parts = []
        for name, words in _EVENTS.items():
            counts, once = hops.entries.counts.named(name)[entries], np.zeros(pasts.size, np.uint16)
            np.maximum.at(once, shared, counts)
            if once.sum() < _NOTABLY_FEWER * counts.sum():
                parts.append(f"{once.sum():,} {words} (not {counts.sum():,})")
        if not parts:
            return ""
        return (
            "Some chains have the same first stages, word for word, and each counts their facts "
            f"again. With each such stage counted once, all stages have {', '.join(parts)}."
        )

    @property
    def shows_invented(self) -> bool:
        """Not where none were looked for, since that is not a count of 0."""
        return bool(self.end.count("invented") or relaying(self.stored)[self.rows].any())

    def by_factors(self, factors: list[str]) -> list[tuple[Group, "Found"]]:
        groups = group_by(self.results, self.rows, factors)
        return [(group, Found(self.results, self.stored, group.rows)) for group in groups]

    @property
    def _has_tasks(self) -> bool:
        return len(self.results.levels("task").names) > 1

    @cached_property
    def _places(self) -> Codes:
        return self.stored.place[self.rows]

    @cached_property
    def _tasks(self) -> Codes:
        return self.results.tasks[self.rows]

    def _split(
        self, column: Coded[str], entries: Codes, sizes: Codes
    ) -> Iterator[tuple[str, Codes, Codes]]:
        """Each value of the column, with its entries and their chains' tasks."""
        codes, tasks = column.codes[entries], np.repeat(self._tasks, sizes)
        parts = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum())
        for name, part in zip(column.values, parts, strict=False):
            if part.size:
                yield name, entries[part], tasks[part]


def facts_table(results: Results, rows: Codes, by: str | None = None) -> dict[str, Any]:
    """What `handoff facts` prints, and its route returns."""
    factors = parse_factors(results, by) if by else []
    # A wrong name is refused before any work begins.
    for name in factors:
        results.levels(name)
    found = Found.of(results, whole(results), rows)
    return {
        "by": factors,
        "rows": [
            group.with_levels(tally.as_json())
            for group, part in found.by_factors(factors)
            for tally in part.hops
        ],
        "errors": Group(results, rows, {}).errors,
        "warnings": [
            *(
                f"In {count:,} of {found.rows.size:,} chains {found.caveat(trait)}."
                for trait, count in found.traits.items()
            ),
            *[NEEDLESS] * found.are_needless,
            *[f"The source has a fact in only {found.base}."] * bool(found.base),
            *filter(None, [found.unevenness, found.repetition]),
        ],
    }


def _mean(values: np.ndarray) -> float | None:
    known = values[np.isfinite(values)]
    return round(float(known.mean(dtype=float)), 4) if known.size else None
