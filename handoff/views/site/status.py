"""Health, the API's page, and Plotly's script."""

import gzip
from functools import cache
from importlib.metadata import version

from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.views import defaults
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe
from django.views.generic import TemplateView

from handoff.access.bodies import limit_passed
from handoff.access.middleware import refusal
from handoff.jobs import queue
from handoff.views.site import jobs, stamps


@require_safe
def health(_request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


@require_safe
def ready(_request: HttpRequest) -> HttpResponse:
    """Ready while the database answers: uploads are safe there even with no worker or broker."""
    try:
        workers = queue.live_workers().count()
    except (DatabaseError, InterfaceError):
        return JsonResponse({"database": False, "workers": None}, status=503)
    return JsonResponse({"database": True, "workers": workers})


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if limit := limit_passed(exception):
        return refusal(request, 400, "400.html", limit)
    return defaults.bad_request(request, exception)


@require_safe
@cache_control(max_age=365 * 24 * 3600, immutable=True)
def plotly_script(_request: HttpRequest) -> HttpResponse:
    headers = {"Content-Encoding": "gzip"}
    return HttpResponse(_compressed_plotly(), content_type="text/javascript", headers=headers)


@cache
def _compressed_plotly() -> bytes:
    from plotly.offline import get_plotlyjs

    return gzip.compress(get_plotlyjs().encode(), compresslevel=5)


urlpatterns = [
    path("healthz", health, name="health"),
    path("readyz", ready, name="ready"),
    *jobs.urlpatterns,
    *stamps.urlpatterns,
    path("api/", TemplateView.as_view(template_name="site/api.html"), name="api"),
    path(f"plotly-{version('plotly')}.js", plotly_script, name="plotly-script"),
]
