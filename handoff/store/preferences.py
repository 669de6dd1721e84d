"""Saving how an experiment is to be read. No stored chain changes."""

from collections.abc import Callable

from django.db import transaction

from handoff.models import Experiment
from handoff.store import experiments
from scoring.preferences import Preferences


@transaction.atomic
def change(experiment: Experiment, edit: Callable[[Preferences], Preferences]) -> None:
    """`edit` is given the preferences as they now are, and no other save comes between."""
    experiment = experiments.lock(experiment.pk)
    experiments.set_details(experiment, edit(Preferences.of(experiment.details)).as_details())
