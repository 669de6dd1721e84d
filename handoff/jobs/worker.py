"""A Celery worker that takes one job at a time, beside the sweep that feeds it."""

import logging
import threading
import time
import warnings
from collections.abc import Callable

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections

from handoff.jobs import queue, runner
from handoff.jobs.broker import TASK_NAME, app

logger = logging.getLogger(__name__)


@app.task(name=TASK_NAME)
def run_job(job_id: int) -> None:
    close_old_connections()
    try:
        runner.run(job_id)
    except (OperationalError, InterfaceError) as error:
        logger.warning("Job %s waits for its lease to end; the database said: %s", job_id, error)


def work() -> None:
    # Celery warns a root user of pickled messages, which this worker does not accept.
    warnings.simplefilter("ignore", SecurityWarning)
    # On Redis the sweep only makes up for lost messages; without it, it is the only sender.
    _repeat(runner.sweep, 1 if settings.REDIS_URL else 0.1)
    _repeat(queue.report_alive, settings.JOB_LEASE_SECONDS / 4)
    options = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--loglevel=WARNING", *options])


def _repeat(action: Callable[[], None], seconds: float) -> None:
    def forever() -> None:
        while True:
            try:
                close_old_connections()
                action()
            except Exception as error:
                logger.warning("%s failed and will be tried again: %s", action.__name__, error)
                time.sleep(1)
            time.sleep(seconds)

    threading.Thread(target=forever, daemon=True).start()
