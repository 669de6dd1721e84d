"""Running a job, whoever runs it: a Celery worker, or a command that waits for its own."""

import logging
import time
from collections.abc import Callable

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import Q
from django.db.models.functions import Now

from handoff.errors import DISK_FULL, is_disk_full
from handoff.jobs import importing, queue, scoring
from handoff.jobs.queue import MAX_ATTEMPTS, Lease, LeaseLost
from handoff.models import Job
from handoff.store import reserve

logger = logging.getLogger(__name__)

_WORK: dict[str, Callable[[Lease], None]] = {
    Job.Kind.IMPORT: importing.store_chains,
    Job.Kind.RESCORE: scoring.plan_rescore,
    Job.Kind.BATCH: scoring.score_batch,
}


def run(job_id: int, on_write: Callable[[], object] = lambda: None) -> None:
    """Does nothing if the job is finished or in other hands, so a message may come twice."""
    try:
        _run(job_id, on_write)
    except (OperationalError, OSError) as error:
        if not is_disk_full(error):
            raise
        # All of them, or the others would use up the space that lets this be recorded.
        reserve.release()
        queue.close(Job.objects.all(), Job.State.FAILED, DISK_FULL)


def _run(job_id: int, on_write: Callable[[], object]) -> None:
    job = queue.claim(job_id)
    if job is None:
        return
    if job.parent_id is None:
        reserve.hold()
    lease = Lease(job, on_write)
    if job.attempts > MAX_ATTEMPTS:
        cause = job.error or "its worker died each time, perhaps for lack of memory"
        queue.close(lease.row, Job.State.FAILED, f"Gave up after {MAX_ATTEMPTS} attempts: {cause}")
    else:
        _attempt(lease)
    settle(job.pk)
    if job.parent_id:
        settle(job.parent_id)


def settle(job_id: int) -> None:
    """Ends a job whose batches have all ended, unless chains are still left to score."""
    with transaction.atomic():
        waiting = Job.objects.filter(pk=job_id, state=Job.State.WAITING)
        job = waiting.select_for_update(no_key=True).first()
        if job is None or job.batches.filter(state__in=Job.OPEN).exists():
            return
        if failed := job.batches.filter(state=Job.State.FAILED).first():
            queue.close(waiting, Job.State.FAILED, failed.error)
        elif scoring.finish(job):
            queue.close(waiting, Job.State.DONE)


def sweep() -> None:
    """Sends every job that nobody holds, and again if its message may have been lost."""
    unsent = Q(sent=None) | Q(sent__lt=Now() - queue.lease_time())
    for job_id in list(
        queue.claimable().filter(unsent).order_by("pk").values_list("pk", flat=True)
    ):
        if not queue.send(job_id):
            break
    waiting = Job.objects.filter(state=Job.State.WAITING).exclude(batches__state__in=Job.OPEN)
    for job_id in list(waiting.values_list("pk", flat=True)):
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
            _WORK[lease.job.kind](lease)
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
