"""Uploads as a list, and the files that they keep."""

import shutil
import tempfile
import zipfile
from typing import IO, Any

from django.db.models import Count, QuerySet, Sum

from handoff.models import Job, Upload
from handoff.store import blobs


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
    return is_done and not upload.added and not upload.skipped and has_unknown_files(upload)


def summary(upload: Any) -> dict[str, Any]:
    """One of `newest_first`. `state` is for people, and finer than a report's `status`."""
    if upload.job.is_open:
        state = "in progress"
    elif needs_mapping(upload):
        state = "needs a mapping"
    elif upload.job.state != Job.State.DONE or not (upload.added or upload.skipped):
        state = "failed"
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
        "files": upload.file_count,
        "bytes": upload.size or 0,
        "added": upload.added,
        "skipped": upload.skipped,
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
