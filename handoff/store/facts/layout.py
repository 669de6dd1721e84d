"""What is kept of a followed chain: counts as columns, and a short row for each fact."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple

import numpy as np

from handoff.store.columns.kinds import Coded, Numbers, Record, Runs
from scoring.facts.counting import COUNTS, Count, at_end, at_hop, change_of, traits_of
from scoring.facts.results import Followed
from scoring.records import Stage

# Raise it with any change to what is kept, or to `scoring/facts/counting.py`.
VERSION = 2


class FactRow(NamedTuple):
    fact: str
    kind: str
    origin: str
    fate: str
    stage: str | None
    became: str | None
    cause: str | None
    is_invented: bool


class Counts(Record):
    """In the order of `COUNTS`."""

    followed: Numbers
    kept: Numbers
    changed: Numbers
    lost: Numbers
    altered: Numbers
    dropped: Numbers
    cut: Numbers
    invented: Numbers

    @classmethod
    def of(cls, counted: Sequence[Counter[Count]]) -> "Counts":
        return cls(*(Numbers.of((each[name] for each in counted), np.uint16) for name in COUNTS))

    def named(self, name: Count) -> np.ndarray:
        column: Numbers = getattr(self, name)
        return column.array


class Hops(Record):
    stage: Coded[str]
    counts: Counts
    words: Numbers
    overlap: Numbers
    # Equal in chains whose texts are the same up to and including this hop.
    past: Numbers


class Kinds(Record):
    """At the end of the chain."""

    kind: Coded[str]
    counts: Counts


class Columns(Record):
    """A row for each chain."""

    pk: Numbers
    route: Coded[tuple[str, ...]]
    traits: Coded[tuple[str, ...]]
    source_words: Numbers
    end: Counts
    hops: Runs[Hops]
    kinds: Runs[Kinds]
    changes: Runs[Coded[str]]


def pasts_of(stages: list[Stage]) -> list[int]:
    digest, pasts = blake2b(digest_size=8), []
    for stage in stages:
        texts = [(call.input, call.output, call.handoff) for call in stage.calls]
        digest.update(ascii((stage.label, texts, [c.output for _, c in stage.heard])).encode())
        pasts.append(int.from_bytes(digest.digest(), signed=True))
    return pasts


def columns_of(followed: dict[int, Followed], pasts: dict[int, list[int]]) -> Columns:
    chains = list(followed.values())
    hops = [hop for each in chains for hop in each.hops]
    at_hops = [
        Counter(chain.from_iterable(at_hop(fact, index) for fact in each.facts))
        for each in chains
        for index in range(len(each.hops))
    ]
    kinds = list(map(_by_kind, chains))
    changes = [list(filter(None, map(change_of, each.facts))) for each in chains]
    return Columns(
        pk=Numbers.of(followed, np.int64),
        route=Coded.of(tuple(hop.label for hop in each.hops) for each in chains),
        traits=Coded.of(map(traits_of, chains)),
        source_words=Numbers.of((each.source_words for each in chains), np.uint32),
        end=Counts.of([sum(each.values(), Counter()) for each in kinds]),
        hops=Runs.sized(
            (len(each.hops) for each in chains),
            Hops(
                Coded.of(hop.label for hop in hops),
                Counts.of(at_hops),
                Numbers.of((hop.words for hop in hops), np.uint32),
                Numbers.of((hop.overlap for hop in hops), np.float32),
                Numbers.of((past for pk in followed for past in pasts[pk]), np.int64),
            ),
        ),
        kinds=Runs.sized(
            map(len, kinds),
            Kinds(
                Coded.of(chain.from_iterable(kinds)),
                Counts.of([counted for each in kinds for counted in each.values()]),
            ),
        ),
        changes=Runs.sized(map(len, changes), Coded.of(chain.from_iterable(changes))),
    )


def rows_of(followed: Followed) -> list[FactRow]:
    return [
        FactRow(f.text, f.kind, f.origin, f.fate, f.stage, f.became, f.cause, f.is_invented)
        for f in followed.facts
    ]


def _by_kind(followed: Followed) -> dict[str, Counter[Count]]:
    kinds: dict[str, Counter[Count]] = defaultdict(Counter)
    for fact in followed.facts:
        kinds[fact.kind.value].update(at_end(fact))
    return kinds
