"""A worker hands jobs to child processes, so it can end one at any point and go on with others."""

import logging
import time
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError, close_old_connections

from handoff.jobs import helpers, queue, runner
from handoff.jobs.children import Child
from handoff.jobs.turns import Line, Turn
from handoff.models import Job

BELL = "handoff.jobs.broker.listen"
IDLE_SECONDS = 10
logger = logging.getLogger(__name__)


class Slot(Child):
    """A process that runs the jobs it is given, one at a time."""

    def __init__(self) -> None:
        super().__init__(f"{__name__}.run_jobs")
        self.hold(None)

    def hold(self, job: Job | None) -> None:
        self.job, self._since = job, time.monotonic()

    @property
    def seconds(self) -> float:
        """With this job, or without one."""
        return time.monotonic() - self._since


def run_jobs(pipe: Connection) -> None:
    while True:
        job = pipe.recv()
        close_old_connections()
        try:
            runner.run_claimed(job)
        except (OperationalError, InterfaceError) as error:
            logger.warning(
                "Job %s waits for its lease to end; the database said: %s", job.pk, error
            )
        pipe.send(None)


class Worker:
    def __init__(self) -> None:
        # On Redis there is a worker for each core.
        cores = 1 if settings.REDIS_URL else 1 + helpers.spare_cores()
        self.line = Line(cores, settings.WORKER_JOBS)
        self.slots: list[Slot] = []
        self.bell: Child | None = None
        self._report_due = 0.0

    def work(self) -> None:
        try:
            if settings.REDIS_URL:
                self.bell = Child(BELL)
                # Redis must answer once, or a wrong address would pass for a right one.
                self.bell.pipe.recv()
            while True:
                try:
                    self._take_jobs()
                except Exception as error:
                    logger.warning("The worker will try again in a second, after this: %r", error)
                    time.sleep(1)
                self._wait()
        finally:
            self._leave()

    @runner.failing_if_the_disk_is_full()
    def _take_jobs(self) -> None:
        """It reports from here, so a worker that cannot take jobs is not called alive."""
        close_old_connections()
        for slot in list(self.slots):
            self._look_at(slot)
        while turn := self.line.next(self._waiting(), self._running()):
            slot = self._free_slot()
            if (job := queue.claim(turn.job)) is None:
                break
            slot.hold(job)
            slot.pipe.send(job)
        if time.monotonic() >= self._report_due:
            self._report_due = time.monotonic() + settings.JOB_LEASE_SECONDS / 4
            queue.report_alive()
            runner.settle_forgotten(but=[turn.family for turn in self._running()])

    def _look_at(self, slot: Slot) -> None:
        job = slot.job
        try:
            if slot.has_answered():
                slot.hold(None)
        except EOFError:
            self._end(slot)
            if slot.job:
                logger.warning("The process of job %s died.", slot.job.pk)
                queue.abandon(slot.job)
            return
        if job:
            # Even if it has stopped by itself, since its calls to a judge may still be open.
            if queue.is_withdrawn(job):
                self._end(slot)
        elif slot.seconds > IDLE_SECONDS and slot is not self._free_slot():
            self._end(slot)

    def _end(self, slot: Slot) -> None:
        self.slots.remove(slot)
        slot.kill()

    def _free_slot(self) -> Slot:
        if all(slot.job for slot in self.slots):
            self.slots.append(Slot())
        return next(slot for slot in self.slots if not slot.job)

    def _running(self) -> list[Turn]:
        return [Turn(s.job.pk, s.job.family, s.seconds) for s in self.slots if s.job]

    def _waiting(self) -> list[Turn]:
        # A long transaction can outlast the lease of a job that is in good hands.
        held = [turn.job for turn in self._running()]
        return [Turn(job, family) for family, job in queue.first_of_each_family(but=held)]

    def _wait(self) -> None:
        """For a job's end or a message. Briefly, since a message may be lost."""
        wait([child.pipe for child in self._children()], timeout=0.5 if self.bell else 0.1)
        if self.bell is None:
            return
        try:
            self.bell.has_answered()
        except EOFError:
            logger.warning("Celery has stopped, and is being started again.")
            time.sleep(1)
            self.bell.kill()
            self.bell = Child(BELL)

    def _children(self) -> list[Child]:
        return [*self.slots, self.bell] if self.bell else [*self.slots]

    def _leave(self) -> None:
        for child in self._children():
            child.kill()
        with suppress(DatabaseError, InterfaceError):
            queue.sign_off([slot.job for slot in self.slots if slot.job])
