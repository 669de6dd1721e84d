"""How an upload or a rescore stands."""

from dataclasses import asdict
from typing import Any

from django.db.models import Count, F, Q

from handoff.jobs import queue
from handoff.models import Experiment, Job, Upload, Verdict
from handoff.readers.results import Problem

_STATUS = {Job.State.WAITING.value: "running"}


def job_report(job: Job) -> dict[str, Any]:
    scored, total = queue.progress(job)
    status = _STATUS.get(job.state, job.state)
    return {"id": job.pk, "status": status, "scored": scored, "total": total, "error": job.error}


def upload_report(upload: Upload) -> dict[str, Any]:
    return upload_standing(upload) | {"page": upload.get_absolute_url()}


def upload_standing(upload: Upload) -> dict[str, Any]:
    """An upload has failed if its job did, or if it was refused and nothing could be read."""
    job = upload.job
    # Read after the job, so that a finished job never comes with unfinished counts.
    upload.refresh_from_db(fields=["added", "skipped", "problems"])
    progress = job_report(job)
    entries = [Problem(**entry) for entry in upload.problems]
    if job.state in (Job.State.FAILED, Job.State.CANCELLED):
        entries.append(Problem("", "", job.error or "The import was cancelled."))
    problems = [entry for entry in entries if entry.is_refusal]
    broke = not job.is_open and job.state != Job.State.DONE
    nothing_read = job.state == Job.State.DONE and not upload.added and not upload.skipped
    return {
        "id": upload.pk,
        "status": "failed" if broke or nothing_read else progress["status"],
        "added": upload.added,
        "skipped": upload.skipped,
        "scored": progress["scored"],
        "disagreements": None if job.is_open else _disagreements(upload),
        "experiments": list(upload.experiments.order_by("pk").values_list("slug", flat=True)),
        "problems": [_as_json(problem) for problem in problems],
        "notes": [_as_json(entry) for entry in entries if not entry.is_refusal],
    }


def partly_refused(experiment: Experiment) -> list[Upload]:
    """The experiment's uploads of which some part could not be read, newest first."""
    uploads = experiment.uploads.exclude(problems=[]).only("name", "problems").order_by("-pk")
    return [each for each in uploads if any(Problem(**p).is_refusal for p in each.problems)]


def _as_json(problem: Problem) -> dict[str, str]:
    return asdict(problem) | {"text": str(problem)}


def _disagreements(upload: Upload) -> int | None:
    on_view = Verdict.objects.filter(chain__upload=upload, run=F("chain__experiment__run"))
    counts = on_view.exclude(disagrees=None).aggregate(
        audited=Count("pk"), wrong=Count("pk", filter=Q(disagrees=True))
    )
    return counts["wrong"] if counts["audited"] else None
