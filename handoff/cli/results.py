"""Commands that read a stored experiment."""

from argparse import Namespace

from handoff.cli.console import say, show
from handoff.cli.lookup import find_experiment
from handoff.cli.spellings import mention
from handoff.output import layouts
from handoff.queries import experiments
from handoff.queries.results import Results, load
from handoff.queries.selection import Selection
from handoff.queries.tables import table as grouped_table
from scoring.statistics.units import Codes


def list_experiments(arguments: Namespace) -> None:
    rows = [row | {"created": row["created"].isoformat()} for row in experiments.overview()]
    show({"experiments": rows}, layouts.experiment_sheet, arguments.format)


def table(arguments: Namespace) -> None:
    results, rows = selected(arguments)
    show(grouped_table(results, rows, arguments.by), layouts.table_sheet, arguments.format)


def selected(arguments: Namespace) -> tuple[Results, Codes]:
    results = load(find_experiment(arguments.slug))
    rows = Selection.parse(results, arguments.where).rows(results)
    if arguments.where and not len(rows):
        say(f"No chain matches {' and '.join(arguments.where)}.")
    mention(results.slugs[0], results.alike)
    return results, rows
