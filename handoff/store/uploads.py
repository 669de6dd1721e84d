"""Taking an upload's chains out again: for good, or to read its kept files another way."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Count, F, QuerySet

from handoff.errors import BadQuery
from handoff.jobs import queue
from handoff.models import Chain, Experiment, Job, Upload, slug_of
from handoff.readers import reading
from handoff.readers.results import Problem, Reading
from handoff.readers.sources import Source
from handoff.store import blobs, chains

_BATCH = 500
# By upload, the fingerprints of the chains in its files.
Held = dict[int, set[str]]


def remove(upload: Upload) -> int:
    """Returns how many chains went. Those that another upload also holds stay, as that one's.

    An experiment that is left empty goes too, and so do bytes that no other upload has.
    """
    held = _held_by_others(upload)
    with transaction.atomic():
        removed = _withdraw(upload, held)
        Upload.objects.filter(pk=upload.pk).delete()
        blobs.drop_unused()
    return removed


def map_again(
    upload: Upload,
    mapping: dict[str, Any] | None,
    experiment: str | None,
    constants: Mapping[str, str],
) -> None:
    """Drops its chains as `remove` does and queues its files again, unless they give no chain."""
    first = first_chain(blobs.sources_of(upload), mapping, constants)
    held = _held_by_others(upload)
    with transaction.atomic():
        # The experiment that is about to be filled again keeps its checks and their history.
        _withdraw(upload, held, spare=slug_of(experiment or first.experiment or upload.name))
        upload.mapping, upload.constants = mapping, dict(constants)
        upload.experiment_name = experiment or None
        upload.added, upload.skipped, upload.problems = 0, 0, []
        upload.save()
        upload.job = queue.enqueue(Job.Kind.IMPORT, upload=upload)


def first_chain(
    sources: list[Source], mapping: dict[str, Any] | None, constants: Mapping[str, str]
) -> Reading:
    """Raises BadQuery, with the first cause, where there is none."""
    cause = ""
    for item in reading.read(sources, mapping, constants):
        if isinstance(item, Reading):
            return item
        if isinstance(item, Problem) and item.is_refusal and not cause:
            cause = f" ({item})"
    raise BadQuery(f"No chain can be read this way{cause}, so nothing was changed.")


@contextmanager
def unknown_files(upload: Upload) -> Iterator[list[Source]]:
    """Its unpacked files that no built-in reader knows. They open only within the block."""

    def is_unknown(source: Source) -> bool:
        first = next(reading.read([source]), None)
        return isinstance(first, Problem) and first.kind == "unknown"

    with reading.unpacked(blobs.sources_of(upload)) as (files, _):
        yield list(filter(is_unknown, files))


def sharing(upload: Upload) -> QuerySet[Upload]:
    """Other uploads to its experiments that read more chains than are stored as theirs."""
    beside = Upload.objects.filter(experiments__in=upload.experiments.all()).exclude(pk=upload.pk)
    counted = Upload.objects.filter(pk__in=beside).annotate(own=Count("chains"))
    return counted.filter(own__lt=F("added") + F("skipped")).order_by("pk")


def _held_by_others(upload: Upload) -> Held:
    """Reading takes time, so it is done before anything is locked."""
    others = sharing(upload) if upload.chains.exists() else []
    return {other.pk: _fingerprints(other) for other in others}


def _fingerprints(upload: Upload) -> set[str]:
    counts = Counter(
        (item.file, chains.to_rows(item.chain, "").fingerprint)
        for item in reading.read(blobs.sources_of(upload), upload.mapping, upload.constants)
        if isinstance(item, Reading)
    )
    return {
        chains.nth_copy(content, nth)
        for (_, content), count in counts.items()
        for nth in range(1, count + 1)
    }


def _withdraw(upload: Upload, held: Held, spare: str | None = None) -> int:
    # In the order in which a worker takes its locks: the job, then the experiments.
    for job in Job.objects.filter(upload=upload):
        queue.cancel(job)
        job.delete()
    touched = Experiment.objects.filter(pk__in=upload.experiments.values("pk"))
    experiments = list(touched.select_for_update(no_key=True).order_by("slug"))
    for other in sharing(upload):
        if upload.chains.exists():
            _hand_over(upload, other, held.get(other.pk) or _fingerprints(other))
    removed = upload.chains.only("pk").delete()[1].get(Chain._meta.label, 0)
    upload.experiments.clear()
    for experiment in experiments:
        if experiment.slug == spare:
            upload.experiments.add(experiment)
        if experiment.slug == spare or experiment.chains.exists():
            experiment.mark_changed()
        else:
            experiment.delete()
    return removed


def _hand_over(upload: Upload, heir: Upload, held: set[str]) -> None:
    in_reach = upload.chains.filter(experiment__in=heir.experiments.all())
    pks = [pk for pk, content in in_reach.values_list("pk", "fingerprint") if content in held]
    for start in range(0, len(pks), _BATCH):
        Chain.objects.filter(pk__in=pks[start : start + _BATCH]).update(upload=heir)
    moved = min(len(pks), heir.skipped)
    Upload.objects.filter(pk=heir.pk).update(added=F("added") + moved, skipped=F("skipped") - moved)
