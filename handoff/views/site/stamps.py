"""What an open page asks, to learn whether it is out of date."""

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.queries import experiments, jobs


@require_safe
def stamp(_request: HttpRequest, slug: str) -> HttpResponse:
    return HttpResponse(jobs.stamp(experiments.find(slug)), content_type="text/plain")


@require_safe
def home_stamp(_request: HttpRequest) -> HttpResponse:
    return HttpResponse(experiments.stamp(), content_type="text/plain")


@require_safe
def jobs_stamp(_request: HttpRequest) -> HttpResponse:
    return HttpResponse(jobs.list_stamp(), content_type="text/plain")


urlpatterns = [
    path("jobs/stamp/", jobs_stamp, name="jobs-stamp"),
    path("stamp/", home_stamp, name="home-stamp"),
    path("experiments/<str:slug>/stamp/", stamp, name="stamp"),
]
