"""Editing the list of uploads: removing one, reading one another way, confirming a Replace."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from handoff.errors import BadQuery
from handoff.jobs import importing, queue
from handoff.models import Job, Upload, slug_of
from handoff.store import blobs, copies, experiments, history, space, unlisted
from handoff.store.uploads import first_chain, incomplete_beside, versions


def remove(upload: Upload) -> int:
    """Returns how many chains left the view. What it had replaced comes back.

    Chains that another upload also holds stay, as that one's. No note goes.
    """
    _complete_holdings(upload)
    with space.given_back():
        drop_job(upload)
        touched = experiments.lock_all(upload)
        held = history.held_by(upload.holdings.all())
        upload.holdings.all().delete()
        removed = sum(len(importing.settle(each, held).leaving) for each in touched)
        Upload.objects.filter(pk=upload.pk).delete()
        for experiment in touched:
            experiments.drop_if_bare(experiment)
        blobs.drop_unused()
    return removed


def map_again(
    upload: Upload,
    mapping: dict[str, Any] | None,
    experiment: str | None,
    constants: Mapping[str, str],
) -> None:
    """Queues its files to be read this way, in its place in the order, unless they give no chain.

    With no mapping the built-in readers read them. Its `versions` are read again with it, unless
    it leaves them for another experiment.
    """
    first = first_chain(blobs.sources_of(upload), mapping, constants)
    _complete_holdings(upload)
    name = experiment or first.experiment or upload.name
    stays = upload.experiments.filter(slug=slug_of(name)).exists()
    others = versions(upload) if stays else []
    ways = copies.ways_of(upload, others, copies.Way(mapping, dict(constants)))
    asked_names = {upload: experiment or None}
    for other in others:
        try:
            its_first = first_chain(blobs.sources_of(other), *ways[other])
        except BadQuery as error:
            raise copies.refusal(other, str(error)) from None
        # Left to its own name, it would go to another experiment.
        asked_names[other] = experiment or (None if its_first.experiment else name)
    with transaction.atomic():
        for each in asked_names:
            drop_job(each)
        for each, asked in asked_names.items():
            (each.mapping, each.constants), each.experiment_name = ways[each], asked
            each.save(update_fields=["mapping", "constants", "experiment_name"])
            _read_again(each)


@transaction.atomic
def decide(upload: Upload, replace: bool) -> None:
    """Answers an upload that asks whether to replace. A second answer changes nothing."""
    if Upload.objects.filter(pk=upload.pk, asks=True).exists():
        drop_job(upload)
        upload.replace, upload.asks = replace, False
        upload.save(update_fields=["replace", "asks"])
        _read_again(upload)


def _complete_holdings(upload: Upload) -> None:
    """Reading takes time, so it is done before anything is locked."""
    for each in incomplete_beside(upload):
        unlisted.list_holdings(each)


def drop_job(upload: Upload) -> None:
    """Call first: a worker too locks its job before the experiments."""
    for job in Job.objects.filter(upload=upload):
        queue.cancel(job)
        job.delete()


def _read_again(upload: Upload) -> None:
    importing.withdraw(upload)
    upload.job = queue.enqueue(Job.Kind.IMPORT, upload=upload)
