"""Finding, creating and locking experiments."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from handoff.models import Chain, Experiment, Upload, slug_of
from scoring.preferences import Preferences


@transaction.atomic
def get_or_create(
    name: str, checks: list[dict[str, Any]] | None = None, details: dict[str, Any] | None = None
) -> Experiment:
    """`checks` and `details` apply only to an experiment that is new."""
    experiment, is_new = Experiment.objects.get_or_create(
        slug=slug_of(name), defaults={"name": name, "details": details or {}}
    )
    if is_new:
        experiment.run = experiment.runs.create(checks=checks or [], published=timezone.now())
        experiment.save(update_fields=["run"])
    return experiment


def of_track(track: str) -> Experiment | None:
    """The experiment that holds a live track's runs, under whatever name it has now."""
    found = Experiment.objects.select_related("run")
    return found.filter(track=track).first() or found.filter(slug=track).first()


def lock(pk: int) -> Experiment:
    """The experiment as it now is. Its other writers wait until this transaction ends."""
    return Experiment.objects.select_for_update(no_key=True).get(pk=pk)


def set_details(experiment: Experiment, changes: dict[str, Any]) -> None:
    """Call with the experiment locked. An empty value removes its detail."""
    details = experiment.details | changes
    experiment.details = {k: v for k, v in details.items() if v or k not in changes}
    experiment.save(update_fields=["details"])
    experiment.mark_changed()


def lock_all(upload: Upload) -> list[Experiment]:
    touched = Experiment.objects.filter(pk__in=upload.experiments.values("pk"))
    return list(touched.select_for_update(no_key=True).order_by("slug"))


def drop_if_bare(experiment: Experiment) -> None:
    """One with checks, notes, pins, preferences or a scoring history stays until it is deleted."""
    chains = Chain.stored.filter(experiment=experiment)
    kept = (chains, experiment.uploads, experiment.reviews, experiment.pins)
    checks = list(experiment.runs.values_list("checks", flat=True)[:2])
    is_plain = Preferences.of(experiment.details) == Preferences()
    if checks == [[]] and is_plain and not any(rows.exists() for rows in kept):
        experiment.delete()
