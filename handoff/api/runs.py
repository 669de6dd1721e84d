"""Routes that score an experiment again."""

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from handoff import checks
from handoff.api.serializers import REFUSALS, Plain, validated
from handoff.jobs.scoring import start_rescore
from handoff.models import Job
from handoff.queries import experiments
from handoff.queries.jobs import job_report


class NewRescore(Plain):
    checks = s.ListField(child=s.DictField(), required=False, default=list)


class JobReport(Plain):
    id = s.IntegerField()
    status = s.CharField(help_text="queued, running, done, failed or cancelled")
    scored = s.IntegerField()
    total = s.IntegerField()
    error = s.CharField()


@extend_schema(request=NewRescore, responses={202: JobReport, **REFUSALS})
@api_view(["POST"])
@parser_classes([JSONParser])
def rescore(request: Request, slug: str) -> Response:
    """Score an experiment again. `checks` add to, or by name replace, each chain's."""
    experiment = experiments.find(slug)
    given = validated(NewRescore, request.data)["checks"]
    job = start_rescore(experiment, checks.merged(experiment.current_run.checks, given))
    return Response(job_report(job), status=202)


@extend_schema(responses={200: JobReport, **REFUSALS})
@api_view(["GET"])
def job_status(_request: Request, pk: int) -> Response:
    """How a rescore or other job stands."""
    return Response(job_report(get_object_or_404(Job, pk=pk)))


urlpatterns = [
    path("experiments/<str:slug>/rescore/", rescore, name="api-rescore"),
    path("jobs/<int:pk>/", job_status, name="api-job"),
]
