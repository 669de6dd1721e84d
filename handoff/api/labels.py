"""The routes of `handoff label` and `handoff agreement`."""

from functools import partial

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from handoff.access.gate import author_of
from handoff.api.formats import reply
from handoff.api.results import subset
from handoff.api.serializers import (
    REFUSALS,
    CorrectedGap,
    CorrectedRate,
    FilterQuery,
    Plain,
    figure,
    name,
    optional_text,
    validated,
)
from handoff.jobs.labels import import_labels, source_of
from handoff.output.tables.agreement import command_table
from handoff.queries.agreement import agreement as measure_agreement
from handoff.queries.labels import Subject


class AgreementQuery(FilterQuery):
    """`check` names what was labelled, and `*` pools all checks. Without it, whole chains."""

    by = optional_text("Factors, with commas between. Default: condition.")
    grader = s.ChoiceField(
        ["verdicts", "claims"], default="verdicts", help_text="Those on view, or the file's."
    )


class FourCounts(Plain):
    compared = s.IntegerField()
    kappa = figure()
    kappa_low = figure()
    kappa_high = figure()
    both_pass = s.IntegerField()
    only_people_pass = s.IntegerField()
    only_people_fail = s.IntegerField()
    both_fail = s.IntegerField()


class CorrectedRow(FourCounts, CorrectedRate):
    """Also has each factor of `by` under its own name."""

    levels = s.DictField()
    scored = s.IntegerField()
    unscored = s.IntegerField()
    corrected = s.FloatField(allow_null=True, help_text="Here `rate` is the grader's own.")


class CorrectedDifference(CorrectedGap):
    a = s.CharField()
    b = s.CharField()
    corrected = s.FloatField(allow_null=True, help_text="Here `difference` is the grader's own.")


class TwoPeople(Plain):
    a = s.CharField()
    b = s.CharField()
    compared = s.IntegerField()
    agreed = s.IntegerField()
    kappa = figure()
    kappa_low = figure()
    kappa_high = figure()


class Lean(Plain):
    """A group in which the grader clearly passes more, or fewer, than people do."""

    levels = s.DictField()
    passes_more = s.BooleanField()
    p_holm = s.FloatField()


class GraderAgreement(FourCounts):
    check = name()
    claimed = s.BooleanField()
    basis = name()
    by = s.ListField(child=s.CharField())
    errors_p = figure()
    leans = Lean(many=True)
    rows = CorrectedRow(many=True)
    differences = CorrectedDifference(many=True)
    people = TwoPeople(many=True)
    warnings = s.ListField(child=s.CharField())


class LabelFile(Plain):
    file = s.FileField(allow_empty_file=True)
    random = s.BooleanField(default=False, help_text="Its chains were drawn at random.")
    remove = s.BooleanField(default=False, help_text="Take these labels away instead.")


class LabelReport(Plain):
    added = s.IntegerField()
    changed = s.IntegerField()
    second_thoughts = s.IntegerField(help_text="Picked labels that differ from the sample's.")
    unchanged = s.IntegerField()
    removed = s.IntegerField()
    blank = s.IntegerField()
    refused = s.IntegerField()
    random = s.IntegerField()
    problems = s.ListField(child=s.CharField())


@extend_schema(parameters=[AgreementQuery], responses={200: GraderAgreement, **REFUSALS})
@api_view(["GET"])
def agreement(request: Request, slug: str) -> HttpResponse:
    """A grader against people's labels, and its rates corrected by those drawn at random."""
    chains, given = subset(request, slug, AgreementQuery)
    subject = Subject(chains.selection.options.get("check"), given["grader"] == "claims")
    chains.selection = chains.selection.without("check")
    found = measure_agreement(chains, subject, given.get("by"))
    return reply(request, found.as_json(), partial(command_table, chains, found))


@extend_schema(
    parameters=[FilterQuery], request=LabelFile, responses={200: LabelReport, **REFUSALS}
)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def labels(request: Request, slug: str) -> Response:
    """Stores the good rows of a CSV file of labels, and names the others."""
    (chains, _), sent = subset(request, slug, FilterQuery), validated(LabelFile, request.data)
    given = (chains.experiment, chains.results, chains.rows, source_of(sent["file"]))
    options = {"is_random": sent["random"], "remove": sent["remove"]}
    return Response(import_labels(*given, **options, account=author_of(request)))


urlpatterns = [
    path("experiments/<str:slug>/agreement/", agreement, name="api-agreement"),
    path("experiments/<str:slug>/labels/", labels, name="api-labels"),
]
