"""Writing and reading segments. A stored chain never changes, so neither do its facts."""

from collections.abc import Collection, Iterator

import numpy as np
from django.db.models import QuerySet
from msgspec import Raw, msgpack

from handoff.models import FactSegment, ScoringRun
from handoff.store import sql
from handoff.store.columns.kinds import Numbers, pack, unpack
from handoff.store.facts.layout import Columns, FactRow, columns_of, rows_of
from handoff.store.facts.templates import Basis
from scoring.facts.results import Followed

Span = tuple[int, int]


def made(basis: Basis, followed: dict[int, Followed], pasts: dict[int, list[int]]) -> FactSegment:
    """Not yet saved, so that the work is done before the database is locked."""
    columns = columns_of(followed, pasts)
    return FactSegment(
        experiment_id=basis.experiment_id,
        basis=basis.key,
        first=min(followed),
        last=max(followed),
        chains=pack(columns.pk),
        counts=pack(columns),
        facts=pack({pk: rows_of(each) for pk, each in followed.items()}),
    )


def missing(run: ScoringRun, basis: Basis, span: Span | None = None) -> list[int]:
    """The ids of the run's chains that are still to be followed, in order. A broken one is not."""
    verdicts = run.verdicts.exclude(outcome="error")
    if span:
        verdicts = verdicts.filter(chain__pk__range=span)
    wanted = np.array([pk for (pk,) in sql.fetch(verdicts, "chain_id")], np.int64)
    held = [unpack(data, Numbers).array for (data,) in sql.fetch(_usable(basis, span), "chains")]
    left: list[int] = np.setdiff1d(wanted, np.concatenate([wanted[:0], *held])).tolist()
    return left


def listed(basis: Basis) -> tuple[int, ...]:
    """The segments' ids."""
    return tuple(pk for (pk,) in sql.fetch(_usable(basis).order_by("first", "pk"), "pk"))


def columns(ids: tuple[int, ...]) -> Columns:
    parts = [
        unpack(data, Columns)
        for some in sql.in_parts(ids)
        for (data,) in sql.fetch(
            FactSegment.objects.filter(pk__in=some).order_by("first"), "counts"
        )
    ]
    return Columns.joined(parts or [columns_of({}, {})])


def fact_rows(basis: Basis, pks: Collection[int]) -> dict[int, list[FactRow]]:
    """By chain, for those of them that have been followed."""
    asked = set(pks)
    return {
        pk: msgpack.decode(rows, type=list[FactRow])
        for data in _holding(basis, np.array(sorted(asked), np.int64))
        for pk, rows in unpack(data, dict[int, Raw]).items()
        if pk in asked
    }


def _holding(basis: Basis, pks: np.ndarray) -> Iterator[bytes]:
    if not pks.size:
        return
    near = sql.fetch(_usable(basis, (int(pks[0]), int(pks[-1]))), "pk", "first", "last")
    ids = [pk for pk, first, last in near if pks[np.searchsorted(pks, first)] <= last]
    for some in sql.in_parts(ids):
        yield from (data for (data,) in sql.fetch(FactSegment.objects.filter(pk__in=some), "facts"))


def _usable(basis: Basis, span: Span | None = None) -> QuerySet[FactSegment]:
    own = FactSegment.objects.filter(experiment=basis.experiment_id, basis=basis.key)
    return own.filter(last__gte=span[0], first__lte=span[1]) if span else own
