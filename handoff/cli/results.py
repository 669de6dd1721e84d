"""Commands that read a stored experiment."""

from argparse import Namespace
from functools import partial

from handoff.cli.console import REFUSED, say, show
from handoff.cli.lookup import find_experiment
from handoff.cli.spellings import mention
from handoff.output.tables.answers import compared_table, grouped_table
from handoff.output.tables.commands import experiment_table
from handoff.output.tables.effects import command_table
from handoff.output.tables.stages import of_survival
from handoff.queries import experiments
from handoff.queries.compared import Compared
from handoff.queries.effects import Analysis
from handoff.queries.results import load
from handoff.queries.selection import Selection
from handoff.queries.subset import Subset
from handoff.queries.survival import survival_table
from handoff.queries.tables import Grouped


def list_experiments(arguments: Namespace) -> None:
    rows = [row | {"created": row["created"].isoformat()} for row in experiments.overview()]
    show({"experiments": rows}, experiment_table, arguments.format)


def table(arguments: Namespace) -> None:
    grouped = Grouped(subset(arguments), arguments.by, arguments.score, bool(arguments.rates))
    show(grouped.as_json(), partial(grouped_table, grouped), arguments.format)


def compare(arguments: Namespace) -> int:
    chosen = arguments.by, arguments.pairs, arguments.score, arguments.baseline
    compared = Compared(subset(arguments, *arguments.others), *chosen, bool(arguments.rates))
    show(compared.as_json(), partial(compared_table, compared), arguments.format)
    failures = compared.failures if arguments.fail_on_regression else []
    for failure in failures:
        say(failure)
    return REFUSED if failures else 0


def effects(arguments: Namespace) -> None:
    analysis = Analysis.of(subset(arguments), arguments.score)
    show(analysis.as_json(), partial(command_table, analysis), arguments.format)


def survival(arguments: Namespace) -> None:
    chains = subset(arguments)
    show(survival_table(chains.results, chains.rows, arguments.by), of_survival, arguments.format)


def subset(arguments: Namespace, *others: str) -> Subset:
    experiment = find_experiment(arguments.slug)
    results = load(experiment, *map(find_experiment, others))
    chains = Subset(experiment, results, Selection.parse(results, arguments.where))
    if arguments.where and not len(chains.rows):
        say(f"No chain matches {' and '.join(arguments.where)}.")
    if not others:
        mention(results.slugs[0], results.alike)
    return chains
