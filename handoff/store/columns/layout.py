"""Which columns there are, and how each is made from the rows of the database."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Model, QuerySet

from handoff.models import Call, Chain, CheckList, Verdict
from handoff.models.verdicts import Marks, StoredTrails
from handoff.store import sql
from handoff.store.columns.kinds import Coded, Numbers, Pairs, Record, Runs, named, texts
from scoring.records import stage_labels
from scoring.survival_words import is_forbidding
from scoring.verdicts import Mark

# Raise it with any change to `Columns`. What was stored under another is made again.
VERSION = 1
_OF_VERDICTS = ("outcome", "basis", "claimed", "disagrees", "scores", "marks", "trails")
_USAGE = ("tokens", "grader_tokens", "latency_ms", "cost")
_CODED = ("run", "upload_id", "task", "repeat", "factors", "outcome", "basis")
_OF_CHAINS = ("label", "upload_id", "task", "repeat", "factors", *_USAGE)


class Path(NamedTuple):
    """A fact's trail, the stages that it covers, and whether the chain's own check forbids it."""

    route: tuple[str, ...]
    trail: str
    is_forbidding: bool


class Hop(NamedTuple):
    """Where a score was given. `route` has the chain's stages that have any score."""

    score: str
    stage: str
    position: int
    route: tuple[str, ...]
    # The chain has this score at an earlier stage too.
    is_repeated: bool


class Columns(Record):
    """A row for each chain on view that has a verdict, in order of import."""

    pk: Numbers
    run: Coded[int]
    id: Runs[Numbers]
    upload_id: Coded[int | None]
    task: Coded[str | None]
    repeat: Coded[str | None]
    # As JSON text.
    factors: Coded[str]
    tokens: Numbers
    grader_tokens: Numbers
    latency_ms: Numbers
    cost: Numbers
    outcome: Coded[str]
    basis: Coded[str | None]
    claimed: Coded[bool | None]
    disagrees: Coded[bool | None]
    scores: Runs[Pairs[str, Numbers]]
    marks: Runs[Pairs[str, Coded[Mark]]]
    trails: Runs[Pairs[str, Coded[Path]]]
    hops: Runs[Pairs[Hop, Numbers]]

    def __len__(self) -> int:
        return len(self.pk.array)

    @classmethod
    def in_order(cls, runs: Sequence["Columns"]) -> "Columns":
        """The chains of several experiments, which may have been imported in turns."""
        joined = cls.joined(sorted(runs, key=lambda run: run.pk.array[:1].tolist()))
        pks = joined.pk.array
        return joined if (pks[:-1] < pks[1:]).all() else joined.take(np.argsort(pks))


def from_rows(verdicts: QuerySet[Verdict]) -> Columns:
    """Without a join, for the reason that `store/verdicts.py` gives."""
    found = sql.fetch(verdicts.order_by("chain_id"), "chain_id", "run_id", *_OF_VERDICTS)
    own = _by_name(found, "pk", "run", *_OF_VERDICTS)
    pks = own["pk"]
    own |= _by_name(list(_of_chains(Chain.stored.all(), "pk", pks, *_OF_CHAINS)), "pk", *_OF_CHAINS)
    scored = [
        pk
        for pk, scores, outcome in zip(pks, own["scores"], own["outcome"], strict=True)
        # A hop's scores are among its chain's.
        if scores != "{}" and outcome != "error"
    ]
    hops = _hops(scored)
    forbidden = _forbidden([pk for pk, kept in zip(pks, own["trails"], strict=True) if kept])
    trails = [(kept, forbidden.get(pk)) for pk, kept in zip(pks, own["trails"], strict=True)]
    plain: dict[str, Any] = {
        **{name: Coded.of(own[name]) for name in _CODED},
        **{name: Coded.of(map(_flag, own[name])) for name in ("claimed", "disagrees")},
        **{name: Numbers.of(own[name]) for name in _USAGE},
    }
    return Columns(
        **plain,
        pk=Numbers.of(pks, np.int64),
        id=texts(own["label"]),
        scores=_parsed(own["scores"], sql.decode, Numbers),
        marks=_parsed(own["marks"], lambda text: sql.decode(text, type=Marks), Coded),
        trails=_parsed(trails, lambda pair: _paths(*pair), Coded),
        hops=named([hops.get(pk, {}) for pk in pks], Numbers),
    )


def _by_name(rows: list[tuple[Any, ...]], *names: str) -> dict[str, Sequence[Any]]:
    return dict(zip(names, zip(*rows, strict=True) if rows else [()] * len(names), strict=True))


def _of_chains(
    rows: QuerySet[Model], key: str, pks: Sequence[int], *columns: str
) -> Iterator[tuple[Any, ...]]:
    """Each row has its chain's id first, and they come in order."""
    for part in sql.in_parts(pks):
        is_unbroken = part[-1] - part[0] < len(part)
        span = {f"{key}__gte": part[0], f"{key}__lte": part[-1]}
        among = span if is_unbroken else {f"{key}__in": part}
        yield from sorted(sql.fetch(rows.filter(**among), key, *columns))


def _flag(value: int | None) -> bool | None:
    return None if value is None else bool(value)


def _parsed(stored: Sequence[Any], parse: Callable[[Any], Any], kind: Any) -> Runs[Pairs[Any, Any]]:
    """Many chains share their text, so each distinct one is parsed once."""
    shared = Coded.of(stored)
    return named(list(map(parse, shared.values)), kind).take(shared.codes)


def _paths(text: str | None, forbidden: frozenset[str] | None) -> dict[str, Path]:
    if text is None:
        return {}
    stored = sql.decode(text, type=StoredTrails)
    # A check on an early stage has a trail shorter than its chain.
    return {
        name: Path(stored.stages[: len(trail)], trail, name in (forbidden or ()))
        for name, trail in stored.facts.items()
        if trail
    }


def _forbidden(pks: list[int]) -> dict[int, frozenset[str]]:
    """The names of the chains' own `absent` checks."""
    lists = CheckList.objects.filter(checks__icontains="absent")
    return {
        pk: frozenset(c["name"] for c in sql.decode(checks) if is_forbidding(c.get("rule")))
        for pk, checks in _of_chains(lists, "chain_id", pks, "checks")
    }


def _hops(pks: list[int]) -> dict[int, dict[Hop, float]]:
    """The last call that has a score stands for its stage."""
    found = {}
    calls = _of_chains(Call.objects.all(), "chain_id", pks, "position", "stage", "scores")
    for pk, own in groupby(calls, lambda call: call[0]):
        _, positions, stages, scores = zip(*own, strict=True)
        if not any(scores):
            continue
        calls_of = zip(stage_labels(stages), positions, scores, strict=True)
        scored = [call for call in calls_of if call[2]]
        route = tuple(dict.fromkeys(stage for stage, _, _ in scored))
        last = {
            (name, stage): (position, value)
            for stage, position, text in scored
            for name, value in sql.decode(text).items()
            if value is not None
        }
        first = dict(reversed(last.keys()))
        found[pk] = {
            Hop(name, stage, position, route, stage != first[name]): value
            for (name, stage), (position, value) in last.items()
        }
    return found
