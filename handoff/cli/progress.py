"""A command's own job, run under a progress bar."""

from tqdm import tqdm

from handoff.jobs import helpers, queue, runner
from handoff.models import Job


def run_on_all_cores(job: Job) -> None:
    with helpers.called_in(job):
        run_with_progress(job)


def run_with_progress(job: Job) -> None:
    doing = "Following facts" if job.kind in Job.FOLLOWING else "Scoring"
    with tqdm(unit=" chains", delay=1, leave=False, disable=None) as bar:

        def advance() -> None:
            if bar.disable:
                return
            scored, known = queue.progress(job)
            bar.total, bar.desc = (known, doing) if scored else (None, "Reading")
            if note := queue.latest_note(job):
                bar.set_postfix_str(note)
            bar.update((scored or known) - bar.n)

        try:
            runner.run_to_end(job, advance)
        except KeyboardInterrupt:
            # Or the next worker to start would finish it.
            queue.cancel(job)
            raise
