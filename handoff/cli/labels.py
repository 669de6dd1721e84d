"""`handoff label` and `handoff agreement`."""

from argparse import Namespace
from functools import partial

from handoff.cli.console import REFUSED, Refused, say, show
from handoff.cli.results import subset
from handoff.errors import Stale
from handoff.jobs.labels import import_labels, in_words
from handoff.output.tables.agreement import command_table
from handoff.queries.agreement import agreement as measure_agreement
from handoff.queries.labels import Subject
from handoff.readers.sources import from_paths


def label(arguments: Namespace) -> int:
    if not arguments.file.is_file():
        raise Refused(f"{arguments.file} is a folder. Name one CSV file.")
    chains, (source,) = subset(arguments), from_paths([arguments.file])
    given = (chains.experiment, chains.results, chains.rows, source)
    try:
        report = import_labels(*given, is_random=arguments.random, remove=arguments.remove)
    except Stale as error:
        raise Refused(f"No label was stored. {error}") from None
    for problem in report["problems"]:
        say(problem)
    say(in_words(report))
    return REFUSED if report["refused"] else 0


def agreement(arguments: Namespace) -> None:
    chains, subject = subset(arguments), Subject(arguments.check or None, arguments.claimed)
    found = measure_agreement(chains, subject, arguments.by)
    show(found.as_json(), partial(command_table, chains, found), arguments.format)
