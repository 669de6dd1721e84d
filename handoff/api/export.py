"""The routes of `handoff export`."""

from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request

from handoff.api.chains import ListQuery
from handoff.api.results import subset
from handoff.api.serializers import REFUSALS, optional_text
from handoff.output.attachments import attachment
from handoff.queries import chains
from handoff.queries import export as exporting


class ExportQuery(ListQuery):
    rows = optional_text("`chains`, `checks`, `facts` or `labels`: tidy rows, not `handoff/1`.")
    format = optional_text(
        "`json` or `jsonl`; with `rows` also `csv` (its default), `md`, `latex`, `booktabs`."
    )
    number = s.IntegerField(required=False, help_text="Only the chain with this number.")


@extend_schema(parameters=[ExportQuery], responses={200: OpenApiTypes.ANY, **REFUSALS})
@api_view(["GET"])
def export(request: Request, slug: str) -> StreamingHttpResponse:
    """Every chain that matches: as `handoff/1` with its notes, or as tidy rows."""
    scope, given = subset(request, slug, ExportQuery)
    experiment, results, rows, kind = scope.experiment, scope.results, scope.rows, given.get("rows")
    if "number" in given:
        rows = rows[results.pks[rows] == given["number"]]
    rows = chains.listed(results, rows, given.get("q"), given.get("sort"), limit=None)
    parts, form = exporting.export(experiment, results, rows, kind, given.get("format"))
    return attachment(parts, f"{experiment.slug} {kind or ''}", form)


urlpatterns = [path("experiments/<str:slug>/export/", export, name="api-export")]
