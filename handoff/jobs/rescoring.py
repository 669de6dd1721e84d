"""Starting a rescore, and putting it on view once every chain has its verdict.

A rescore builds on those still under way, so that it does not undo them. If one of those is
cancelled or fails, it is made again from its own change.
"""

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.http import Http404
from django.utils import timezone

from handoff.errors import BadQuery
from handoff.jobs import queue
from handoff.models import Experiment, Job, ScoringRun
from handoff.store import experiments, space, verdicts
from handoff.store.checks import Revision
from scoring.overrides import Override, dump_overrides


@transaction.atomic
def start(experiment: Experiment, revision: Revision) -> Job:
    """The old verdicts stay on view until the new run is complete."""
    experiment = experiments.lock(experiment.pk)
    checks, base = _outcome_of(experiment, _under_way(experiment))
    run = _new_run(experiment, revision, revision.applied_to(checks), base)
    return queue.enqueue(Job.Kind.RESCORE, run=run)


@transaction.atomic
def go_back(run: ScoringRun) -> Job:
    """A job, because chains that came in since that run must first be scored by its checks."""
    if experiments.lock(run.experiment_id).runs.get(pk=run.pk).dropped:
        raise Http404("That scoring run has been dropped.")
    return queue.enqueue(Job.Kind.RESCORE, run=run)


def jobs_of(experiment: Experiment) -> QuerySet[Job]:
    return Job.objects.filter(kind=Job.Kind.RESCORE, run__experiment=experiment).order_by("pk")


def coming_checks(experiment: Experiment) -> list[Override]:
    """The checks as the rescores under way will leave them."""
    return _outcome_of(experiment, _under_way(experiment))[0]


def up_to_date(job: Job) -> ScoringRun:
    """The job's run: a new one if what it built on has changed. Call within a transaction."""
    assert job.run is not None
    experiment = experiments.lock(job.run.experiment_id)
    run = experiment.runs.get(jobs=job)
    if run.change is None:
        return run
    revision = Revision.from_json(run.change)
    before, base = _outcome_of(experiment, _under_way(experiment).filter(pk__lt=job.pk))
    checks = revision.layered_on(before)
    if checks == run.overrides and (not run.where or run.based_on in (None, base)):
        return run
    job.batches.all().delete()
    verdicts.delete([run.pk])
    job.run = _new_run(experiment, revision, checks, base)
    job.save(update_fields=["run"])
    return job.run


def publish(job: Job, run: ScoringRun, experiment: Experiment) -> None:
    """Call with the experiment locked. A run that a later one has overtaken is only kept."""
    if run.published is None:
        before = experiment.current_run
        run.replaced, run.changed = before, verdicts.count_changed(before, run)
        run.published = timezone.now()
        run.save(update_fields=["replaced", "changed", "published"])
    jobs = list(_under_way(experiment).filter(pk__lte=job.pk))
    if job in jobs:
        experiment.run = run
        experiment.save(update_fields=["run"])
        _overtake(jobs)
    experiment.mark_changed()


@space.given_back()
def drop(run: ScoringRun) -> None:
    """Deletes its verdicts, and those that stopped rescores left. Its row keeps the numbering."""
    experiment = experiments.lock(run.experiment_id)
    if experiment.run_id == run.pk:
        raise BadQuery("The run on view cannot be dropped. Go back to another one first.")
    busy = Job.objects.filter(run__experiment=experiment, state__in=Job.OPEN)
    busy = busy.exclude(kind__in=Job.FOLLOWING)
    in_use = {pk for pair in busy.values_list("run", "run__based_on").distinct() for pk in pair}
    if run.pk in in_use:
        raise BadQuery("A job under way needs this run. Drop it when that job has ended.")
    unfinished = set(experiment.runs.filter(published=None).values_list("pk", flat=True))
    verdicts.delete({run.pk, *unfinished} - in_use)
    # Tried again, these would put it back on view.
    jobs_of(experiment).filter(run=run).exclude(state=Job.State.DONE).delete()
    experiment.runs.filter(pk=run.pk).update(dropped=True)


def _under_way(experiment: Experiment) -> QuerySet[Job]:
    """The open rescores that no later one has overtaken."""
    jobs = jobs_of(experiment)
    last_done = jobs.filter(state=Job.State.DONE).aggregate(last=Max("pk", default=0))["last"]
    is_due = Q(pk__gt=last_done) | Q(run__change__isnull=False)
    return jobs.filter(is_due, state__in=Job.OPEN).select_related("run")


def _outcome_of(
    experiment: Experiment, jobs: QuerySet[Job]
) -> tuple[list[Override], ScoringRun | None]:
    """The checks after these jobs, and the run that has them, unless it is to be made again."""
    last = experiment.current_run
    checks = last.overrides
    for last in filter(None, (job.run for job in jobs)):
        change = last.change and Revision.from_json(last.change)
        checks = change.layered_on(checks) if change else last.overrides
    return checks, last if last.overrides == checks else None


def _new_run(
    experiment: Experiment, revision: Revision, checks: list[Override], base: ScoringRun | None
) -> ScoringRun:
    return experiment.runs.create(
        checks=dump_overrides(checks),
        based_on=base,
        where=revision.where,
        change=revision.as_json(),
    )


def _overtake(jobs: list[Job]) -> None:
    """The last has gone on view. Those whose changes it holds are done: a cancel is too late."""
    held: list[int] = []
    for job in jobs:
        held = [*held, job.pk] if job.run and job.run.change is not None else [job.pk]
    ScoringRun.objects.filter(jobs__in=jobs).update(change=None)

    def end_them() -> None:
        queue.close(Job.objects.filter(pk__in=held[:-1]), Job.State.DONE)
        queue.close(Job.objects.filter(parent__in=held[:-1]), Job.State.CANCELLED)

    # A worker locks its job before the experiment, so this must wait for that lock to go.
    transaction.on_commit(end_them)
