"""Routes that read an experiment. They give the same JSON as the commands."""

from functools import partial
from typing import Any

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request

from handoff.api.formats import reply
from handoff.api.serializers import (
    MEASURE,
    REFUSALS,
    CorrectedRate,
    FilterQuery,
    Plain,
    figure,
    optional_text,
    rates_option,
    tally,
    validated,
)
from handoff.output.tables.answers import grouped_table
from handoff.output.tables.commands import experiment_table
from handoff.queries import experiments
from handoff.queries.results import load
from handoff.queries.selection import ALSO, Selection
from handoff.queries.subset import Subset
from handoff.queries.tables import Grouped


def subset(request: Request, slug: str, query: type[FilterQuery]) -> tuple[Subset, dict[str, Any]]:
    given = validated(query, request.query_params)
    found = list(map(experiments.find, [slug, *filter(None, given.get("with", []))]))
    results = load(*found)
    selection = Selection.parse(results, given["where"], given, given[ALSO])
    return Subset(found[0], results, selection), given


class TableQuery(FilterQuery):
    by = optional_text("Factors, with commas between. Default: model,condition.")
    score = optional_text(f"{MEASURE} It is added to each row's `scores`.")
    rates = rates_option()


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
    model_labelled = s.IntegerField()
    disagreements = tally()


class Experiments(Plain):
    experiments = ExperimentSummary(many=True)


class Bounds(Plain):
    least = s.FloatField(allow_null=True, help_text="The rate if every unscored chain failed.")
    most = s.FloatField(allow_null=True, help_text="The rate if every unscored chain passed.")


class Rate(Bounds):
    scored = s.IntegerField()
    unscored = s.IntegerField()
    passed = s.IntegerField()
    rate = figure()
    low = figure()
    high = figure()


class CheckRate(Rate):
    basis = s.CharField(allow_null=True, help_text="Such as claimed, or partly model-labelled.")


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
    claims = s.IntegerField()
    claimed_passed = tally()
    recomputed = s.IntegerField()
    on_claims = s.IntegerField()
    model_labelled = s.IntegerField()
    disagreements = tally()
    tokens = tally()
    latency_ms = figure()
    cost = figure()
    checks = s.DictField(child=CheckRate())
    scores = s.DictField(child=Mean())
    pass_hat_k = s.DictField(child=s.FloatField(), help_text="By k: all of k repeats pass.")
    pass_at_k = s.DictField(child=s.FloatField(), help_text="By k: any of k repeats passes.")
    pass_hat_k_bounds = s.DictField(child=Bounds(), help_text="By k, where chains are unscored.")
    pass_at_k_bounds = s.DictField(child=Bounds(), help_text="By k, where chains are unscored.")
    tasks_at_k = s.DictField(child=s.IntegerField(), help_text="By k: the tasks counted.")
    corrected = CorrectedRate(required=False)


class Table(Plain):
    by = s.ListField(child=s.CharField())
    score = s.CharField(allow_null=True)
    rows = TableRow(many=True)
    warnings = s.ListField(child=s.CharField())


@extend_schema(responses=Experiments)
@api_view(["GET"])
def list_experiments(request: Request) -> HttpResponse:
    """Every experiment, newest first."""
    return reply(request, {"experiments": experiments.overview()}, experiment_table)


@extend_schema(parameters=[TableQuery], responses={200: Table, **REFUSALS})
@api_view(["GET"])
def table(request: Request, slug: str) -> HttpResponse:
    """Pass rates, claims, usage and scores, grouped by any factors."""
    chains, given = subset(request, slug, TableQuery)
    grouped = Grouped(chains, given.get("by"), given.get("score"), bool(given.get("rates")))
    return reply(request, grouped.as_json(), partial(grouped_table, grouped))


urlpatterns = [
    path("experiments/", list_experiments, name="api-experiments"),
    path("experiments/<str:slug>/table/", table, name="api-table"),
]
