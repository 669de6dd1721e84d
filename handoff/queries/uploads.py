"""Uploads as a list, and the files that they keep."""

import shutil
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import IO, Any

from django.db.models import Case, Count, QuerySet, Sum, When

from handoff.models import FileReport, Holding, Job, Upload
from handoff.store import blobs

FILES_A_PAGE = 100


def newest_first() -> QuerySet[Upload]:
    uploads = Upload.objects.select_related("job").prefetch_related("experiments").defer("mapping")
    return uploads.annotate(file_count=Count("files"), size=Sum("files__blob__size")).order_by(
        "-pk"
    )


def has_unknown_files(upload: Upload) -> bool:
    return any(problem["kind"] == "unknown" for problem in upload.problems)


def needs_mapping(upload: Upload) -> bool:
    """Nothing was read, and a mapping may change that."""
    is_done = upload.job.state == Job.State.DONE
    return is_done and has_unknown_files(upload) and not counts([upload])[upload.pk].total()


def counts(uploads: Sequence[Upload]) -> dict[int, Counter[str]]:
    """For each, how many of its records are today added, skipped, replaced or waiting."""
    found = {upload.pk: Counter(skipped=upload.unlisted) for upload in uploads}
    held = Holding.objects.filter(upload__in=list(found)).exclude(state=Holding.State.FORMER)
    for pk, state, count in held.values_list("upload", "state").annotate(Count("pk")):
        found[pk][state] += count
    return found


def summaries(uploads: Iterable[Upload]) -> list[dict[str, Any]]:
    """Of some of `newest_first`."""
    listed = list(uploads)
    held = counts(listed)
    return [_summary(upload, held[upload.pk]) for upload in listed]


def files_of(upload: Upload) -> QuerySet[FileReport]:
    """Those with problems first, and those that hold no results last."""
    rank = Case(When(problems__gt=0, then=0), When(chains__gt=0, then=1), default=2)
    return upload.file_reports.select_related("experiment").order_by(rank, "pk")


def file(report: FileReport) -> dict[str, Any]:
    return {
        "file": report.path,
        "format": report.format or None,
        "experiment": report.experiment and report.experiment.slug,
        "chains": report.chains,
        "problems": report.problems,
    }


def formats_of(upload: Upload) -> list[dict[str, Any]]:
    """Its files summed up by format and experiment."""
    groups = upload.file_reports.values_list("format", "experiment__slug")
    sums = groups.annotate(Count("pk"), Sum("chains"), Sum("problems"))
    sums = sums.order_by("-chains__sum", "format", "experiment__slug")
    names = ("format", "experiment", "files", "chains", "problems")
    return [dict(zip(names, (form or None, *rest), strict=True)) for form, *rest in sums]


def _summary(upload: Any, held: Counter[str]) -> dict[str, Any]:
    """`state` is for people, and finer than a report's `status`."""
    if upload.job.is_open:
        state = "in progress"
    elif upload.job.state != Job.State.DONE:
        state = "failed"
    elif not held.total():
        state = "needs a mapping" if has_unknown_files(upload) else "failed"
    elif upload.asks:
        state = "needs an answer"
    elif any(problem["kind"] in ("refused", "unknown") for problem in upload.problems):
        state = "partly read"
    else:
        state = "done"
    return {
        "id": upload.pk,
        "name": upload.name,
        "page": upload.get_absolute_url(),
        "created": upload.created,
        "state": state,
        "cancelled": upload.job.state == Job.State.CANCELLED,
        "files": upload.file_count,
        "bytes": upload.size or 0,
        **{name: held[name] for name in ("added", "skipped", "replaced")},
        "experiments": [experiment.slug for experiment in upload.experiments.all()],
    }


def original(upload: Upload) -> tuple[str, IO[bytes]]:
    """A name and the bytes as they came: the file itself, or a zip of several."""
    sources = blobs.sources_of(upload)
    if len(sources) == 1:
        return sources[0].name, sources[0].open()
    packed = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for source in sources:
            with source.open() as kept, archive.open(source.path, "w", force_zip64=True) as member:
                shutil.copyfileobj(kept, member)
    packed.seek(0)
    return f"{upload.name}.zip", packed
