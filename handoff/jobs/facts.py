"""Following an experiment's facts, on first need. No import waits for it."""

import random
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.db.models.functions import Length, Now

from handoff.jobs import queue
from handoff.jobs.queue import Lease
from handoff.models import Call, Experiment, Job, ScoringRun
from handoff.store import chains, experiments
from handoff.store.facts import segments, templates
from handoff.store.facts.layout import pasts_of
from scoring.score import acting_stages

# Enough batches for every worker and for a bar that moves, and few enough to read back quickly.
BATCHES = 16
FEWEST_CHAINS, MOST_CHAINS = 100, 500
BRIEF_CHARACTERS = 500_000
# Until then a command may still be reading how its job ended.
_KEPT_FOR = timedelta(minutes=1)


def latest(experiment_id: int) -> Job | None:
    return _jobs(experiment_id).order_by("pk").last()


@transaction.atomic
def start(experiment_id: int) -> Job:
    """The job under way, or else a new one. It follows whatever is missing when it begins."""
    experiment = experiments.lock(experiment_id)
    if job := _jobs(experiment_id).filter(state__in=Job.OPEN).first():
        return job
    _jobs(experiment_id).filter(finished__lt=Now() - _KEPT_FOR).delete()
    return queue.enqueue(Job.Kind.FACTS, run=experiment.current_run)


def is_brief(pks: Sequence[int]) -> bool:
    """Whether following these chains is too little work to keep a page waiting for a worker."""
    if len(pks) > FEWEST_CHAINS:
        return False
    lengths = {f"{n}s": Sum(Length(n), default=0) for n in ("input", "output", "activity")}
    sums = Call.objects.filter(chain__in=pks).aggregate(**lengths)
    return bool(sum(sums.values()) <= BRIEF_CHARACTERS)


def plan(lease: Lease) -> None:
    job, run = lease.job, _run_on_view(lease.job)
    basis = templates.basis_of(templates.sample_of(run))
    pks = segments.missing(run, basis)
    size = min(max(len(pks) // BATCHES + 1, FEWEST_CHAINS), MOST_CHAINS)
    shares = [pks[start : start + size] for start in range(0, len(pks), size)]
    # Files often hold one condition after another, and a partial result should have some of each.
    random.Random(0).shuffle(shares)
    with lease.writing():
        experiments.lock(run.experiment_id)
        templates.adopt(basis)
        job.batches.exclude(state=Job.State.DONE).delete()
        for ids in shares:
            span = {"first_chain": ids[0], "last_chain": ids[-1], "size": len(ids)}
            queue.enqueue(Job.Kind.FACTS_BATCH, parent=job, run=run, **span)


def follow_batch(lease: Lease) -> None:
    # The finder is slow to import, and most requests never need it.
    from scoring.facts.follow import follow

    job, run = lease.job, _run_on_view(lease.job)
    basis = templates.stored(run.experiment_id)
    assert basis is not None and job.first_chain is not None and job.last_chain is not None
    pks = segments.missing(run, basis, (job.first_chain, job.last_chain))
    followed, pasts = {}, {}
    for pk, chain in chains.stream(pks, chains.load):
        followed[pk], pasts[pk] = follow(chain, basis.template), pasts_of(acting_stages(chain))
    if followed:
        segment = segments.made(basis, followed, pasts)
        with lease.writing():
            segment.save()


def _jobs(experiment_id: int) -> QuerySet[Job]:
    return Job.objects.filter(kind=Job.Kind.FACTS, run__experiment=experiment_id)


def _run_on_view(job: Job) -> ScoringRun:
    """A job's own run only names its experiment, since a rescore changes no text."""
    assert job.run is not None
    return Experiment.objects.select_related("run").get(pk=job.run.experiment_id).current_run
