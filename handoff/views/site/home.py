"""The list of experiments, with the drop zone."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from handoff.models.mappings import SavedMapping
from handoff.queries import experiments, uploads

DEMO = "demo-relay"


def _tour(slugs: list[str]) -> str:
    """The demo to start with, until there are results of one's own."""
    return DEMO if DEMO in slugs and all(slug.startswith("demo-") for slug in slugs) else ""


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    stamp, listed = experiments.stamp(), experiments.overview()
    context = {
        "stamp": stamp,
        "experiments": listed,
        "tour": _tour([row["slug"] for row in listed]),
        "has_errors": any(row["errors"] for row in listed),
        "uploads": uploads.summaries(uploads.newest_first()[:8]),
        "mappings": SavedMapping.objects.order_by("name").values_list("name", flat=True),
    }
    return render(request, "site/home.html", context)


urlpatterns = [path("", home, name="home")]
