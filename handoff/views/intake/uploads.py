"""Uploads: their list, their reports, and the pages that ask before one is changed."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from handoff.access.gate import can_edit
from handoff.access.originals import original
from handoff.errors import BadQuery
from handoff.jobs import queue
from handoff.jobs import uploads as editing
from handoff.jobs.importing import start_import
from handoff.models import Job, Upload
from handoff.models.mappings import SavedMapping
from handoff.queries import impact, uploads
from handoff.queries.jobs import POOLED, STOPPED, disagreeing, upload_standing
from handoff.readers.results import Problem
from handoff.store import uploads as kept
from handoff.views.common.forms import Given, cleaned, page_of
from handoff.views.intake.problems import gathered


class Decision(forms.Form):
    replace = Given()


@require_safe
def upload_list(request: HttpRequest) -> HttpResponse:
    page = page_of(uploads.newest_first(), 30, request.GET)
    context = {
        "page": page,
        "uploads": uploads.summaries(page),
        "mappings": SavedMapping.objects.defer("mapping").order_by("name"),
    }
    return render(request, "intake/uploads/list.html", context)


@require_safe
def upload(request: HttpRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload, pk=pk)
    report = upload_standing(upload)
    if uploads.needs_mapping(upload) and can_edit(request):
        return _open_editor(request, upload)
    is_open = upload.job.is_open
    is_asking = upload.job.state == Job.State.DONE and report["waiting"]
    page = page_of(uploads.files_of(upload), uploads.FILES_A_PAGE, request.GET)
    missed = 0 if is_open else len(kept.missed_by_mapping(upload))
    pooled = [note for note in report["notes"] if note["message"].startswith(POOLED)]
    context = {
        "upload": upload,
        "report": report,
        "problems": gathered(map(_problem, report["problems"])),
        "notes": gathered(_problem(note) for note in report["notes"] if note not in pooled),
        "pooled": pooled,
        "missed": missed,
        "files": upload.files.count(),
        "page": page,
        "listed": list(map(uploads.file, page)),
        "formats": uploads.formats_of(upload),
        "experiments": upload.experiments.order_by("pk"),
        "disagreeing": disagreeing(upload) if report["disagreements"] else (),
        "broke": upload.job.state in STOPPED,
        "no_worker": is_open and not queue.live_workers().exists(),
        "has_unknown_files": missed or uploads.has_unknown_files(upload),
        "question": impact.of_replacing(upload) if is_asking else None,
        "has_way_back": not is_open and upload.mapping is not None and kept.may_be_known(upload),
    }
    return render(request, "intake/upload.html", context)


def _problem(entry: dict[str, Any]) -> Problem:
    return Problem(entry["file"], entry["where"], entry["message"], entry["kind"])


def _open_editor(request: HttpRequest, upload: Upload) -> HttpResponse:
    """The polling must end first, or its next answer would break off an editor that is slow."""
    if request.headers.get("HX-Trigger") == "report":
        return render(request, "intake/uploads/opening.html", {"upload": upload})
    editor = reverse("editor", args=[upload.pk])
    is_script = "HX-Request" in request.headers
    return HttpResponseClientRedirect(editor) if is_script else redirect(editor)


@require_http_methods(["GET", "HEAD", "POST"])
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload, pk=pk)
    if request.method == "POST":
        editing.remove(upload)
        return redirect("uploads")
    context = {
        "upload": upload,
        "files": upload.files.count(),
        "impact": impact.of_removing(upload),
        "is_estimate": kept.incomplete_beside(upload).exclude(pk=pk).exists(),
    }
    return render(request, "intake/uploads/remove.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def drop_mapping(request: HttpRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload, pk=pk)
    if request.method == "POST":
        editing.map_again(upload, None, upload.experiment_name, upload.constants)
        return redirect(upload)
    context = {"upload": upload, "remapping": impact.of_mapping_again(upload)}
    return render(request, "intake/uploads/as_it_is.html", context)


@require_POST
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload, pk=pk)
    replace = cleaned(Decision, request.POST)["replace"]
    if not upload.asks and upload.replace != replace:
        given = "Replace" if upload.replace else "Keep both"
        raise BadQuery(
            f"Nothing was changed: “{given}” was already chosen for “{upload.name}”. "
            "To choose otherwise, remove that upload and send its files again."
        )
    editing.decide(upload, replace)
    return redirect(upload)


@require_POST
def resume(_request: HttpRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload, pk=pk)
    queue.retry(upload.job)
    return redirect(upload)


@require_POST
def map_unknown(_request: HttpRequest, pk: int) -> HttpResponse:
    """A mapping reads a whole upload, so files that need one become an upload of their own."""
    upload = get_object_or_404(Upload, pk=pk)
    with kept.unknown_files(upload) as files:
        apart = start_import(
            files, upload.experiment_name, None, upload.constants, upload.replace, ask=True
        )
    return redirect(apart)


urlpatterns = [
    path("uploads/", upload_list, name="uploads"),
    path("uploads/<int:pk>/", upload, name="upload"),
    path("uploads/<int:pk>/original/", original, name="upload-original"),
    path("uploads/<int:pk>/remove/", remove, name="upload-remove"),
    path("uploads/<int:pk>/as-it-is/", drop_mapping, name="upload-as-it-is"),
    path("uploads/<int:pk>/decide/", decide, name="upload-decide"),
    path("uploads/<int:pk>/resume/", resume, name="upload-resume"),
    path("uploads/<int:pk>/unknown/", map_unknown, name="upload-unknown"),
]
