"""Editing the list of uploads: removing one, reading one another way, confirming a Replace."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from handoff.errors import BadQuery
from handoff.jobs import importing, queue
from handoff.models import Job, Upload, slug_of
from handoff.readers import reading
from handoff.readers.results import Problem, Reading
from handoff.readers.sources import Source
from handoff.store import blobs, copies, experiments, history, space, unlisted

_GLANCED_FILES = 20
_GLANCED_BYTES = 2**22


def remove(upload: Upload) -> int:
    """Returns how many chains left the view. What it had replaced comes back.

    Chains that another upload also holds stay, as that one's. No note goes.
    """
    _complete_holdings(upload)
    with space.given_back():
        _drop_job(upload)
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
            _drop_job(each)
        for each, asked in asked_names.items():
            (each.mapping, each.constants), each.experiment_name = ways[each], asked
            each.save(update_fields=["mapping", "constants", "experiment_name"])
            _read_again(each)


@transaction.atomic
def decide(upload: Upload, replace: bool) -> None:
    """Answers an upload that asks whether to replace. A second answer changes nothing."""
    if Upload.objects.filter(pk=upload.pk, asks=True).exists():
        _drop_job(upload)
        upload.replace, upload.asks = replace, False
        upload.save(update_fields=["replace", "asks"])
        _read_again(upload)


def versions(upload: Upload) -> list[Upload]:
    """The other uploads of its runs: copies, and corrections.

    Were one of them read another way alone, its runs would no longer be known as theirs, and
    would count twice.
    """
    return copies.among(upload, list(_beside(upload).exclude(pk=upload.pk)))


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


def may_be_known(upload: Upload) -> bool:
    """Whether the built-in readers may read it, as far as a quick look tells."""
    sources = blobs.sources_of(upload)[:_GLANCED_FILES]
    if sum(source.size for source in sources) > _GLANCED_BYTES:
        return True
    return any(isinstance(item, Reading) for item in islice(reading.read(sources), 1_000))


def missed_by_mapping(upload: Upload) -> set[str]:
    """The files that its mapping refuses whole, though it reads others."""
    read = upload.file_reports.filter(chains__gt=0)
    if upload.mapping is None or not read.exists():
        return set()
    refused = upload.file_reports.filter(problems__gt=0).exclude(path__in=read.values("path"))
    return set(refused.values_list("path", flat=True)) - {""}


@contextmanager
def unknown_files(upload: Upload) -> Iterator[list[Source]]:
    """Its unpacked files that need a mapping of their own. They open only within the block."""
    missed = missed_by_mapping(upload)

    def is_unknown(source: Source) -> bool:
        if missed:
            return source.path in missed
        first = next(reading.read([source]), None)
        return isinstance(first, Problem) and first.kind == "unknown"

    with reading.unpacked(blobs.sources_of(upload)) as (files, _):
        yield list(filter(is_unknown, files))


def incomplete_beside(upload: Upload) -> QuerySet[Upload]:
    return _beside(upload).filter(unlisted__gt=0).order_by("pk")


def _complete_holdings(upload: Upload) -> None:
    """Reading takes time, so it is done before anything is locked."""
    for each in incomplete_beside(upload):
        unlisted.list_holdings(each)


def _beside(upload: Upload) -> QuerySet[Upload]:
    """The uploads to its experiments, with those that name one and have not begun."""
    own = list(upload.experiments.all())
    names = [name for experiment in own for name in (experiment.name, experiment.slug)]
    found = Q(experiments__in=own) | Q(experiments=None, experiment_name__in=names)
    return Upload.objects.filter(pk__in=Upload.objects.filter(found))


def _drop_job(upload: Upload) -> None:
    """Call first: a worker too locks its job before the experiments."""
    for job in Job.objects.filter(upload=upload):
        queue.cancel(job)
        job.delete()


def _read_again(upload: Upload) -> None:
    importing.withdraw(upload)
    upload.job = queue.enqueue(Job.Kind.IMPORT, upload=upload)
