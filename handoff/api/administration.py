"""Renaming and deleting an experiment."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from handoff.api.serializers import REFUSALS, Plain, optional_text, validated
from handoff.jobs import administration
from handoff.queries import experiments


class Named(Plain):
    name = s.CharField()
    slug = s.CharField(read_only=True)
    page = s.CharField(read_only=True)


class Confirmation(Plain):
    confirm = optional_text("The experiment's slug, again. Nothing is deleted without it.")


@extend_schema(methods=["GET"], operation_id="experiment", responses={200: Named, **REFUSALS})
@extend_schema(methods=["PATCH"], request=Named, responses={200: Named, **REFUSALS})
@extend_schema(methods=["DELETE"], parameters=[Confirmation], responses={204: None, **REFUSALS})
@api_view(["GET", "PATCH", "DELETE"])
def experiment(request: Request, slug: str) -> Response:
    """One experiment. PATCH renames it, which changes its slug too. DELETE removes it for good."""
    found = experiments.find(slug)
    if request.method == "DELETE":
        administration.delete(found, request.query_params.get("confirm", ""))
        return Response(status=204)
    if request.method == "PATCH":
        found = administration.rename(found, validated(Named, request.data)["name"])
    return Response({"name": found.name, "slug": found.slug, "page": found.get_absolute_url()})


urlpatterns = [path("experiments/<str:slug>/", experiment, name="api-experiment")]
