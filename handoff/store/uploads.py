"""What is asked of a kept upload before it is edited: its other versions, and what can read it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.db.models import Q, QuerySet

from handoff.errors import BadQuery
from handoff.models import Upload
from handoff.readers import reading
from handoff.readers.results import Problem, Reading
from handoff.readers.sources import Source
from handoff.store import blobs, copies

_GLANCED_FILES = 20
_GLANCED_BYTES = 2**22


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


def _beside(upload: Upload) -> QuerySet[Upload]:
    """The uploads to its experiments, with those that name one and have not begun."""
    own = list(upload.experiments.all())
    names = [name for experiment in own for name in (experiment.name, experiment.slug)]
    found = Q(experiments__in=own) | Q(experiments=None, experiment_name__in=names)
    return Upload.objects.filter(pk__in=Upload.objects.filter(found))
