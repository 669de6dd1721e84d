"""For a caller that can wait: facts are worked out when an answer turns out to need them."""

from collections.abc import Callable
from typing import TypeVar

from handoff.errors import Stale, Unfollowed
from handoff.jobs import facts, runner
from handoff.models import Job

T = TypeVar("T")
# A job that was already under way may have begun before the latest chains came.
_TRIES = 4


def with_facts(answer: Callable[[], T], run: Callable[[Job], object] = runner.run_to_end) -> T:
    for _ in range(_TRIES):
        try:
            return answer()
        except Unfollowed as unfollowed:
            jobs = list(map(facts.start, unfollowed.experiment_ids))
        for job in jobs:
            run(job)
            if job.state != Job.State.DONE:
                raise Stale(f"The facts were not all followed: {job.error or 'it was cancelled'}.")
    raise Stale("Chains keep coming in, so the facts are not all followed. Ask when they are in.")
