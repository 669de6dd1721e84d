"""`handoff import`. It runs its own job, so it needs no server."""

from argparse import Namespace
from collections.abc import Iterator

from handoff.cli.console import REFUSED, Refused, say
from handoff.cli.files import mapping_at
from handoff.cli.progress import run_on_all_cores
from handoff.cli.spellings import mention
from handoff.errors import BadQuery
from handoff.jobs.importing import start_import
from handoff.models import Upload
from handoff.output import display
from handoff.queries import uploads
from handoff.queries.jobs import upload_standing
from handoff.readers.constants import parse_constants
from handoff.readers.sources import from_paths
from handoff.store.spellings import undecided
from scoring.values import as_name, many, storable

MAX_LISTED_FILES = 20


def import_files(arguments: Namespace) -> int:
    constants, mapping = parse_constants(arguments.constants), mapping_at(arguments.mapping)
    name = as_name(arguments.experiment)
    for path in arguments.paths:
        if not (path.is_file() or path.is_dir()):
            if not arguments.watch or path.exists() or not path.parent.is_dir():
                raise BadQuery(f"{str(path)!r} is not a file or folder")
            say(f"{path} is not there yet.")
    if arguments.watch:
        from handoff.cli.watching import follow
        from handoff.jobs.watching import Way

        paths = storable("\n".join(str(path.resolve()) for path in arguments.paths))
        made = follow(arguments, Way(paths, name, mapping, constants, arguments.replace))
        return max(map(_report, made), default=0)
    sources = from_paths(arguments.paths)
    if arguments.guess and mapping is None:
        from handoff.cli.drafting import guess

        mapping = guess(sources)
    try:
        upload = start_import(sources, name, mapping, constants, arguments.replace)
    except (BadQuery, OSError) as error:
        raise Refused(str(error)) from None
    run_on_all_cores(upload.job)
    return _report(upload)


def _report(upload: Upload) -> int:
    report = upload_standing(upload)
    for line in about_files(upload):
        say(line)
    for entry in report["notes"] + report["problems"]:
        say(entry["text"])
    if report["experiments"]:
        summary = f"{report['added']:,} added, {report['skipped']:,} skipped as already stored"
        if report["disagreements"] is not None:
            summary += f", {display.count(report['disagreements'])} whose stored verdict disagrees"
        say(f"{', '.join(report['experiments'])}: {summary}.")
    for experiment in upload.experiments.order_by("pk"):
        mention(experiment.slug, undecided(experiment))
    return REFUSED if report["problems"] else 0


def about_files(upload: Upload) -> Iterator[str]:
    """A line for each of several files or, where they are many, for each format and experiment."""
    files = list(map(uploads.file, uploads.files_of(upload)[: MAX_LISTED_FILES + 1]))
    if len(files) > MAX_LISTED_FILES:
        files = [row | {"file": many(row["files"], "file")} for row in uploads.formats_of(upload)]
    elif len(files) == 1:
        return
    for row in files:
        parts = [row["format"] or "not read"]
        if row["chains"]:
            parts.append(f"{many(row['chains'], 'chain')} for {row['experiment']}")
        if row["problems"]:
            parts.append(many(row["problems"], "problem"))
        yield f"{row['file']}: {', '.join(parts)}"
