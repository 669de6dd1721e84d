"""`handoff survival`."""

from argparse import Namespace

from handoff.cli.console import show
from handoff.cli.results import selected
from handoff.output.tables.survival import lay_out
from handoff.queries.survival import survival_table


def survival(arguments: Namespace) -> None:
    results, rows = selected(arguments)
    show(survival_table(results, rows, arguments.by), lay_out, arguments.format)
