"""Imports and rescores: how far they are, why they failed, and whether any worker is alive."""

from django.db.models import Q, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from handoff.jobs import queue
from handoff.models import Job
from handoff.queries.jobs import list_stamp, needing_a_look
from handoff.views.common.forms import page_of


@require_safe
def job_list(request: HttpRequest) -> HttpResponse:
    jobs = (
        Job.objects.filter(parent=None)
        .select_related("upload", "run__experiment")
        .defer("upload__problems", "upload__mapping", "run__checks", "trial")
        .annotate(
            scored=Sum("batches__size", filter=Q(batches__state=Job.State.DONE), default=0),
            unanswered_chains=Sum("batches__unanswered", default=0),
            total=Sum("batches__size", default=0),
        )
        .order_by("-pk")
    )
    context = {
        "stamp": list_stamp(),
        "page": page_of(jobs, 30, request.GET),
        "workers": queue.live_workers(),
    }
    return render(request, "site/jobs.html", context)


@require_safe
def link(request: HttpRequest) -> HttpResponse:
    return render(request, "site/jobs_link.html", needing_a_look())


@require_POST
def cancel(_request: HttpRequest, pk: int) -> HttpResponse:
    queue.cancel(get_object_or_404(Job, pk=pk, parent=None))
    return redirect("jobs")


@require_POST
def retry(_request: HttpRequest, pk: int) -> HttpResponse:
    queue.retry(get_object_or_404(Job, pk=pk, parent=None))
    return redirect("jobs")


urlpatterns = [
    path("jobs/", job_list, name="jobs"),
    path("jobs/link/", link, name="jobs-link"),
    path("jobs/<int:pk>/cancel/", cancel, name="job-cancel"),
    path("jobs/<int:pk>/retry/", retry, name="job-retry"),
]
