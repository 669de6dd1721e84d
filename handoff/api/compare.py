"""The routes of `handoff compare` and `handoff effects`."""

from functools import partial
from typing import Any

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from handoff.api.formats import reply
from handoff.api.results import subset
from handoff.api.serializers import (
    MEASURE,
    REFUSALS,
    CorrectedGap,
    FilterQuery,
    Plain,
    figure,
    name,
    optional_text,
    rates_option,
    tally,
    texts,
)
from handoff.output.tables.answers import compared_table
from handoff.output.tables.effects import command_table
from handoff.queries.compared import Compared
from handoff.queries.effects import Analysis


class CompareQuery(FilterQuery):
    by = optional_text("One factor. Default: condition or, given `with`, experiment.")
    pairs = texts("A:B,B:C. Default: every pair or, past 8 levels, each against the first.")
    score = optional_text(f"{MEASURE} Default: the primary one.")
    baseline = optional_text("A level to compare every other level with, instead of `pairs`.")
    rates = rates_option()
    fail_on_regression = s.BooleanField(
        required=False, help_text="Reply 409 if any b is clearly the worse, or has no result."
    )

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {"with": texts("Another experiment to take in, repeatable.")}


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
    unscored = s.IntegerField()
    least = s.FloatField(allow_null=True, help_text="The difference if the unscored favour a.")
    most = s.FloatField(allow_null=True, help_text="The difference if they favour b.")
    open = s.BooleanField(help_text="Unscored chains could change the order of a and b.")
    regression = s.BooleanField()
    sentence = s.CharField()
    caveats = s.ListField(child=s.CharField())
    corrected = CorrectedGap(required=False)


class Comparisons(Plain):
    by = s.CharField()
    score = name()
    better = s.CharField(allow_null=True, help_text="higher or lower, where that is known.")
    comparisons = Comparison(many=True)
    warnings = s.ListField(child=s.CharField())
    failures = s.ListField(child=s.CharField(), required=False, help_text="Only with status 409.")


@extend_schema(
    parameters=[CompareQuery], responses={200: Comparisons, 409: Comparisons, **REFUSALS}
)
@api_view(["GET"])
def compare(request: Request, slug: str) -> HttpResponse:
    """The gaps between levels of one factor, paired by task."""
    chains, given = subset(request, slug, CompareQuery)
    by, score, baseline = map(given.get, ("by", "score", "baseline"))
    compared = Compared(chains, by, given["pairs"], score, baseline, bool(given.get("rates")))
    if given.get("fail_on_regression") and compared.failures:
        return Response(compared.as_json() | {"failures": compared.failures}, status=409)
    return reply(request, compared.as_json(), partial(compared_table, compared))


class EffectsQuery(FilterQuery):
    score = optional_text(MEASURE)


class Effect(Plain):
    term = s.CharField(help_text="A factor, or a:b for the interaction of two.")
    share = s.FloatField(help_text="Of the variance.")
    p = figure()
    p_holm = figure()
    slope = s.FloatField(required=False, help_text="Only for a numeric factor.")
    low = s.FloatField(required=False, allow_null=True)
    high = s.FloatField(required=False, allow_null=True)


class Effects(Plain):
    score = name()
    n = s.IntegerField(help_text="The chains that have the measure.")
    tasks = s.IntegerField()
    effects = Effect(many=True)
    sentence = s.CharField()
    warnings = s.ListField(child=s.CharField())


@extend_schema(parameters=[EffectsQuery], responses={200: Effects, **REFUSALS})
@api_view(["GET"])
def effects(request: Request, slug: str) -> HttpResponse:
    """Each factor's and each pair's share of a measure's variance, largest first."""
    chains, given = subset(request, slug, EffectsQuery)
    analysis = Analysis.of(chains, given.get("score"))
    return reply(request, analysis.as_json(), partial(command_table, analysis))


urlpatterns = [
    path("experiments/<str:slug>/compare/", compare, name="api-compare"),
    path("experiments/<str:slug>/effects/", effects, name="api-effects"),
]
