"""Verdicts to rows of the database, and back.

Whole runs are compared without a join. PostgreSQL takes a run that is newer than its statistics
for one row, and then joins row by row, in minutes where a second would do.
"""

from typing import Any

from django.db.models import Count

from handoff import models
from handoff.store import sql
from scoring.records import Chain
from scoring.score import acting_stages
from scoring.verdicts import CheckResult, Verdict

_COLUMNS = ("outcome", "basis", "claimed", "disagrees", "scores", "marks", "trails", "evidence")
Row = tuple[Any, ...]


def to_row(chain: Chain, verdict: Verdict) -> Row:
    scores = verdict.scores
    # Only a track's `score` is a measure of its own; otherwise it is the share of checks passed.
    if chain.track_run and verdict.score is not None:
        scores = scores | {"score": verdict.score}
    trails = None
    if verdict.trails:
        stages = [stage.label for stage in acting_stages(chain)]
        trails = sql.encode({"stages": stages, "facts": verdict.trails})
    evidence = {
        "checks": {check.name: [check.detail, check.call, check.span] for check in verdict.checks},
        "score": verdict.score,
        "hard_fails": verdict.hard_fails,
        "report": verdict.report,
    }
    return (
        *(verdict.outcome, verdict.basis, verdict.claimed, verdict.disagrees, sql.encode(scores)),
        sql.encode({c.name: [c.outcome, c.basis, c.claimed] for c in verdict.checks}),
        *(trails, sql.encode(evidence)),
    )


def insert(run: models.ScoringRun, rows: dict[int, Row]) -> None:
    """`rows` are by chain id. Call with the experiment locked."""
    sql.insert(
        models.Verdict,
        ("run_id", "chain_id", *_COLUMNS),
        [(run.pk, chain_id, *row) for chain_id, row in rows.items()],
    )


def fetch(run: models.ScoringRun, chain_ids: list[int]) -> dict[int, Row]:
    found = sql.fetch(run.verdicts.filter(chain_id__in=chain_ids), "chain_id", *_COLUMNS)
    return {row[0]: row[1:] for row in found}


def missing(run: models.ScoringRun, span: tuple[int | None, int | None] | None = None) -> list[int]:
    """The ids of the chains without a verdict, in order. `span` is the first and last to try."""
    chains, scored = models.Chain.objects.filter(experiment=run.experiment_id), run.verdicts.all()
    if span:
        chains, scored = chains.filter(pk__range=span), scored.filter(chain__pk__range=span)
    return sorted(chains.values_list("pk", flat=True).difference(scored.values_list("chain_id")))


def count_changed(before: models.ScoringRun, after: models.ScoringRun) -> int:
    by_chain = models.Verdict.objects.filter(run__in=[before, after]).values("chain_id")
    return by_chain.annotate(outcomes=Count("outcome", distinct=True)).filter(outcomes=2).count()


def from_row(row: models.Verdict) -> Verdict:
    checks = []
    for name, (outcome, basis, claimed) in row.marks.items():
        detail, call, span = row.evidence["checks"][name]
        checks.append(
            CheckResult(name, outcome, detail, basis, claimed, call, span and tuple(span))
        )
    return Verdict(
        outcome=row.outcome,  # type: ignore[arg-type]
        basis=row.basis,  # type: ignore[arg-type]
        claimed=row.claimed,
        checks=checks,
        score=row.evidence["score"],
        scores=row.scores,
        hard_fails=row.evidence["hard_fails"],
        trails=row.trails["facts"] if row.trails else {},
        report=row.evidence["report"],
    )
