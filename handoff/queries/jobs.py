"""How an upload or a rescore stands."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from datetime import timedelta
from hashlib import sha256
from typing import Any

from django.db.models import Count, Max, OuterRef, Q, QuerySet, Subquery, Sum
from django.utils import timezone

from handoff.jobs import facts, queue
from handoff.models import Experiment, Job, Upload, Verdict
from handoff.queries import uploads
from handoff.readers.results import Problem
from handoff.store import chains, verdicts

STOPPED = (Job.State.FAILED, Job.State.CANCELLED)
POOLED = "Kept as further repeats, since an earlier chain has the same id, task and factors"
_FAILURES_SHOWN_FOR = timedelta(days=1)
_STATUS = {Job.State.WAITING.value: "running"}


def needing_a_look() -> dict[str, int]:
    """How many jobs are under way, and how many have failed lately."""
    lately = Q(state=Job.State.FAILED, finished__gt=timezone.now() - _FAILURES_SHOWN_FOR)
    jobs = Job.objects.filter(state__in=[*Job.OPEN, Job.State.FAILED], parent=None)
    return jobs.aggregate(
        running=Count("pk", filter=Q(state__in=Job.OPEN)), failed=Count("pk", filter=lately)
    )


def list_stamp() -> str:
    """Changes when any job or batch does, or a worker comes or goes."""
    states = Job.objects.values_list("state").annotate(Count("pk"), Sum("pk"), Max("finished"))
    workers = sorted(queue.live_workers().values_list("name", flat=True))
    return sha256(repr((sorted(states), workers)).encode()).hexdigest()


def job_report(job: Job) -> dict[str, Any]:
    scored, total = queue.progress(job)
    status = _STATUS.get(job.state, job.state)
    report = {"id": job.pk, "status": status, "scored": scored, "total": total, "error": job.error}
    return report | {"unanswered": unanswered(job), "note": queue.latest_note(job)}


def unanswered(job: Job) -> int:
    """The chains for which the judge or the local model gave no answer."""
    return int(job.batches.aggregate(all=Sum("unanswered", default=0))["all"])


def upload_report(upload: Upload, page: int = 1) -> dict[str, Any]:
    """`page` is that of its list of files."""
    standing = upload_standing(upload) | {"page": upload.get_absolute_url()}
    start = (page - 1) * uploads.FILES_A_PAGE
    files = uploads.files_of(upload)[start : start + uploads.FILES_A_PAGE]
    return standing | {
        "formats": uploads.formats_of(upload),
        "files": list(map(uploads.file, files)),
    }


def upload_standing(upload: Upload) -> dict[str, Any]:
    """As it stands today. It has failed if its job did, or if nothing could be read."""
    job = upload.job
    # Read after the job, so that a finished job never comes with unfinished counts.
    upload.refresh_from_db(fields=["name", "problems", "replace", "waits", "asks", "unlisted"])
    held = uploads.counts([upload])[upload.pk]
    progress = job_report(job)
    entries = [Problem(**entry) for entry in upload.problems]
    if job.state in STOPPED:
        entries.append(Problem("", "", job.error or "The import was cancelled."))
    if not job.is_open:
        entries += _remarks(upload, held)
    nothing_read = job.state == Job.State.DONE and not held.total()
    return {
        "id": upload.pk,
        "status": "failed" if job.state in STOPPED or nothing_read else progress["status"],
        **{state: held[state] for state in ("added", "skipped", "replaced", "waiting")},
        "scored": min(progress["scored"], held["added"]),
        "disagreements": None,
        **({} if job.is_open else _verdict_counts(upload)),
        "experiments": list(upload.experiments.order_by("pk").values_list("slug", flat=True)),
        "problems": [_as_json(entry) for entry in entries if entry.is_refusal],
        "notes": [_as_json(entry) for entry in entries if not entry.is_refusal],
    }


def unfinished(experiment: Experiment) -> list[Job]:
    """The jobs for want of which its tables lack chains, newest first."""
    jobs = Job.objects.select_related("upload").defer("upload__problems")
    undone = ~Q(state=Job.State.DONE) | Q(upload__asks=True)
    imports = jobs.filter(undone, upload__experiments=experiment).order_by("-pk")
    latest = jobs.filter(kind=Job.Kind.CATCH_UP, run=experiment.current_run).order_by("-pk")[:1]
    catching_up = [
        job
        for job in latest
        if job.state != Job.State.DONE and verdicts.missing(experiment.current_run)
    ]
    return [*catching_up, *(job for job in imports if not _was_made_up(job, experiment))]


def arriving(experiment: Experiment) -> int:
    """How many imports are still adding to it."""
    return experiment.uploads.filter(job__state__in=Job.OPEN).count()


def was_added_to(experiment: Experiment, within_seconds: float) -> bool:
    since = timezone.now() - timedelta(seconds=within_seconds)
    return experiment.uploads.filter(created__gt=since).exists()


def stamp(experiment: Experiment) -> str:
    """Changes when its pages do."""
    job = facts.latest(experiment.pk)
    following = job and f"{job.pk}.{job.is_open}.{queue.progress(job)[0]}"
    return f"{experiment.revision.hex}-{arriving(experiment)}-{following}"


def _was_made_up(job: Job, experiment: Experiment) -> bool:
    """Whether its files have been imported again since, in the same way and whole."""
    upload = job.upload
    if upload is None or job.state == Job.State.DONE:
        return False
    later = experiment.uploads.filter(
        pk__gt=upload.pk, name=upload.name, replace=upload.replace, job__state=Job.State.DONE
    )
    return any(
        each.is_read_like(upload) and each.blob_ids() >= upload.blob_ids()
        for each in later.filter(waits=False)
    )


def partly_refused(experiment: Experiment) -> list[Upload]:
    """The experiment's uploads of which some part could not be read, newest first."""
    listed = experiment.uploads.exclude(problems=[]).only("name", "problems").order_by("-pk")
    return [each for each in listed if any(Problem(**p).is_refusal for p in each.problems)]


