"""Running a job, whoever runs it: a worker's child, or a command that waits for its own."""

import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import Q
from django.utils.module_loading import import_string

from handoff.errors import DISK_FULL, is_disk_full
from handoff.jobs import queue, scoring
from handoff.jobs.queue import MAX_ATTEMPTS, Lease, LeaseLost
from handoff.models import Job
from handoff.store import reserve

logger = logging.getLogger(__name__)

# By name, so that a process loads only what its jobs need: every reader, or the finder of facts.
_WORK: dict[str, str] = {
    Job.Kind.IMPORT: "importing.store_chains",
    Job.Kind.RESCORE: "scoring.plan_rescore",
    Job.Kind.CATCH_UP: "scoring.plan_rescore",
    Job.Kind.BATCH: "scoring.score_batch",
    Job.Kind.FACTS: "facts.plan",
    Job.Kind.FACTS_BATCH: "facts.follow_batch",
    Job.Kind.TRIAL: "trial.ask",
}


@contextmanager
def failing_if_the_disk_is_full() -> Iterator[None]:
    try:
        yield
    except (OperationalError, OSError) as error:
        if not is_disk_full(error):
            raise
        # All of them, or the others would use up the space that lets this be recorded.
        if unfinished := Job.objects.filter(state__in=Job.OPEN):
            reserve.release()
            queue.close(unfinished, Job.State.FAILED, DISK_FULL)


@failing_if_the_disk_is_full()
def run(job_id: int, on_write: Callable[[], object] = lambda: None) -> None:
    """Does nothing if the job is finished or in other hands."""
    if job := queue.claim(job_id):
        run_claimed(job, on_write)


@failing_if_the_disk_is_full()
def run_claimed(job: Job, on_write: Callable[[], object] = lambda: None) -> None:
    if job.parent_id is None:
        reserve.hold()
    lease = Lease(job, on_write)
    if job.attempts > MAX_ATTEMPTS:
        cause = job.error or "its worker died each time, perhaps for lack of memory"
        queue.close(lease.row, Job.State.FAILED, f"Gave up after {MAX_ATTEMPTS} attempts: {cause}")
    else:
        _attempt(lease)
    settle(job.family)


def settle(job_id: int) -> None:
    """Ends a job whose batches have all ended, unless chains are still left to score."""
    waiting = Job.objects.filter(pk=job_id, state=Job.State.WAITING)
    open_batches = Job.objects.filter(parent=job_id, state__in=Job.OPEN)
    # Asked twice, since on SQLite a transaction first waits for every other writer.
    if open_batches.exists():
        return
    with transaction.atomic():
        job = waiting.select_for_update(no_key=True).first()
        if job is None or open_batches.exists():
            return
        if failed := job.batches.filter(state=Job.State.FAILED).first():
            queue.close(waiting, Job.State.FAILED, failed.error)
        elif scoring.finish(job):
            queue.close(waiting, Job.State.DONE)


def settle_forgotten(but: Collection[int]) -> None:
    """Ends the jobs whose last process died between its work and settling them."""
    waiting = Job.objects.filter(state=Job.State.WAITING).exclude(batches__state__in=Job.OPEN)
    for job_id in list(waiting.exclude(pk__in=but).values_list("pk", flat=True)):
        settle(job_id)


def run_to_end(job: Job, on_progress: Callable[[], object] = lambda: None) -> None:
    work_on(job.pk, on_progress)
    job.refresh_from_db()


def work_on(job_id: int, on_progress: Callable[[], object] = lambda: None) -> None:
    """Works on the job and its batches in this process. Others may take a share."""
    family = Q(pk=job_id) | Q(parent=job_id)
    while Job.objects.filter(pk=job_id, state__in=Job.OPEN).exists():
        if free := queue.claimable().filter(family).order_by("pk").first():
            run(free.pk, on_progress)
        else:
            time.sleep(0.05)
            if Job.objects.filter(pk=job_id, state=Job.State.WAITING).exists():
                settle(job_id)
        on_progress()


def _attempt(lease: Lease) -> None:
    try:
        with lease.kept_alive():
            import_string(f"handoff.jobs.{_WORK[lease.job.kind]}")(lease)
        if lease.job.parent_id:
            queue.close(lease.row, Job.State.DONE)
        else:
            lease.row.update(state=Job.State.WAITING)
    except LeaseLost:
        pass
    except Exception as error:
        if is_disk_full(error):
            raise
        if isinstance(error, OperationalError | InterfaceError):
            logger.warning("Job %s is queued again; the database said: %s", lease.job.pk, error)
            connection.close()
            lease.row.update(state=Job.State.QUEUED, error=f"the database said: {error}")
        else:
            logger.exception("Job %s failed", lease.job.pk)
            queue.close(lease.row, Job.State.FAILED, f"{type(error).__name__}: {error}")
