"""A Celery worker that takes one job at a time, beside the sweep that feeds it."""

import logging
import threading
import time
import warnings

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import close_old_connections

from handoff.jobs import runner
from handoff.jobs.broker import TASK_NAME, app

logger = logging.getLogger(__name__)


@app.task(name=TASK_NAME)
def run_job(job_id: int) -> None:
    close_old_connections()
    runner.run(job_id)


def work() -> None:
    # Celery warns a root user of pickled messages, which this worker does not accept.
    warnings.simplefilter("ignore", SecurityWarning)
    threading.Thread(target=_sweep_forever, daemon=True).start()
    options = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--loglevel=WARNING", *options])


def _sweep_forever() -> None:
    while True:
        # On Redis the sweep only makes up for lost messages; without it, it is the only sender.
        time.sleep(1 if settings.REDIS_URL else 0.1)
        try:
            close_old_connections()
            runner.sweep()
        except Exception as error:
            logger.warning("The sweep failed and will be tried again: %s", error)
            time.sleep(1)
