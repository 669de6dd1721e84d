"""The route of `handoff survival`."""

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request

from handoff.api.formats import reply
from handoff.api.results import Mean, selected
from handoff.api.serializers import REFUSALS, FilterQuery, Plain, figure, optional_text
from handoff.output.tables.survival import lay_out
from handoff.queries.survival import survival_table


class SurvivalQuery(FilterQuery):
    by = optional_text("Factors to split by, with commas between. Default: none.")


class SurvivalRow(Plain):
    """Also has each factor of `by` under its own name."""

    levels = s.DictField()
    check = s.CharField()
    stage = s.CharField()
    n = s.IntegerField()
    held = s.IntegerField()
    first_lost = s.IntegerField()
    dropped = s.IntegerField()
    cut = s.IntegerField()
    never_supplied = s.IntegerField()
    unknown = s.IntegerField()
    regained = s.IntegerField()
    lost_again = s.IntegerField()
    rate = figure()
    low = figure()
    high = figure()
    absent = s.BooleanField()
    model_labelled = s.BooleanField()


class DriftRow(Mean):
    levels = s.DictField()
    score = s.CharField()
    stage = s.CharField()


class Survival(Plain):
    by = s.ListField(child=s.CharField())
    rows = SurvivalRow(many=True)
    drift = DriftRow(many=True)
    errors = s.IntegerField()  # type: ignore[assignment]


@extend_schema(parameters=[SurvivalQuery], responses={200: Survival, **REFUSALS})
@api_view(["GET"])
def survival(request: Request, slug: str) -> HttpResponse:
    """Where carried facts are held, lost and regained, and graded scores at each stage."""
    results, rows, given = selected(request, slug, SurvivalQuery)
    return reply(request, survival_table(results, rows, given.get("by")), lay_out)


urlpatterns = [path("experiments/<str:slug>/survival/", survival, name="api-survival")]
