"""The list of chains."""

from dataclasses import asdict

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from handoff.api.results import subset
from handoff.api.serializers import REFUSALS, FilterQuery, Plain, name, optional_text, tally
from handoff.queries import chains, search


class ListQuery(FilterQuery):
    q = s.CharField(
        required=False,
        allow_blank=True,
        trim_whitespace=False,
        help_text="Text to find in the transcripts: literally, spaces included, in any case.",
    )
    sort = optional_text("A factor, score, `tokens`, `latency_ms` or `cost`; `-` first descends.")

    def validate_q(self, text: str) -> str:
        return search.typed(text)


class ChainsQuery(ListQuery):
    page = s.IntegerField(min_value=1, default=1)
    page_size = s.IntegerField(min_value=1, max_value=1000, default=50)


class Snippet(Plain):
    call = tally()
    stage = name()
    field = s.CharField()
    before = s.CharField()
    match = s.CharField()
    after = s.CharField()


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
    observed = s.ListField(child=s.CharField(), help_text="Checks that do not decide the outcome.")
    scores = s.DictField(child=s.FloatField())
    tokens = tally()
    snippet = Snippet(allow_null=True, help_text="The first hit of `q`.")


class Chains(Plain):
    count = s.IntegerField()
    or_more = s.BooleanField(help_text="A search stops at 1,000 chains; there may be others.")
    next = name()
    results = ChainSummary(many=True)


@extend_schema(parameters=[ChainsQuery], responses={200: Chains, **REFUSALS})
@api_view(["GET"])
def list_chains(request: Request, slug: str) -> Response:
    """The chains that match, a page at a time."""
    scope, given = subset(request, slug, ChainsQuery)
    results, text = scope.results, given.get("q")
    rows = chains.listed(results, scope.rows, text, given.get("sort"))
    end = given["page"] * given["page_size"]
    page = [chains.summary(results, row) for row in rows[end - given["page_size"] : end]]
    hits = search.snippets([chain["number"] for chain in page], text) if text else {}
    snippets = {pk: asdict(snippet) for pk, snippet in hits.items()}
    following = replace_query_param(request.build_absolute_uri(), "page", given["page"] + 1)
    return Response(
        {
            "count": len(rows),
            "or_more": chains.is_cut_short(rows, text),
            "next": following if end < len(rows) else None,
            "results": [chain | {"snippet": snippets.get(chain["number"])} for chain in page],
        }
    )


urlpatterns = [path("experiments/<str:slug>/chains/", list_chains, name="api-chains")]
