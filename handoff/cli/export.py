"""Commands that take an experiment away."""

import sys
from argparse import Namespace

from handoff.cli.lookup import find_experiment
from handoff.cli.results import selected
from handoff.queries import export as exporting


def export(arguments: Namespace) -> None:
    experiment = find_experiment(arguments.slug)
    parts, _ = exporting.export(experiment, *selected(arguments), arguments.rows, arguments.format)
    sys.stdout.writelines(parts)
