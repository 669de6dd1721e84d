"""`handoff compare`."""

from argparse import Namespace
from functools import partial

from handoff.cli.console import REFUSED, say, show
from handoff.cli.results import subset
from handoff.output.tables.commands import comparisons_table
from handoff.queries.comparisons import comparison_table, gate_failures


def compare(arguments: Namespace) -> int:
    chains = subset(arguments, *arguments.others)
    results, rows = chains.results, chains.rows
    compared = comparison_table(
        results, rows, arguments.by, arguments.pairs, arguments.score, arguments.baseline
    )
    show(compared, partial(comparisons_table, chains), arguments.format)
    failures = gate_failures(compared) if arguments.fail_on_regression else []
    for failure in failures:
        say(failure)
    return REFUSED if failures else 0
