"""The list of experiments with the drop zone, and uploads: their list, reports and removal."""

from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from handoff.access.gate import forbidden, template_context
from handoff.jobs import queue
from handoff.jobs.importing import start_import
from handoff.models import Job, Upload
from handoff.models.mappings import SavedMapping
from handoff.queries import experiments, uploads
from handoff.queries.jobs import upload_report
from handoff.store import anchors
from handoff.store import uploads as kept


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    context = {
        "experiments": experiments.overview(),
        "uploads": [uploads.summary(each) for each in uploads.newest_first()[:8]],
        "mappings": SavedMapping.objects.order_by("name").values_list("name", flat=True),
    }
    return render(request, "home.html", context)


@require_safe
def upload_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(uploads.newest_first(), 30).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "uploads": [uploads.summary(each) for each in page],
        "mappings": SavedMapping.objects.defer("mapping").order_by("name"),
    }
    return render(request, "uploads/list.html", context)


@require_safe
def upload(request: HttpRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload, pk=pk)
    report = upload_report(upload)
    if uploads.needs_mapping(upload) and _can_edit(request):
        editor = reverse("editor", args=[pk])
        is_poll = "HX-Request" in request.headers
        return HttpResponseClientRedirect(editor) if is_poll else redirect(editor)
    context = {
        "upload": upload,
        "report": report,
        "files": upload.files.count(),
        "experiments": upload.experiments.order_by("pk"),
        "broke": upload.job.state in (Job.State.FAILED, Job.State.CANCELLED),
        "no_worker": upload.job.is_open and not queue.live_workers().exists(),
        "has_unknown_files": uploads.has_unknown_files(upload),
    }
    return render(request, "upload.html", context)


@require_safe
def original(request: HttpRequest, pk: int) -> HttpResponseBase:
    if not _can_edit(request):
        return forbidden(request, "Only editors can download originals: keys in them are unmasked.")
    name, content = uploads.original(get_object_or_404(Upload, pk=pk))
    kind = "application/octet-stream"
    return FileResponse(
        content, as_attachment=True, filename=" ".join(name.split()), content_type=kind
    )


@require_http_methods(["GET", "HEAD", "POST"])
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload, pk=pk)
    if request.method == "POST":
        kept.remove(upload)
        return redirect("uploads")
    context = {
        "upload": upload,
        "files": upload.files.count(),
        "chains": upload.chains.count(),
        "reviews": anchors.count_on(upload.chains.all()),
        "is_shared": kept.sharing(upload).exists(),
        "experiments": [
            (experiment, experiment.chains.exclude(upload=upload).exists())
            for experiment in upload.experiments.order_by("pk")
        ],
    }
    return render(request, "uploads/remove.html", context)


@require_POST
def map_unknown(_request: HttpRequest, pk: int) -> HttpResponse:
    """A mapping reads a whole upload, so files that need one become an upload of their own."""
    upload = get_object_or_404(Upload, pk=pk)
    with kept.unknown_files(upload) as files:
        apart = start_import(files, upload.experiment_name, constants=upload.constants)
    return redirect(apart)


def _can_edit(request: HttpRequest) -> bool:
    return bool(template_context(request)["can_edit"])


urlpatterns = [
    path("", home, name="home"),
    path("uploads/", upload_list, name="uploads"),
    path("uploads/<int:pk>/", upload, name="upload"),
    path("uploads/<int:pk>/original/", original, name="upload-original"),
    path("uploads/<int:pk>/remove/", remove, name="upload-remove"),
    path("uploads/<int:pk>/unknown/", map_unknown, name="upload-unknown"),
]
