"""The route of `handoff figure`."""

from dataclasses import fields

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from handoff.api.results import subset
from handoff.api.serializers import (
    MEASURE,
    REFUSALS,
    FilterQuery,
    Plain,
    optional_text,
    rates_option,
)
from handoff.output.attachments import saved_as
from handoff.output.charts.build import build
from handoff.output.charts.files import FORMATS, written
from handoff.output.charts.spec import MARKS, SCALES, SORTS, Spec


class FigureQuery(FilterQuery):
    x = s.CharField(help_text="A factor, or `stage`, `k`, `tokens`, `cost` or `latency_ms`.")
    colour = optional_text("A factor, or `each.check`. In a heat map, its rows.")
    panel = optional_text("A factor.")
    score = optional_text(MEASURE)
    mark = s.ChoiceField(list(MARKS), required=False, help_text="Default: the fittest.")
    sort = s.ChoiceField(list(SORTS), required=False, help_text="Of x, or else of the colours.")
    rates = rates_option()
    scale = s.ChoiceField(list(SCALES), required=False, help_text="Of lines along numbers.")
    score_title = optional_text("What the figure and its caption call the measure.")
    x_title = optional_text("What they call `x`.")
    colour_title = optional_text("What they call `colour`.")
    panel_title = optional_text("What they call `panel`.")
    baseline = optional_text("For the mark `differences`: compare every other level with it.")
    pairs = optional_text("For the mark `differences`: only these, as A:B,B:C.")
    columns = s.IntegerField(min_value=1, max_value=2, required=False, help_text="Of a page.")
    format = optional_text(f"One of {', '.join(FORMATS)}. `txt` is the caption.")


class FigureValues(Plain):
    title = s.CharField()
    caption = s.CharField()
    mark = s.CharField()
    marks = s.ListField(child=s.CharField(), help_text="Those that fit.")
    rows = s.ListField(
        child=s.DictField(),
        help_text="A point each: its levels, `value`, `n`, `low`, `high`, `method` and `basis`.",
    )
    warnings = s.ListField(child=s.CharField())


@extend_schema(parameters=[FigureQuery], responses={200: FigureValues, **REFUSALS})
@api_view(["GET"])
def figure(request: Request, slug: str) -> HttpResponse:
    """A figure's points and caption or, by `format`, its picture for print."""
    chains, given = subset(request, slug, FigureQuery)
    built = build(chains, Spec(**{field.name: given.get(field.name, "") for field in fields(Spec)}))
    if (form := given.get("format") or "json") == "json":
        return Response(built.as_json())
    content = written(built, form, given.get("columns"))
    return HttpResponse(content, headers=saved_as(f"{slug} {built.title}", form))


urlpatterns = [path("experiments/<str:slug>/figure/", figure, name="api-figure")]
