"""`handoff rescore`. It runs its own job, so it needs no server."""

from argparse import Namespace
from pathlib import Path

from handoff.checks import Json, Revision, read_checks
from handoff.cli.console import Refused, say
from handoff.cli.importing import run_with_progress
from handoff.cli.lookup import find_experiment
from handoff.errors import BadQuery
from handoff.jobs import rescoring
from handoff.models import Job, ScoringRun
from handoff.queries import history
from handoff.queries.results import load
from handoff.queries.selection import Selection
from handoff.readers.documents import parse_json
from handoff.readers.results import Unreadable, problem_of


def rescore(arguments: Namespace) -> None:
    experiment = find_experiment(arguments.slug)
    results = load(experiment)
    selection = Selection.parse(results, arguments.where)
    revision = Revision(
        _checks_at(arguments.checks), history.scope_of(selection, results), reset=arguments.reset
    )
    for fault in revision.faults():
        say(fault)
    job = rescoring.start(experiment, revision)
    run_with_progress(job)
    if job.state != Job.State.DONE:
        raise Refused(job.error or "the rescore was cancelled")
    changed = ScoringRun.objects.get(jobs=job).changed
    count = len(selection.rows(results))
    say(f"{experiment.slug}: {count:,} scored again, {changed:,} with another outcome.")


def _checks_at(path: Path | None) -> list[Json]:
    try:
        return [] if path is None else read_checks(parse_json(path.read_bytes()))
    except Unreadable as error:
        raise Refused(str(problem_of(str(path), error))) from None
    except (BadQuery, OSError) as error:
        raise Refused(f"{path}: {error}") from None
