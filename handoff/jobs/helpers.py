"""Spare cores for a command's large job, where there are no Redis workers to share it."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import Connection

from django.conf import settings
from django.db.models import Sum

from handoff.jobs import runner, scoring
from handoff.jobs.children import Child
from handoff.models import Chain, Job

# An upload's chains are not counted until it has been read.
MIN_UPLOAD_BYTES = 2**20
# More only queue to write.
MAX_HELPERS = 3


def spare_cores() -> int:
    return min((os.cpu_count() or 1) - 1, MAX_HELPERS)


@contextmanager
def called_in(job: Job) -> Iterator[None]:
    """They are forks, so no other thread may be using the database when this begins."""
    with ExitStack() as stack:
        for _ in range(spare_cores() if not settings.REDIS_URL and _is_large(job) else 0):
            helper = Child(f"{__name__}.help_with")
            stack.callback(helper.kill)
            helper.pipe.send(job.pk)
        yield


def help_with(pipe: Connection) -> None:
    runner.work_on(pipe.recv())


def _is_large(job: Job) -> bool:
    if job.upload is not None:
        size: int = job.upload.files.aggregate(all=Sum("blob__size", default=0))["all"]
        return size >= MIN_UPLOAD_BYTES
    assert job.run is not None
    return Chain.objects.filter(experiment=job.run.experiment_id)[scoring.BATCH_CHAINS :].exists()
