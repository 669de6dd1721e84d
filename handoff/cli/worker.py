"""`handoff worker`: on Redis, or beside a server that has none."""

import os
import signal
import sys
import threading
import time
from argparse import Namespace

from django.conf import settings

from handoff.cli.console import Refused
from handoff.errors import BadQuery
from handoff.jobs.worker import Worker


def worker(arguments: Namespace) -> None:
    if arguments.embedded:
        threading.Thread(target=_exit_with_parent, daemon=True).start()
    elif not settings.REDIS_URL:
        raise BadQuery("worker needs REDIS_URL. Without it, `handoff serve` runs its own.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        Worker().work()
    except EOFError:
        raise Refused("Celery could not start on REDIS_URL; its reason is above.") from None


def _exit_with_parent() -> None:
    """The pipe closes however the parent ends. A job left half done is taken up again later."""
    os.read(sys.stdin.fileno(), 1)
    # Again and again, since Python drops an exit that is raised inside a finaliser.
    while True:
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(10)
