"""Renaming and deleting experiments."""

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from handoff.errors import BadQuery
from handoff.jobs import queue
from handoff.models import Chain, Experiment, Job, Upload, slug_of
from handoff.store import blobs, chains, experiments, space
from scoring.tracks import TRACKS
from scoring.values import as_name

MAX_NAME = 200


@transaction.atomic
def rename(experiment: Experiment, name: str) -> Experiment:
    """The slug follows the name, since that is how an import finds its experiment."""
    name = " ".join((as_name(name) or "").split())
    if not any(character.isalnum() for character in name) or len(name) > MAX_NAME:
        raise BadQuery(f"A name has a letter or digit, and up to {MAX_NAME} characters.")
    experiment = experiments.lock(experiment.pk)
    uploads = _uploads(experiment)
    if uploads.filter(job__state__in=Job.OPEN).exists():
        raise BadQuery("An import into this experiment is under way. Rename it when that ends.")
    # An upload that is tried or mapped again must not bring the old name back.
    _not_shared(uploads, experiment).update(experiment_name=name)
    if experiment.slug in TRACKS and experiments.of_track(experiment.slug) == experiment:
        experiment.track = experiment.slug
    experiment.name, experiment.slug = name, slug_of(name)
    if experiment.slug in TRACKS and experiment.track not in (None, experiment.slug):
        raise BadQuery(f"It holds the {experiment.track} track, so it cannot take another's name.")
    try:
        experiment.save(update_fields=["name", "slug", "track"])
    except IntegrityError:
        raise BadQuery(f"There is already an experiment “{experiment.slug}”.") from None
    return experiment


@space.given_back()
def delete(experiment: Experiment, confirmation: str) -> None:
    """Stops its jobs. An upload that also fed another experiment stays, with its bytes."""
    if confirmation.strip() not in (experiment.slug, experiment.name):
        raise BadQuery(f"Nothing was deleted. To confirm, give its slug: {experiment.slug}")
    uploads = _uploads(experiment)
    # In the order in which a worker takes its locks: a job, its batches, then the experiment.
    jobs = Job.objects.filter(run__experiment=experiment)
    for stopping in (Job.objects.filter(upload__in=uploads), jobs.filter(parent=None), jobs):
        queue.close(stopping, Job.State.CANCELLED)
    list(Experiment.objects.select_for_update().filter(pk=experiment.pk))
    chains.delete(list(Chain.stored.filter(experiment=experiment).values_list("pk", flat=True)))
    _not_shared(uploads, experiment).delete()
    Experiment.objects.filter(pk=experiment.pk).delete()
    blobs.drop_unused()


def _uploads(experiment: Experiment) -> QuerySet[Upload]:
    """Those that fed it, and those that name it and have not begun."""
    waiting = Upload.objects.filter(job__state__in=Job.OPEN, experiment_name__isnull=False)
    named = waiting.values_list("pk", "experiment_name")
    pks = [pk for pk, name in named if slug_of(name or "") == experiment.slug]
    return Upload.objects.filter(pk__in=[*pks, *experiment.uploads.values_list("pk", flat=True)])


def _not_shared(uploads: QuerySet[Upload], experiment: Experiment) -> QuerySet[Upload]:
    return uploads.exclude(experiments__in=Experiment.objects.exclude(pk=experiment.pk))