def _remarks(upload: Upload, held: Counter[str]) -> Iterator[Problem]:
    """What other uploads can change, and so is not stored with the report."""
    # It brings in every reader, and each command imports this module.
    from handoff.queries import impact

    in_effect = upload.replace and not upload.waits
    counts = {
        "Chains that a model gave no answer for on import (the Checks tab says why)": (
            unanswered(upload.job)
        ),
        "Stored chains replaced": impact.of_removing(upload).coming if in_effect else 0,
        "Its chains that a later upload has replaced": held["replaced"],
        POOLED: chains.count_repeats(upload),
    }
    return (Problem("", "", f"{what}: {n:,}.", "note") for what, n in counts.items() if n)


def _as_json(problem: Problem) -> dict[str, str]:
    return asdict(problem) | {"text": str(problem)}


def _own_verdict() -> QuerySet[Verdict]:
    """A chain's on view, for a subquery: `store/verdicts.py` says why there is no join."""
    return Verdict.objects.filter(chain=OuterRef("pk"), run=OuterRef("experiment__run"))


def disagreeing(upload: Upload) -> set[int]:
    """The experiments in which a chain of the upload has a disagreement."""
    disagrees = Subquery(_own_verdict().values("disagrees"))
    wrong = upload.chains.annotate(wrong=disagrees).filter(wrong=True)
    return set(wrong.order_by().values_list("experiment", flat=True).distinct())


def _verdict_counts(upload: Upload) -> dict[str, int | None]:
    own = _own_verdict()
    counts = upload.chains.aggregate(
        scored=Count(Subquery(own.values("pk"))),
        audited=Count(Subquery(own.values("disagrees"))),
        wrong=Count(Subquery(own.filter(disagrees=True).values("pk"))),
    )
    wrong = counts["wrong"] if counts["audited"] else None
    return {"scored": counts["scored"], "disagreements": wrong}
