"""Keeping columns in the database, in segments that each stand for a range of chain ids.

A segment is right or it is absent: whoever changes rows within its range writes it again or
deletes it, in the same transaction and with the experiment locked. A reader that finds verdicts
outside every segment writes those first, so deleting a segment is always safe.
"""

import hashlib
from bisect import bisect_left
from collections.abc import Collection, Iterator
from itertools import accumulate, groupby, takewhile
from typing import NamedTuple

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery

from handoff.models import Experiment, ScoringRun, Segment, Verdict
from handoff.store import sql
from handoff.store.columns import layout
from handoff.store.columns.kinds import pack, unpack
from handoff.store.columns.layout import Columns

# A segment with fewer chains is written again with the next, so that single runs do not pile up.
FEWEST = 128
MOST = 2_000
# The memory of many small arrays is seldom given back, so only this many chains are in pieces.
_JOINED_AT_ONCE = 200_000
_LAST_ID = 2**63 - 1


class Part(NamedTuple):
    first: int
    last: int
    size: int
    digest: str


class Read(NamedTuple):
    """A run's columns, and the segments that they were joined from."""

    parts: list[Part]
    columns: Columns


def write(run_id: int, first: int, last: int) -> None:
    """Brings this range of chains into line with their rows. Call with the experiment locked."""
    stored = Segment.objects.filter(run=run_id)
    before = stored.filter(last__lt=first).order_by("-last")[:1]
    small = [start for start, size in sql.fetch(before, "first", "size") if size < FEWEST]
    first = min([first, *small])
    touched = stored.filter(last__gte=first, first__lte=last)
    if spans := sql.fetch(touched, "first", "last"):
        first, last = min(first, min(spans)[0]), max(last, max(spans)[1])
        touched.delete()
    # Hidden chains are within a segment too, though it has no row for them.
    ids = Verdict.stored.filter(run=run_id, chain__pk__range=(first, last)).order_by("chain_id")
    pks = [pk for (pk,) in sql.fetch(ids, "chain_id")]
    for start in range(0, len(pks), MOST):
        span = pks[start], pks[start : start + MOST][-1]
        columns = layout.from_rows(Verdict.objects.filter(run=run_id, chain__pk__range=span))
        data = pack(columns)
        part = Part(*span, len(columns), hashlib.sha256(data).hexdigest()[:32])
        Segment.objects.create(run_id=run_id, version=layout.VERSION, data=data, **part._asdict())


def changed(experiment: Experiment, chain_ids: Collection[int]) -> None:
    """Call after changing these chains. A run that is not on view waits for its next reader."""
    if not (pks := sorted(chain_ids)):
        return
    near = Segment.objects.filter(run__experiment=experiment, last__gte=pks[0], first__lte=pks[-1])
    stale = [
        (pk, run, first, last)
        for pk, run, first, last in sql.fetch(near.order_by("last"), "pk", "run", "first", "last")
        if pks[bisect_left(pks, first)] <= last
    ]
    for part in sql.in_parts([pk for pk, *_ in stale]):
        sql.delete(Segment, part)
    for _, run, first, last in stale:
        if run == experiment.run_id:
            write(run, first, last)


def read(run_id: int, held: Read | None = None) -> Read:
    """Fetches only the segments from the first that differs from those `held`."""
    while True:
        parts, gaps = _listed(run_id)
        for gap in gaps:
            _fill(run_id, *gap)
        if gaps:
            continue
        if not held or held.parts != parts:
            held = _brought_up_to(run_id, parts, held)
        if held.parts == parts:
            return held


def _brought_up_to(run_id: int, parts: list[Part], held: Read | None) -> Read:
    """It stops short at a segment that has been written again since it was listed."""
    pairs = zip(parts, held.parts if held else (), strict=False)
    done = [part for part, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    pieces = [held.columns.head(sum(part.size for part in done))] if held and done else []
    wanted = parts[len(done) :]
    ends = accumulate(part.size for part in wanted)
    for _, group in groupby(wanted, lambda _: next(ends) // _JOINED_AT_ONCE):
        some = list(group)
        fetched = dict(_fetch(run_id, some[0].last, some[-1].last))
        if unchanged := list(takewhile(fetched.__contains__, some)):
            pieces.append(Columns.joined([fetched.pop(part) for part in unchanged]))
        done += unchanged
        if unchanged != some:
            break
    pieces = pieces or [layout.from_rows(Verdict.objects.none())]
    return Read(done, pieces[0] if len(pieces) == 1 else Columns.joined(pieces))


def _usable(run_id: int) -> QuerySet[Segment]:
    return Segment.objects.filter(run=run_id, version=layout.VERSION).order_by("last")


def _listed(run_id: int) -> tuple[list[Part], list[tuple[int, int]]]:
    """The run's segments, and the ranges between them that have verdicts."""
    ids = Verdict.stored.filter(run=run_id).order_by("chain_id").values("chain_id")[:1]
    following = Verdict.stored.filter(run=run_id, chain__gt=OuterRef("last")).order_by("chain_id")
    # Asked first: a verdict that comes after this question has its segment by the next.
    lowest = sql.fetch(ids, "chain_id")
    listed = _usable(run_id).annotate(next=Subquery(following.values("chain_id")[:1]))
    rows = sql.fetch(listed, *Part._fields, "next")
    parts = [Part(*row[:-1]) for row in rows]
    starts = [lowest[0][0] if lowest else None, *(row[-1] for row in rows)]
    ends = [*(part.first - 1 for part in parts), _LAST_ID]
    return parts, [(a, b) for a, b in zip(starts, ends, strict=True) if a is not None and a <= b]


def _fetch(run_id: int, start: int, end: int) -> Iterator[tuple[Part, Columns]]:
    wanted = _usable(run_id).filter(last__range=(start, end))
    for *part, data in sql.fetch(wanted, *Part._fields, "data"):
        yield Part(*part), unpack(data, Columns)


def _fill(run_id: int, first: int, last: int) -> None:
    """A transaction for each segment, so that other writers get their turns."""
    ids = Verdict.stored.filter(run=run_id, chain__lte=last).order_by("chain_id")
    owner = Experiment.objects.filter(
        pk__in=ScoringRun.objects.filter(pk=run_id).values("experiment")
    )
    while pks := sql.fetch(ids.filter(chain__gte=first)[:MOST], "chain_id"):
        with transaction.atomic():
            list(owner.select_for_update(no_key=True))
            write(run_id, pks[0][0], pks[-1][0])
        first = pks[-1][0] + 1
