"""`handoff rescore`. It runs its own job, so it needs no server."""

from argparse import Namespace
from pathlib import Path

from handoff.cli.console import Refused, say
from handoff.cli.lookup import find_experiment
from handoff.cli.progress import run_on_all_cores
from handoff.errors import BadQuery
from handoff.jobs import rescoring
from handoff.judge import endpoint
from handoff.models import Experiment, Job, ScoringRun
from handoff.readers.documents import parse_json
from handoff.readers.results import Unreadable, problem_of
from handoff.store.checks import Revision, read_checks
from scoring.overrides import Override, Where


def rescore(arguments: Namespace) -> None:
    experiment = find_experiment(arguments.slug)
    where, matching = _filter(experiment, arguments.where) if arguments.where else ({}, None)
    revision = Revision(_checks_at(arguments.checks), where, reset=arguments.reset)
    for fault in revision.faults():
        say(fault)
    if arguments.dry_run or endpoint.is_configured():
        _foresee(experiment, revision, arguments)
    if arguments.dry_run:
        return None
    job = rescoring.start(experiment, revision)
    run_on_all_cores(job)
    if job.state != Job.State.DONE:
        raise Refused(job.error or "the rescore was cancelled")
    run = ScoringRun.objects.get(jobs=job)
    if run.changed is None:
        return say(f"{experiment.slug}: a later rescore has put this change on view.")
    count = matching or run.verdicts.count()
    say(f"{experiment.slug}: {count:,} scored again, {run.changed:,} with another outcome.")
    if job.batches.filter(unanswered__gt=0).exists():
        _say_why_unanswered(job, experiment.slug)


def _foresee(experiment: Experiment, revision: Revision, arguments: Namespace) -> None:
    from handoff.queries import flips, history, results, selection

    loaded = results.load(experiment)
    rows = selection.Selection.parse(loaded, arguments.where or []).rows(loaded)
    found = flips.preview(loaded, rows, revision.applied_to(rescoring.coming_checks(experiment)))
    for sentence in found.forecast.sentences:
        say(sentence)
    if arguments.dry_run:
        flipped, decided = (
            history.transitions(found.changes).total(),
            found.tried - len(found.waiting),
        )
        say(
            f"{experiment.slug}: nothing was rescored. Of {found.tried:,} chains tried, "
            f"{decided:,} need no model's answer, and {flipped:,} of those would change outcome."
        )


def _say_why_unanswered(job: Job, slug: str) -> None:
    from handoff.queries import jobs, results, unscored

    say(f"A model gave no answer for {jobs.unanswered(job):,}. A further rescore asks for those.")
    loaded = results.load(find_experiment(slug))
    for cause in unscored.causes(loaded, loaded.everything):
        if cause.is_worth_retrying:
            say(f"Unscored in {len(cause.rows):,}: {cause.reason}")


def _filter(experiment: Experiment, where: list[str]) -> tuple[Where, int]:
    # These bring in numpy, which takes longer than a small rescore.
    from handoff.queries import history, results, selection

    loaded = results.load(experiment)
    chosen = selection.Selection.parse(loaded, where)
    return history.scope_of(chosen, loaded), len(chosen.rows(loaded))


def _checks_at(path: Path | None) -> list[Override]:
    try:
        return [] if path is None else read_checks(parse_json(path.read_bytes()))
    except Unreadable as error:
        raise Refused(str(problem_of(str(path), error))) from None
    except (BadQuery, OSError) as error:
        raise Refused(f"{path}: {error}") from None
