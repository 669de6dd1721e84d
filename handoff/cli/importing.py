"""`handoff import`. It runs its own job, so it needs no server."""

from argparse import Namespace

from tqdm import tqdm

from handoff import figures
from handoff.cli.console import REFUSED, Refused, say
from handoff.cli.files import mapping_at
from handoff.constants import parse_constants
from handoff.errors import BadQuery
from handoff.jobs import queue, runner
from handoff.jobs.importing import start_import
from handoff.models import Job
from handoff.queries.jobs import upload_standing
from handoff.readers.sources import from_paths
from scoring.values import as_name


def import_files(arguments: Namespace) -> int:
    constants, mapping = parse_constants(arguments.constants), mapping_at(arguments.mapping)
    sources, name = from_paths(arguments.paths), as_name(arguments.experiment)
    try:
        upload = start_import(sources, name, mapping, constants, arguments.replace)
    except (BadQuery, OSError) as error:
        raise Refused(str(error)) from None
    run_with_progress(upload.job)
    report = upload_standing(upload)
    for entry in report["notes"] + report["problems"]:
        say(entry["text"])
    if report["experiments"]:
        summary = f"{report['added']:,} added, {report['skipped']:,} skipped as already stored"
        if report["disagreements"] is not None:
            summary += f", {figures.count(report['disagreements'])} with a wrong stored verdict"
        say(f"{', '.join(report['experiments'])}: {summary}.")
    return REFUSED if report["problems"] else 0


def run_with_progress(job: Job) -> None:
    with tqdm(unit=" chains", delay=1, leave=False, disable=None) as bar:

        def advance() -> None:
            scored, known = queue.progress(job)
            bar.total, bar.desc = (known, "Scoring") if scored else (None, "Reading")
            bar.update((scored or known) - bar.n)

        try:
            runner.run_to_end(job, advance)
        except KeyboardInterrupt:
            # Or the next worker to start would finish it.
            queue.cancel(job)
            raise
