"""`handoff effects`."""

from argparse import Namespace

from handoff.cli.console import show
from handoff.cli.results import selected
from handoff.output.tables.effects import command_table
from handoff.queries import measures
from handoff.queries.effects import Analysis


def effects(arguments: Namespace) -> None:
    results, rows = selected(arguments)
    analysis = Analysis(results, rows, measures.chosen(results, rows, arguments.score))
    show(analysis.as_json(), lambda _: command_table(analysis), arguments.format)
