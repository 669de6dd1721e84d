"""Routes that read an experiment. They give the same JSON as the commands."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from handoff.api.serializers import (
    REFUSALS,
    FilterQuery,
    Plain,
    figure,
    optional_text,
    tally,
    validated,
)
from handoff.queries import experiments
from handoff.queries.results import Results, load
from handoff.queries.selection import ALSO, Selection
from handoff.queries.tables import table as grouped_table
from scoring.statistics.units import Codes


def selected(
    request: Request, slug: str, query: type[FilterQuery]
) -> tuple[Results, Codes, dict[str, Any]]:
    given = validated(query, request.query_params)
    results = load(*map(experiments.find, [slug, *filter(None, given.get("with", []))]))
    selection = Selection.parse(results, given["where"], given, given[ALSO])
    return results, selection.rows(results), given


class TableQuery(FilterQuery):
    by = optional_text("Factors, with commas between. Default: model,condition.")


class ExperimentSummary(Plain):
    slug = s.CharField()
    name = s.CharField()
    page = s.CharField()
    created = s.DateTimeField()
    chains = s.IntegerField()
    scored = s.IntegerField()
    passed = s.IntegerField()
    errors = s.IntegerField()  # type: ignore[assignment]
    unscored = s.IntegerField()
    on_claims = s.IntegerField()
    disagreements = tally()


class Experiments(Plain):
    experiments = ExperimentSummary(many=True)


class Rate(Plain):
    scored = s.IntegerField()
    passed = s.IntegerField()
    rate = figure()
    low = figure()
    high = figure()


class Mean(Plain):
    n = s.IntegerField()
    mean = figure()
    low = figure()
    high = figure()


class TableRow(Rate):
    """Also has each factor of `by` under its own name."""

    levels = s.DictField()
    chains = s.IntegerField()
    errors = s.IntegerField()  # type: ignore[assignment]
    unscored = s.IntegerField()
    least = s.FloatField(allow_null=True, help_text="The rate if every unscored chain failed.")
    most = s.FloatField(allow_null=True, help_text="The rate if every unscored chain passed.")
    claims = s.IntegerField()
    claimed_passed = tally()
    recomputed = s.IntegerField()
    on_claims = s.IntegerField()
    disagreements = tally()
    tokens = tally()
    latency_ms = figure()
    cost = figure()
    checks = s.DictField(child=Rate())
    scores = s.DictField(child=Mean())
    pass_hat_k = s.DictField(child=s.FloatField(), help_text="By k: all of k repeats pass.")
    pass_at_k = s.DictField(child=s.FloatField(), help_text="By k: any of k repeats passes.")
    tasks_at_k = s.DictField(child=s.IntegerField(), help_text="By k: the tasks counted.")


class Table(Plain):
    by = s.ListField(child=s.CharField())
    rows = TableRow(many=True)
    warnings = s.ListField(child=s.CharField())


@extend_schema(responses=Experiments)
@api_view(["GET"])
def list_experiments(_request: Request) -> Response:
    """Every experiment, newest first."""
    return Response({"experiments": experiments.overview()})


@extend_schema(parameters=[TableQuery], responses={200: Table, **REFUSALS})
@api_view(["GET"])
def table(request: Request, slug: str) -> Response:
    """Pass rates, claims, usage and scores, grouped by any factors."""
    results, rows, given = selected(request, slug, TableQuery)
    return Response(grouped_table(results, rows, given.get("by")))


urlpatterns = [
    path("experiments/", list_experiments, name="api-experiments"),
    path("experiments/<str:slug>/table/", table, name="api-table"),
]
