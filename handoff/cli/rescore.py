"""`handoff rescore`. It runs its own job, so it needs no server."""

from argparse import Namespace

from handoff import checks
from handoff.cli.console import Refused, say
from handoff.cli.importing import run_with_progress
from handoff.cli.lookup import find_experiment
from handoff.errors import BadQuery
from handoff.jobs import queue
from handoff.jobs.scoring import start_rescore
from handoff.models import Job
from handoff.readers.documents import parse_json
from handoff.readers.results import Unreadable, problem_of


def rescore(arguments: Namespace) -> None:
    experiment = find_experiment(arguments.slug)
    try:
        given = arguments.checks and parse_json(arguments.checks.read_bytes())
        job = start_rescore(experiment, checks.merged(experiment.current_run.checks, given))
    except Unreadable as error:
        raise Refused(str(problem_of(str(arguments.checks), error))) from None
    except (BadQuery, OSError) as error:
        raise Refused(f"{arguments.checks}: {error}") from None
    run_with_progress(job)
    if job.state != Job.State.DONE:
        raise Refused(job.error or "the rescore was cancelled")
    say(f"{experiment.slug}: {queue.progress(job)[0]:,} chains scored again.")
