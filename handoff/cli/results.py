"""Commands that read a stored experiment."""

from argparse import Namespace
from functools import partial

from handoff.cli.console import say, show
from handoff.cli.lookup import find_experiment
from handoff.cli.spellings import mention
from handoff.output.tables.commands import experiment_table
from handoff.output.tables.groups import command_table
from handoff.queries import experiments
from handoff.queries.results import Results, load
from handoff.queries.selection import Selection
from handoff.queries.subset import Subset
from handoff.queries.tables import table as grouped_table
from scoring.statistics.units import Codes


def list_experiments(arguments: Namespace) -> None:
    rows = [row | {"created": row["created"].isoformat()} for row in experiments.overview()]
    show({"experiments": rows}, experiment_table, arguments.format)


def table(arguments: Namespace) -> None:
    chains = subset(arguments)
    answer = grouped_table(chains.results, chains.rows, arguments.by, arguments.score)
    show(answer, partial(command_table, chains), arguments.format)


def subset(arguments: Namespace, *others: str) -> Subset:
    experiment = find_experiment(arguments.slug)
    results = load(experiment, *map(find_experiment, others))
    chains = Subset(experiment, results, Selection.parse(results, arguments.where))
    if arguments.where and not len(chains.rows):
        say(f"No chain matches {' and '.join(arguments.where)}.")
    if not others:
        mention(results.slugs[0], results.alike)
    return chains


def selected(arguments: Namespace) -> tuple[Results, Codes]:
    chains = subset(arguments)
    return chains.results, chains.rows
