"""Queueing, claiming and leasing jobs. Times are the database's, so clocks need not agree."""

import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import Exists, F, Min, Q, QuerySet, Sum
from django.db.models.functions import Coalesce, Now

from handoff.models.jobs import Job, Worker
from handoff.store.judge import renew_allowance

MAX_ATTEMPTS = 3
# Each message to a broker that hangs costs a timeout, so after one the next are left out.
SILENCE_SECONDS = 10
_silent_until = 0.0
logger = logging.getLogger(__name__)


class LeaseLost(Exception):
    """The job was cancelled or deleted, or another worker has taken it over."""


@dataclass
class Lease:
    job: Job
    on_write: Callable[[], object]

    @property
    def row(self) -> QuerySet[Job]:
        """The job's row, for as long as this lease holds it."""
        return _held(self.job)

    def renew(self, **fields: Any) -> None:
        if not self.row.update(lease_until=Now() + lease_time(), **fields):
            raise LeaseLost

    def note(self, text: str) -> None:
        """What a slow batch is doing, for whoever watches."""
        self.renew(note=text)
        self.on_write()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that only the job's present holder can commit."""
        with transaction.atomic():
            self.renew()
            yield
        self.on_write()

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        finished = threading.Event()

        def heartbeat() -> None:
            while not finished.wait(settings.JOB_LEASE_SECONDS / 4):
                with suppress(LeaseLost, DatabaseError):
                    self.renew()
                connection.close()

        threading.Thread(target=heartbeat, daemon=True).start()
        try:
            yield
        finally:
            finished.set()


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, claim=job.claim, state=Job.State.RUNNING)


def lease_time() -> timedelta:
    return timedelta(seconds=settings.JOB_LEASE_SECONDS)


def enqueue(kind: Job.Kind, **fields: Any) -> Job:
    job = Job.objects.create(kind=kind, **fields)
    if settings.REDIS_URL:
        transaction.on_commit(lambda: _wake_a_worker(job.pk))
    return job


def _wake_a_worker(job_id: int) -> None:
    from kombu.exceptions import OperationalError

    from handoff.jobs.broker import TASK_NAME, app

    global _silent_until
    try:
        if time.monotonic() >= _silent_until:
            app.send_task(TASK_NAME, [job_id], retry=False)
    except OperationalError as error:
        _silent_until = time.monotonic() + SILENCE_SECONDS
        logger.warning("Redis cannot be reached (%s). Job %s is kept for a worker.", error, job_id)


def claimable() -> QuerySet[Job]:
    abandoned = Q(state=Job.State.RUNNING, lease_until__lt=Now())
    return Job.objects.filter(Q(state=Job.State.QUEUED) | abandoned)


def first_of_each_family(but: Collection[int]) -> list[tuple[int, int]]:
    """For each family, its id and that of its first job that is free to claim.

    Facts give way to an import that has work for a worker.
    """
    free = claimable().exclude(pk__in=but)
    importing = free.filter(Q(kind=Job.Kind.IMPORT) | Q(parent__kind=Job.Kind.IMPORT))
    due = free.filter(~Q(kind__in=Job.FOLLOWING) | ~Exists(importing))
    families = due.values(head=Coalesce("parent_id", "id"))
    return list(families.annotate(first=Min("pk")).values_list("head", "first"))


@transaction.atomic
def claim(job_id: int) -> Job | None:
    """Of any number of workers that want one job, one gets it, and none waits for another."""
    if not claimable().filter(pk=job_id).select_for_update(skip_locked=True, no_key=True):
        return None
    Job.objects.filter(pk=job_id).update(
        state=Job.State.RUNNING,
        claim=uuid.uuid4(),
        worker=process_name(),
        lease_until=Now() + lease_time(),
        attempts=F("attempts") + 1,
    )
    return Job.objects.get(pk=job_id)


def is_withdrawn(job: Job) -> bool:
    """Whether, since this claim, the job was cancelled, deleted, begun afresh or taken over."""
    still_wanted = Job.objects.filter(pk=job.pk, claim=job.claim).exclude(state=Job.State.CANCELLED)
    return not still_wanted.exists()


def abandon(job: Job) -> None:
    """For a job whose process is known to have died: nobody need wait for its lease to end."""
    _held(job).update(state=Job.State.QUEUED)


def close(jobs: QuerySet[Job], state: Job.State, error: str = "") -> None:
    jobs.filter(state__in=Job.OPEN).update(state=state, error=error, finished=Now())


@transaction.atomic
def cancel(job: Job) -> None:
    # The job first: that waits for a write under way, which may be adding batches.
    close(Job.objects.filter(pk=job.pk), Job.State.CANCELLED)
    close(Job.objects.filter(parent=job), Job.State.CANCELLED)


@transaction.atomic
def retry(job: Job) -> None:
    """Starts a failed or cancelled job afresh. What it had finished is not done again."""
    stopped = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if stopped.update(state=Job.State.QUEUED, attempts=0, error="", finished=None, claim=None):
        job.batches.exclude(state=Job.State.DONE).delete()
        renew_allowance(job.pk)


def process_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def report_alive() -> None:
    if not Worker.objects.filter(name=process_name()).update(seen=Now()):
        Worker.objects.exclude(pk__in=live_workers()).delete()
        Worker.objects.create(name=process_name(), seen=Now())


def sign_off(unfinished: Collection[Job]) -> None:
    """A worker that is told to stop hands its jobs back, and that counts as no attempt."""
    for job in unfinished:
        _held(job).update(state=Job.State.QUEUED, attempts=F("attempts") - 1)
    Worker.objects.filter(name=process_name()).delete()


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen__gte=Now() - lease_time()).order_by("name")


def latest_note(job: Job) -> str:
    noted = job.batches.filter(state=Job.State.RUNNING).exclude(note="").order_by("pk")
    return noted.values_list("note", flat=True).first() or ""


def progress(job: Job) -> tuple[int, int]:
    """Chains scored, and chains known so far."""
    sums = job.batches.aggregate(done=Sum("size", filter=Q(state=Job.State.DONE)), all=Sum("size"))
    return sums["done"] or 0, sums["all"] or 0
