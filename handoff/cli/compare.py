"""`handoff compare`."""

from argparse import Namespace

from handoff.cli.console import REFUSED, say, show
from handoff.cli.lookup import find_experiment
from handoff.output.tables.commands import comparisons_table
from handoff.queries.comparisons import comparison_table, gate_failures
from handoff.queries.results import load
from handoff.queries.selection import Selection


def compare(arguments: Namespace) -> int:
    results = load(*map(find_experiment, [arguments.slug, *arguments.others]))
    rows = Selection.parse(results, arguments.where).rows(results)
    if arguments.where and not len(rows):
        say(f"No chain matches {' and '.join(arguments.where)}.")
    compared = comparison_table(
        results, rows, arguments.by, arguments.pairs, arguments.score, arguments.baseline
    )
    show(compared, comparisons_table, arguments.format)
    failures = gate_failures(compared) if arguments.fail_on_regression else []
    for failure in failures:
        say(failure)
    return REFUSED if failures else 0
