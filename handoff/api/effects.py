"""The route of `handoff effects`."""

from functools import partial

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request

from handoff.api.formats import reply
from handoff.api.results import selected
from handoff.api.serializers import (
    MEASURE,
    REFUSALS,
    FilterQuery,
    Plain,
    figure,
    name,
    optional_text,
)
from handoff.output.tables.effects import command_table
from handoff.queries import measures
from handoff.queries.effects import Analysis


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
    results, rows, given = selected(request, slug, EffectsQuery)
    analysis = Analysis(results, rows, measures.chosen(results, rows, given.get("score")))
    return reply(request, analysis.as_json(), partial(command_table, analysis))


urlpatterns = [path("experiments/<str:slug>/effects/", effects, name="api-effects")]
