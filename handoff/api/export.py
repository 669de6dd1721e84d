"""The route of `handoff export`."""

from django.http import StreamingHttpResponse
from django.urls import path
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request

from handoff.api.results import selected
from handoff.api.serializers import REFUSALS, FilterQuery
from handoff.queries import experiments
from handoff.queries.export import document


@extend_schema(parameters=[FilterQuery], responses={200: OpenApiTypes.OBJECT, **REFUSALS})
@api_view(["GET"])
def export(request: Request, slug: str) -> StreamingHttpResponse:
    """The chains that match, as one `handoff/1` document."""
    results, rows, _ = selected(request, slug, FilterQuery)
    experiment = experiments.find(slug)
    return StreamingHttpResponse(
        document(experiment, results.pks[rows].tolist()),
        content_type="application/json",
        headers={
            "Content-Disposition": content_disposition_header(True, f"{experiment.slug}.json")
        },
    )


urlpatterns = [path("experiments/<str:slug>/export/", export, name="api-export")]
