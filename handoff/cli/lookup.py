"""The experiment that a command names."""

from django.http import Http404

from handoff.errors import BadQuery
from handoff.models import Experiment
from handoff.queries import experiments


def find_experiment(slug: str) -> Experiment:
    try:
        return experiments.find(slug)
    except Http404 as error:
        raise BadQuery(f"{error} `handoff list` shows those that are stored.") from None
