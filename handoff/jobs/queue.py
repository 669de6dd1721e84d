"""Queueing, claiming and leasing jobs. Times are the database's, so clocks need not agree."""

import logging
import os
import socket
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import F, Q, QuerySet, Sum
from django.db.models.functions import Now

from handoff.models.jobs import Job, Worker
from handoff.store.judge import renew_allowance

MAX_ATTEMPTS = 3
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
        return Job.objects.filter(pk=self.job.pk, claim=self.job.claim, state=Job.State.RUNNING)

    def renew(self) -> None:
        if not self.row.update(lease_until=Now() + lease_time()):
            raise LeaseLost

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


def lease_time() -> timedelta:
    return timedelta(seconds=settings.JOB_LEASE_SECONDS)


def enqueue(kind: Job.Kind, **fields: Any) -> Job:
    job = Job.objects.create(kind=kind, **fields)
    # Without Redis the broker is private to the worker, whose sweep finds the job.
    if settings.REDIS_URL:
        transaction.on_commit(lambda: send(job.pk))
    return job


def send(job_id: int) -> bool:
    """Tells a worker. If the broker is down the job stays queued, and a later sweep sends it."""
    from kombu.exceptions import OperationalError

    from handoff.jobs.broker import TASK_NAME, app

    try:
        app.send_task(TASK_NAME, [job_id], retry=False)
    except OperationalError as error:
        logger.warning("The broker cannot be reached (%s); job %s waits for it.", error, job_id)
        return False
    Job.objects.filter(pk=job_id).update(sent=Now())
    return True


def claimable() -> QuerySet[Job]:
    abandoned = Q(state=Job.State.RUNNING, lease_until__lt=Now())
    return Job.objects.filter(Q(state=Job.State.QUEUED) | abandoned)


def claim(job_id: int) -> Job | None:
    """Of any number of workers that are sent one job, one gets it."""
    token = uuid.uuid4()
    claimable().filter(pk=job_id).update(
        state=Job.State.RUNNING,
        claim=token,
        worker=process_name(),
        lease_until=Now() + lease_time(),
        attempts=F("attempts") + 1,
        sent=None,
    )
    return Job.objects.filter(pk=job_id, claim=token).first()


def close(jobs: QuerySet[Job], state: Job.State, error: str = "") -> None:
    jobs.filter(state__in=Job.OPEN).update(state=state, error=error, finished=Now())


def cancel(job: Job) -> None:
    close(Job.objects.filter(Q(pk=job.pk) | Q(parent=job)), Job.State.CANCELLED)


@transaction.atomic
def retry(job: Job) -> None:
    """Starts a failed or cancelled job afresh. What it had finished is not done again."""
    stopped = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if stopped.update(state=Job.State.QUEUED, attempts=0, error="", finished=None, sent=None):
        job.batches.exclude(state=Job.State.DONE).delete()
        renew_allowance(job.pk)


def process_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def report_alive() -> None:
    if not Worker.objects.filter(name=process_name()).update(seen=Now()):
        Worker.objects.exclude(pk__in=live_workers()).delete()
        Worker.objects.create(name=process_name(), seen=Now())


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen__gte=Now() - lease_time()).order_by("name")


def progress(job: Job) -> tuple[int, int]:
    """Chains scored, and chains known so far."""
    sums = job.batches.aggregate(done=Sum("size", filter=Q(state=Job.State.DONE)), all=Sum("size"))
    return sums["done"] or 0, sums["all"] or 0
