"""The route of `handoff compare`."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from handoff.api.results import selected
from handoff.api.serializers import (
    REFUSALS,
    FilterQuery,
    Plain,
    figure,
    name,
    optional_text,
    tally,
    texts,
)
from handoff.queries.comparisons import comparison_table


class CompareQuery(FilterQuery):
    by = optional_text("One factor. Default: condition.")
    pairs = texts("A:B,B:C. Default: every pair or, past 8 levels, each against the first.")
    score = optional_text("A graded score to compare instead of the verdicts.")


class Comparison(Plain):
    a = s.CharField()
    b = s.CharField()
    test = name()
    pairs = s.IntegerField()
    a_only = tally()
    b_only = tally()
    difference = figure()
    low = figure()
    high = figure()
    p = figure()
    p_holm = figure()
    sentence = s.CharField()
    caveats = s.ListField(child=s.CharField())


class Comparisons(Plain):
    by = s.CharField()
    score = name()
    comparisons = Comparison(many=True)


@extend_schema(parameters=[CompareQuery], responses={200: Comparisons, **REFUSALS})
@api_view(["GET"])
def compare(request: Request, slug: str) -> Response:
    """The gaps between levels of one factor, paired by task."""
    results, rows, given = selected(request, slug, CompareQuery)
    return Response(
        comparison_table(results, rows, given.get("by"), given["pairs"], given.get("score"))
    )


urlpatterns = [path("experiments/<str:slug>/compare/", compare, name="api-compare")]
