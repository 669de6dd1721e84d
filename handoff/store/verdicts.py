"""Verdicts to rows of the database, and back.

Whole runs are compared without a join. PostgreSQL takes a run that is newer than its statistics
for one row, and then joins row by row, in minutes where a second would do.
"""

from collections.abc import Collection
from typing import NamedTuple

import msgspec
from django.db.models import Count
from msgspec.structs import asdict

from handoff import models
from handoff.models.verdicts import Evidence, Found, Marks, StoredTrails
from handoff.store import sql
from handoff.store.columns import segments
from scoring.records import Chain
from scoring.score import acting_stages
from scoring.verdicts import CheckResult, Verdict


class Row(NamedTuple):
    """A verdict as the database has it, with JSON as text."""

    outcome: str
    basis: str | None
    claimed: bool | None
    disagrees: bool | None
    scores: str
    marks: str
    trails: str | None
    evidence: str


def to_row(chain: Chain, verdict: Verdict) -> Row:
    scores = verdict.scores
    # Only a track's `score` is a measure of its own; otherwise it is the share of checks passed.
    if chain.track_run and verdict.score is not None:
        scores = scores | {"score": verdict.score}
    trails = None
    if verdict.trails:
        stages = tuple(stage.label for stage in acting_stages(chain))
        trails = sql.encode(StoredTrails(stages, verdict.trails))
    found = {check.name: Found(check.detail, check.call, check.span) for check in verdict.checks}
    return Row(
        *(verdict.outcome, verdict.basis, verdict.claimed, verdict.disagrees),
        scores=sql.encode(scores),
        marks=sql.encode({check.name: check.mark for check in verdict.checks}),
        trails=trails,
        evidence=sql.encode(Evidence(found, verdict.score, verdict.hard_fails, verdict.report)),
    )


def insert(run: models.ScoringRun, rows: dict[int, Row]) -> None:
    """`rows` are by chain id. Call with the experiment locked."""
    sql.insert(
        models.Verdict,
        ("run_id", "chain_id", *Row._fields),
        [(run.pk, chain_id, *row) for chain_id, row in rows.items()],
    )
    if rows:
        segments.write(run.pk, min(rows), max(rows))


def delete(run_ids: Collection[int]) -> None:
    models.Verdict.stored.filter(run__in=run_ids).delete()
    models.Segment.objects.filter(run__in=run_ids).delete()


def fetch(run: models.ScoringRun, chain_ids: list[int]) -> dict[int, Row]:
    found = sql.fetch(run.verdicts.filter(chain_id__in=chain_ids), "chain_id", *Row._fields)
    return {pk: Row(*row) for pk, *row in found}


def missing(run: models.ScoringRun, span: tuple[int | None, int | None] | None = None) -> list[int]:
    """The ids of the chains without a verdict, in order. `span` is the first and last to try."""
    chains, scored = models.Chain.objects.filter(experiment=run.experiment_id), run.verdicts.all()
    if span:
        chains, scored = chains.filter(pk__range=span), scored.filter(chain__pk__range=span)
    return sorted(chains.values_list("pk", flat=True).difference(scored.values_list("chain_id")))


def count_changed(before: models.ScoringRun, after: models.ScoringRun) -> int:
    by_chain = models.Verdict.objects.filter(run__in=[before, after]).values("chain_id")
    return by_chain.annotate(outcomes=Count("outcome", distinct=True)).filter(outcomes=2).count()


def evidence(run_ids: list[int], chain_ids: list[int]) -> dict[int, Evidence]:
    """By chain id."""
    stored = models.Verdict.objects.filter(run__in=run_ids)
    return {
        pk: sql.decode(text, type=Evidence)
        for part in sql.in_parts(chain_ids)
        for pk, text in sql.fetch(stored.filter(chain__in=part), "chain_id", "evidence")
    }


def from_row(row: models.Verdict) -> Verdict:
    kept = msgspec.convert(row.evidence, Evidence)
    return Verdict(
        outcome=row.outcome,  # type: ignore[arg-type]
        basis=row.basis,  # type: ignore[arg-type]
        claimed=row.claimed,
        checks=[
            CheckResult(name, **mark._asdict(), **asdict(kept.checks[name]))
            for name, mark in msgspec.convert(row.marks, Marks).items()
        ],
        score=kept.score,
        scores=row.scores,
        hard_fails=kept.hard_fails,
        trails=msgspec.convert(row.trails, StoredTrails).facts if row.trails else {},
        report=kept.report,
    )
