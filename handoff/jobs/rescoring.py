"""Starting a rescore, and putting it on view once every chain has its verdict."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from handoff.checks import Revision
from handoff.jobs import queue
from handoff.models import Experiment, Job, ScoringRun
from handoff.store import experiments, verdicts


@transaction.atomic
def start(experiment: Experiment, revision: Revision) -> Job:
    """The old verdicts stay on view until the new run is complete."""
    base = newest_run(experiments.lock(experiment.pk))
    checks = revision.applied_to(base.checks)
    run = experiment.runs.create(checks=checks, based_on=base, where=revision.where)
    return queue.enqueue(Job.Kind.RESCORE, run=run)


def go_back(run: ScoringRun) -> Job:
    """A job, because chains that came in since that run must first be scored by its checks."""
    return queue.enqueue(Job.Kind.RESCORE, run=run)


def jobs_of(experiment: Experiment) -> QuerySet[Job]:
    return Job.objects.filter(kind=Job.Kind.RESCORE, run__experiment=experiment).order_by("pk")


def newest_run(experiment: Experiment) -> ScoringRun:
    """What a further change builds on, so that it does not undo one that is still under way."""
    job = jobs_of(experiment).filter(state__in=[*Job.OPEN, Job.State.DONE]).last()
    return job.run if job and job.is_open and job.run else experiment.current_run


def publish(job: Job, run: ScoringRun, experiment: Experiment) -> None:
    """Call with the experiment locked. A run that a later one has overtaken is only kept."""
    is_overtaken = jobs_of(experiment).filter(pk__gt=job.pk, state=Job.State.DONE).exists()
    if run.published is None:
        before = experiment.current_run
        run.replaced, run.changed = before, verdicts.count_changed(before, run)
        run.published = timezone.now()
        run.save(update_fields=["replaced", "changed", "published"])
    if not is_overtaken:
        experiment.run = run
        experiment.save(update_fields=["run"])
    experiment.mark_changed()
