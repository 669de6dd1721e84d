"""Spare cores for a command's large job, where there are no Redis workers to share it."""

import os
import subprocess
import sys
import threading

from django.conf import settings

from handoff.models import Job

# Fewer chains are scored before a helper has started, and more helpers only queue to write.
MIN_WAITING_CHAINS = 2_000
MAX_HELPERS = 3
_helped: set[int] = set()


def spare_cores() -> int:
    return min((os.cpu_count() or 1) - 1, MAX_HELPERS)


def call_in(job: Job, waiting_chains: int) -> None:
    if settings.REDIS_URL or job.pk in _helped or waiting_chains < MIN_WAITING_CHAINS:
        return
    _helped.add(job.pk)
    for _ in range(spare_cores()):
        threading.Thread(target=run_child_worker, args=("--job", str(job.pk)), daemon=True).start()


def run_child_worker(*options: str) -> int:
    """Runs a worker that ends with this process at the latest, and gives its exit status."""
    command = [sys.executable, "-m", "handoff", "worker", "--embedded", *options]
    # In a session of its own, so that Ctrl-C reaches the parent alone.
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as child:
        return child.wait()
