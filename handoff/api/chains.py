"""The list of chains."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from handoff.api.results import selected
from handoff.api.serializers import REFUSALS, FilterQuery, Plain, name, optional_text, tally
from handoff.queries import chains


class ChainsQuery(FilterQuery):
    q = optional_text("Text to find in the transcripts.")
    sort = optional_text("A factor, score, `tokens`, `latency_ms` or `cost`; `-` first descends.")
    page = s.IntegerField(min_value=1, default=1)
    page_size = s.IntegerField(min_value=1, max_value=1000, default=50)


class ChainSummary(Plain):
    page = s.CharField(help_text="The address of the transcript.")
    number = s.IntegerField()
    id = name()
    task = name()
    model = name()
    condition = name()
    factors = s.DictField()
    outcome = s.CharField()
    basis = name()
    claimed = s.BooleanField(allow_null=True)
    disagrees = s.BooleanField(allow_null=True)
    checks = s.DictField(child=s.CharField())
    scores = s.DictField(child=s.FloatField())
    tokens = tally()


class Chains(Plain):
    count = s.IntegerField()
    next = name()
    results = ChainSummary(many=True)


@extend_schema(parameters=[ChainsQuery], responses={200: Chains, **REFUSALS})
@api_view(["GET"])
def list_chains(request: Request, slug: str) -> Response:
    """The chains that match, a page at a time."""
    results, rows, given = selected(request, slug, ChainsQuery)
    rows = chains.containing(results, rows, given.get("q"))
    rows = chains.ordered(results, rows, given.get("sort"))
    end = given["page"] * given["page_size"]
    following = replace_query_param(request.build_absolute_uri(), "page", given["page"] + 1)
    return Response(
        {
            "count": len(rows),
            "next": following if end < len(rows) else None,
            "results": [chains.summary(results, r) for r in rows[end - given["page_size"] : end]],
        }
    )


urlpatterns = [path("experiments/<str:slug>/chains/", list_chains, name="api-chains")]
