"""`handoff worker`: on Redis, beside a server that has none, or to help with one large job."""

import os
import sys
import threading
from argparse import Namespace

from django.conf import settings

from handoff.errors import BadQuery
from handoff.jobs import runner


def worker(arguments: Namespace) -> None:
    if arguments.embedded:
        threading.Thread(target=_exit_with_parent, daemon=True).start()
    elif not settings.REDIS_URL:
        raise BadQuery("worker needs REDIS_URL. Without it, `handoff serve` runs its own.")
    if arguments.job:
        runner.work_on(arguments.job)
    else:
        from handoff.jobs.worker import work

        work()


def _exit_with_parent() -> None:
    """The pipe closes however the parent ends. A job left half done is taken up again later."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
