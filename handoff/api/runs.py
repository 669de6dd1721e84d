"""Routes that score an experiment again."""

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from handoff.api.serializers import REFUSALS, Plain, name, tally, texts, validated
from handoff.jobs import queue, rescoring
from handoff.models import Job
from handoff.queries import experiments, history
from handoff.queries.jobs import job_report
from handoff.queries.results import load
from handoff.queries.selection import Selection
from handoff.store.checks import Revision, read_checks


class NewRescore(Plain):
    checks = s.ListField(child=s.DictField(), required=False, default=list)
    where = texts("NAME=VALUE. Other chains keep their checks and verdicts.")
    remove = texts("Names of checks that were added earlier.")
    reset = s.BooleanField(default=False, help_text="Drop all the checks that were added earlier.")


class Run(Plain):
    id = s.IntegerField()
    number = s.IntegerField()
    on_view = s.BooleanField()
    published = s.DateTimeField()
    edits = s.ListField(child=s.CharField())
    where = s.DictField()
    judge = name()
    replaced = tally()
    changed = tally()
    checks = s.ListField(child=s.DictField())


class Runs(Plain):
    runs = Run(many=True)


class JobReport(Plain):
    id = s.IntegerField()
    status = s.CharField(help_text="queued, running, done, failed or cancelled")
    scored = s.IntegerField()
    total = s.IntegerField()
    error = s.CharField()
    unanswered = s.IntegerField(help_text="Of those scored, the chains that a model failed.")
    note = s.CharField(help_text="What the judge or the local model is doing.")


@extend_schema(request=NewRescore, responses={202: JobReport, **REFUSALS})
@api_view(["POST"])
@parser_classes([JSONParser])
def rescore(request: Request, slug: str) -> Response:
    """Score an experiment again. `checks` add to, or by name replace, each chain's."""
    experiment = experiments.find(slug)
    given, results = validated(NewRescore, request.data), load(experiment)
    where = history.scope_of(Selection.parse(results, given["where"]), results)
    revision = Revision(read_checks(given["checks"]), where, given["remove"], given["reset"])
    return Response(job_report(rescoring.start(experiment, revision)), status=202)


@extend_schema(responses={200: Runs, **REFUSALS})
@api_view(["GET"])
def list_runs(_request: Request, slug: str) -> Response:
    """Every complete scoring run, newest first."""
    return Response({"runs": history.runs(experiments.find(slug))})


@extend_schema(request=None, responses={202: JobReport, **REFUSALS})
@api_view(["POST"])
def go_back(_request: Request, slug: str, pk: int) -> Response:
    """Put an earlier run's checks and verdicts back on view."""
    job = rescoring.go_back(history.find_run(experiments.find(slug), pk))
    return Response(job_report(job), status=202)


@extend_schema(responses={204: None, **REFUSALS})
@api_view(["DELETE"])
def drop(_request: Request, slug: str, pk: int) -> Response:
    """Delete the verdicts of a run that is not on view. This cannot be undone."""
    rescoring.drop(history.find_run(experiments.find(slug), pk))
    return Response(status=204)


@extend_schema(request=None, responses={200: JobReport, **REFUSALS})
@api_view(["POST"])
def cancel(_request: Request, pk: int) -> Response:
    """Stop a job. A rescore that is stopped changes nothing."""
    job = get_object_or_404(Job, pk=pk, parent=None)
    queue.cancel(job)
    job.refresh_from_db()
    return Response(job_report(job))


@extend_schema(responses={200: JobReport, **REFUSALS})
@api_view(["GET"])
def job_status(_request: Request, pk: int) -> Response:
    """How a rescore or other job stands."""
    return Response(job_report(get_object_or_404(Job, pk=pk)))


urlpatterns = [
    path("experiments/<str:slug>/rescore/", rescore, name="api-rescore"),
    path("experiments/<str:slug>/runs/", list_runs, name="api-runs"),
    path("experiments/<str:slug>/runs/<int:pk>/restore/", go_back, name="api-go-back"),
    path("experiments/<str:slug>/runs/<int:pk>/", drop, name="api-drop-run"),
    path("jobs/<int:pk>/cancel/", cancel, name="api-job-cancel"),
    path("jobs/<int:pk>/", job_status, name="api-job"),
]
