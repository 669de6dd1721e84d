"""`handoff survival`."""

from argparse import Namespace

from handoff.cli.console import show
from handoff.cli.results import selected
from handoff.output.survival_layout import survival_sheet
from handoff.queries.survival import survival_table


def survival(arguments: Namespace) -> None:
    results, rows = selected(arguments)
    show(survival_table(results, rows, arguments.by), survival_sheet, arguments.format)
