"""Scoring stored chains, in batches that any worker may take and that are safe to run twice."""

from collections.abc import Iterator

from handoff.jobs import queue, rescoring
from handoff.jobs.queue import Lease
from handoff.judge.panel import Panel
from handoff.models import Chain, Job, ScoringRun
from handoff.store import chains, experiments, verdicts
from handoff.store.judge import StoredLedger
from scoring import overrides, records
from scoring.score import score_chain
from scoring.verdicts import Verdict

BATCH_CHAINS = 500


def queue_batches(parent: Job, run: ScoringRun, chain_ids: list[int]) -> None:
    for start in range(0, len(chain_ids), BATCH_CHAINS):
        ids = chain_ids[start : start + BATCH_CHAINS]
        queue.enqueue(
            Job.Kind.BATCH,
            parent=parent,
            run=run,
            first_chain=ids[0],
            last_chain=ids[-1],
            size=len(ids),
        )


def plan_rescore(lease: Lease) -> None:
    with lease.writing():
        run = rescoring.up_to_date(lease.job)
        if not lease.job.batches.exists():
            _queue_unscored(lease.job, run)


def score_batch(lease: Lease) -> None:
    job, run = lease.job, lease.job.run
    assert run is not None
    share = (job.first_chain, job.last_chain)
    todo, checks = verdicts.missing(run, share), run.overrides
    hosted = set(Chain.objects.filter(pk__range=share, upload=None).values_list("pk", flat=True))
    earlier = verdicts.fetch(run.based_on, todo) if run.where and run.based_on else {}
    panel = Panel(StoredLedger(job.parent_id), lease.note)
    rows, unanswered = {}, 0

    def to_score() -> Iterator[tuple[int, records.Chain]]:
        for pk, chain in chains.stream(todo, chains.load):
            if pk in earlier and _is_left_alone(run, chain, earlier[pk]):
                rows[pk] = earlier[pk]
            else:
                yield pk, chain

    def score(item: tuple[int, records.Chain]) -> Verdict:
        return score_chain(item[1], checks, observed=item[0] in hosted)

    for attempt in panel.score(to_score(), score):
        pk, chain = attempt.item
        rows[pk] = verdicts.to_row(chain, attempt.verdict)
        unanswered += attempt.is_unanswered
    with lease.writing():
        experiment = experiments.lock(run.experiment_id)
        # Another job may have scored or removed some of them meanwhile.
        left = set(verdicts.missing(run, share))
        verdicts.insert(run, {pk: row for pk, row in rows.items() if pk in left})
        if unanswered:
            lease.renew(unanswered=unanswered)
        if panel.models:
            named = experiment.runs.filter(pk=run.pk)
            models = panel.models.union(filter(None, named.get().judge.split(", ")))
            named.update(judge=", ".join(sorted(models)))
        if experiment.run_id == run.pk:
            experiment.mark_changed()


def finish(job: Job) -> bool:
    """Puts a rescore on view. False if chains lack a verdict: those are queued first.

    They can have come in during a rescore, or be left by an import that was killed.
    """
    if job.upload is not None:
        runs = [experiment.current_run for experiment in job.upload.experiments.all()]
        return not sum(_queue_unscored(job, run) for run in runs)
    if job.kind == Job.Kind.RESCORE and job.run is not None:
        experiment = experiments.lock(job.run.experiment_id)
        run = rescoring.up_to_date(job)
        if _queue_unscored(job, run):
            return False
        rescoring.publish(job, run, experiment)
    return True


def _is_left_alone(run: ScoringRun, chain: records.Chain, earlier: verdicts.Row) -> bool:
    """Whether the chain is outside the rescore's filter, and so keeps its verdict."""
    levels = overrides.levels_of(chain) | {"outcome": earlier.outcome}
    return not overrides.matches(run.where, levels)


def _queue_unscored(parent: Job, run: ScoringRun) -> int:
    chain_ids = verdicts.missing(run)
    queue_batches(parent, run, chain_ids)
    return len(chain_ids)
