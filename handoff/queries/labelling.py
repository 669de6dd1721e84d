"""The labelling queue. Its order is not stored, so new chains take their place in it."""

from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np

from handoff.queries.agreement import usual_factor
from handoff.queries.corrected import STRATA
from handoff.queries.kept import kept
from handoff.queries.labels import Items, Labels, Subject, items_of
from handoff.queries.results import Results
from scoring.statistics.correction import MIN_LABELS
from scoring.statistics.sampling import Lots, draw, lots
from scoring.statistics.units import Codes

# One item in so many goes to a second person.
OVERLAP = 5
# People who label at the same time are spread over so many of the next items.
_SPREAD = 8


@kept
def _drawn(results: Results, subject: Subject) -> tuple[Lots, Codes]:
    items = items_of(results, subject)
    checks = np.array([crc32((name or "").encode()) for name in items.names], np.uint64)
    drawn = lots(lots(results.pks[items.rows]) ^ checks[items.checks])
    return drawn, draw(drawn, results.levels(STRATA).codes[items.rows])


@dataclass
class Queue:
    """One author's view of it. A ticket names an item without giving away its chain."""

    results: Results
    subject: Subject
    author: str
    least = MIN_LABELS

    @property
    def items(self) -> Items:
        return items_of(self.results, self.subject)

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.results, self.subject)

    @cached_property
    def answered(self) -> dict[int, dict[str, str]]:
        """Each item's answers by author. A picked label is none, or it would enter the sample."""
        answers = {
            item: {review.author or "": review.sampled for review in said if review.sampled}
            for item, said in self.labels.given.items()
        }
        return {item: each for item, each in answers.items() if each}

    @cached_property
    def own(self) -> dict[int, str]:
        return {item: by[self.author] for item, by in self.answered.items() if self.author in by}

    @cached_property
    def factor(self) -> str:
        return usual_factor(self.results, self.results.everything)

    @cached_property
    def progress(self) -> tuple[int, int]:
        """Of the labels that it takes to correct every group's rate: those given, and all."""
        groups = self.results.levels(self.factor).codes[self.items.rows] + 1
        sizes = np.bincount(groups)
        given = np.bincount(groups[np.isfinite(self.labels.sampled)], minlength=len(sizes))
        counted = given[sizes >= MIN_LABELS].clip(max=MIN_LABELS)
        return int(counted.sum()), MIN_LABELS * len(counted)

    def ticket(self, item: int) -> str:
        return f"{_drawn(self.results, self.subject)[0][item]:016x}"

    def item(self, ticket: str) -> int | None:
        found = np.flatnonzero(_drawn(self.results, self.subject)[0] == np.uint64(int(ticket, 16)))
        return int(found[0]) if len(found) else None

    def upcoming(self) -> int | None:
        """A tie goes to one more person. Nothing about an item's text or verdict plays a part."""
        drawn, order = _drawn(self.results, self.subject)
        is_open = np.ones(len(drawn), bool)
        for item, authors in self.answered.items():
            is_shared = len(authors) == 1 and drawn[item] % OVERLAP == 0
            is_open[item] = item not in self.own and (is_shared or self.labels.is_tied[item])
        if not len(first := order[is_open[order]][:_SPREAD]):
            return None
        return int(first[crc32(f"{len(self.own)} {self.author}".encode()) % len(first)])
