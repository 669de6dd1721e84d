"""The list of experiments with the drop zone, and an upload's report."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.models import Upload
from handoff.queries import experiments
from handoff.queries.jobs import upload_report


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    context = {
        "experiments": experiments.overview(),
        "uploads": Upload.objects.select_related("job").defer("mapping").order_by("-pk")[:8],
    }
    return render(request, "home.html", context)


@require_safe
def upload(request: HttpRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload, pk=pk)
    context = {
        "upload": upload,
        "report": upload_report(upload),
        "files": upload.files.count(),
        "experiments": upload.experiments.order_by("pk"),
    }
    return render(request, "upload.html", context)


urlpatterns = [
    path("", home, name="home"),
    path("uploads/<int:pk>/", upload, name="upload"),
]
