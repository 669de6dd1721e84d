"""Scoring stored chains, in batches that any worker may take and that are safe to run twice."""

from handoff.jobs import queue, rescoring
from handoff.jobs.queue import Lease
from handoff.models import Chain, Job, ScoringRun
from handoff.store import chains, experiments, verdicts
from handoff.store.judge import configured_judge
from scoring import overrides, records
from scoring.rules.judged import judged_by
from scoring.score import score_chain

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
    todo = Chain.objects.filter(pk__in=verdicts.missing(run, share))
    checks = run.overrides
    hosted = set(todo.filter(upload=None).values_list("pk", flat=True))
    loaded = chains.load(todo)
    rows = _kept_rows(run, loaded)
    judge = configured_judge(job.parent_id, lease.renew)
    with judged_by(judge):
        for pk, chain in loaded.items():
            if pk not in rows:
                rows[pk] = verdicts.to_row(chain, score_chain(chain, checks, observed=pk in hosted))
    with lease.writing():
        experiment = experiments.lock(run.experiment_id)
        # Another job may have scored or removed some of them meanwhile.
        left = set(verdicts.missing(run, share))
        verdicts.insert(run, {pk: row for pk, row in rows.items() if pk in left})
        if judge and judge.model:
            experiment.runs.filter(pk=run.pk).update(judge=judge.model)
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


def _kept_rows(run: ScoringRun, loaded: dict[int, records.Chain]) -> dict[int, verdicts.Row]:
    """The verdicts of the chains that a rescore's filter leaves alone."""
    if not run.where or run.based_on is None:
        return {}
    return {
        pk: row
        for pk, row in verdicts.fetch(run.based_on, list(loaded)).items()
        if not overrides.matches(
            run.where, overrides.levels_of(loaded[pk]) | {"outcome": row.outcome}
        )
    }


def _queue_unscored(parent: Job, run: ScoringRun) -> int:
    chain_ids = verdicts.missing(run)
    queue_batches(parent, run, chain_ids)
    return len(chain_ids)
