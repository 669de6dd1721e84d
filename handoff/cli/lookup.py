"""The experiment that a command names."""

from django.http import Http404

from handoff.cli.console import say
from handoff.errors import BadQuery
from handoff.models import Experiment
from handoff.queries import experiments, jobs


def find_experiment(slug: str) -> Experiment:
    try:
        experiment = experiments.find(slug)
    except Http404 as error:
        raise BadQuery(f"{error} `handoff list` shows those that are stored.") from None
    if jobs.arriving(experiment):
        say(f"{experiment.slug}: results are still arriving, so these are partial.")
    return experiment
