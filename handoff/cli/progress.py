"""A command's own job, run under a progress bar."""

from tqdm import tqdm

from handoff.jobs import helpers, queue, runner
from handoff.models import Job

# Following a chain's facts takes about as long as scoring this many chains.
_FACTS_COST = 4


def run_with_progress(job: Job) -> None:
    doing, cost = ("Following facts", _FACTS_COST) if job.kind in Job.FOLLOWING else ("Scoring", 1)
    with tqdm(unit=" chains", delay=1, leave=False, disable=None) as bar:

        def advance() -> None:
            scored, known = queue.progress(job)
            helpers.call_in(job, (known - scored) * cost)
            bar.total, bar.desc = (known, doing) if scored else (None, "Reading")
            if note := not bar.disable and queue.latest_note(job):
                bar.set_postfix_str(note)
            bar.update((scored or known) - bar.n)

        try:
            runner.run_to_end(job, advance)
        except KeyboardInterrupt:
            # Or the next worker to start would finish it.
            queue.cancel(job)
            raise
