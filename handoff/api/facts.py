"""`handoff facts` and `survival`. Any route that needs facts works out what is missing first."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.utils.deprecation import MiddlewareMixin
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request

from handoff.api.formats import reply
from handoff.api.results import Mean, subset
from handoff.api.serializers import REFUSALS, FilterQuery, Plain, figure, optional_text
from handoff.errors import Stale, Unfollowed
from handoff.jobs.on_demand import with_facts
from handoff.output.tables import stages
from handoff.queries.facts.tallies import facts_table
from handoff.queries.survival import survival_table


class SurvivalQuery(FilterQuery):
    by = optional_text("Factors to split by, with commas between. Default: none.")


class FactsRow(Plain):
    """Also has each factor of `by` under its own name."""

    levels = s.DictField()
    stage = s.CharField()
    n = s.IntegerField(help_text="The source's facts: kept, changed or lost after this stage.")
    kept = s.IntegerField()
    changed = s.IntegerField()
    lost = s.IntegerField()
    invented = s.IntegerField(help_text="By this stage, as are `altered`, `dropped` and `cut`.")
    altered = s.IntegerField()
    dropped = s.IntegerField()
    cut = s.IntegerField()
    rate = figure()
    low = figure()
    high = figure()
    chains = s.IntegerField()
    words = figure()
    overlap = figure()
    chains_with_facts = s.IntegerField()


class Facts(Plain):
    by = s.ListField(child=s.CharField())
    rows = FactsRow(many=True)
    errors = s.IntegerField()  # type: ignore[assignment]
    warnings = s.ListField(child=s.CharField())


@extend_schema(parameters=[SurvivalQuery], responses={200: Facts, **REFUSALS})
@api_view(["GET"])
def facts(request: Request, slug: str) -> HttpResponse:
    """What each stage kept, changed, lost and invented of the facts found in the source."""
    chains, given = subset(request, slug, SurvivalQuery)
    return reply(
        request, facts_table(chains.results, chains.rows, given.get("by")), stages.of_facts
    )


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
    chains, given = subset(request, slug, SurvivalQuery)
    return reply(
        request, survival_table(chains.results, chains.rows, given.get("by")), stages.of_survival
    )


class FollowingMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        route = request.resolver_match
        if not isinstance(error, Unfollowed) or not route or not route.route.startswith("api/"):
            return None
        if request.method not in ("GET", "HEAD"):
            # Its body has been read, so it cannot be tried again here.
            return JsonResponse({"detail": str(error)}, status=409)
        view: Callable[..., HttpResponse] = route.func
        try:
            return with_facts(lambda: view(request, *route.args, **route.kwargs))
        except Stale as stale:
            return JsonResponse({"detail": str(stale)}, status=409)


urlpatterns = [
    path("experiments/<str:slug>/facts/", facts, name="api-facts"),
    path("experiments/<str:slug>/survival/", survival, name="api-survival"),
]
