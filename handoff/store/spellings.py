"""Merging labels that are spelt alike, or keeping them apart. No stored chain changes."""

from typing import Any

from django.db import transaction
from django.db.models import Count, Min

from handoff.models import Experiment
from handoff.store import experiments
from scoring.spellings import APART, MERGED, Alike, decided, find_alike, plain


def undecided(experiment: Experiment) -> list[Alike]:
    """Asks the database, which for a single look is quicker than loading the results."""
    verdicts = experiment.current_run.verdicts

    def counted(column: str) -> list[tuple[Any, int]]:
        groups = verdicts.values(column).annotate(chains=Count("pk"), first=Min("chain_id"))
        return list(groups.order_by("first").values_list(column, "chains"))

    tasks = [({"task": task}, n) for task, n in counted("chain__task")]
    return find_alike([*counted("chain__factors"), *tasks], experiment.details)


@transaction.atomic
def decide(experiment: Experiment, factor: str | None, *, merge: bool) -> list[Alike]:
    """For one factor or for all. Merged labels take the commonest spelling."""
    experiment = experiments.lock(experiment.pk)
    kind = MERGED if merge else APART
    labels = decided(experiment.details, kind)
    found = [alike for alike in undecided(experiment) if factor in (None, alike.factor)]
    for alike in found:
        new = [label for group in alike.groups for label in list(group)[: 1 if merge else None]]
        labels[alike.factor] = list(dict.fromkeys([*labels.get(alike.factor, []), *new]))
    experiments.set_details(experiment, {kind: labels})
    return found


@transaction.atomic
def undo(experiment: Experiment, factor: str | None, label: str | None = None) -> None:
    """Forgets what was decided about one label, about a factor's, or about all."""
    experiment = experiments.lock(experiment.pk)

    def stays(name: str, each: str) -> bool:
        return factor not in (None, name) or (label is not None and plain(each) != plain(label))

    kept = {
        kind: {
            name: rest
            for name, labels in decided(experiment.details, kind).items()
            if (rest := [each for each in labels if stays(name, each)])
        }
        for kind in (MERGED, APART)
    }
    experiments.set_details(experiment, kept)
