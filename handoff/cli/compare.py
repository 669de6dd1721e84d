"""`handoff compare`."""

from argparse import Namespace

from handoff import layouts
from handoff.cli.console import show
from handoff.cli.results import selected
from handoff.queries.comparisons import comparison_table


def compare(arguments: Namespace) -> None:
    results, rows = selected(arguments)
    compared = comparison_table(results, rows, arguments.by, arguments.pairs, arguments.score)
    show(compared, layouts.comparison_sheet, arguments.format)
