"""Commands that take an experiment away."""

import sys
from argparse import Namespace

from handoff.cli.lookup import find_experiment
from handoff.cli.results import selected
from handoff.queries.export import document


def export(arguments: Namespace) -> None:
    results, rows = selected(arguments)
    sys.stdout.writelines(document(find_experiment(arguments.slug), results.pks[rows].tolist()))
