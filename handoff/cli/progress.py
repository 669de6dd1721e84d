"""A command's own job, run under a progress bar."""

from tqdm import tqdm

from handoff.jobs import helpers, queue, runner
from handoff.models import Job


def run_with_progress(job: Job) -> None:
    with tqdm(unit=" chains", delay=1, leave=False, disable=None) as bar:

        def advance() -> None:
            scored, known = queue.progress(job)
            helpers.call_in(job, known - scored)
            bar.total, bar.desc = (known, "Scoring") if scored else (None, "Reading")
            bar.update((scored or known) - bar.n)

        try:
            runner.run_to_end(job, advance)
        except KeyboardInterrupt:
            # Or the next worker to start would finish it.
            queue.cancel(job)
            raise
