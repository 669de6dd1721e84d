"""Routes that draft, try, apply and save mappings."""

import json
from dataclasses import asdict
from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from handoff.api.serializers import REFUSALS, Plain, optional_text, texts, validated
from handoff.api.uploads import UploadReport, chosen_mapping
from handoff.errors import BadQuery
from handoff.jobs import uploads
from handoff.models import Upload
from handoff.models.mappings import SavedMapping
from handoff.queries.jobs import upload_report
from handoff.queries.preview import preview_of
from handoff.queries.specimens import Specimen, specimen_of
from handoff.readers.constants import parse_constants
from handoff.readers.mapping.draft import QUESTIONS
from handoff.readers.mapping.fields import survey
from handoff.readers.mapping.language import readings_of
from handoff.store import mappings
from scoring.format import dump


class Saved(Plain):
    id = s.IntegerField()
    name = s.CharField()
    mapping = s.JSONField()
    saved = s.DateTimeField()


class NewSaved(Plain):
    name = s.CharField(help_text="It takes the place of a saved mapping of this name.")
    mapping = s.JSONField()
    upload = s.IntegerField(required=False, help_text="Offer it for files of this upload's shape.")


class MappingDoubt(Plain):
    question = s.CharField(help_text="run, varied or pass: its other answers may settle the doubt.")
    text = s.CharField()


class MappingAnswer(Plain):
    question = s.CharField(help_text="run, varied or pass.")
    says = s.CharField()
    counts = s.CharField(help_text="By the files alone, without an experiment's checks.")
    example = s.CharField(allow_blank=True)


class MappingChoice(MappingAnswer):
    mapping = s.JSONField()


class StoredTotal(Plain):
    file = s.CharField()
    place = s.CharField()
    stored = s.FloatField()
    found = s.FloatField()
    runs = s.IntegerField()
    matches = s.BooleanField()


class Reviewed(Plain):
    doubts = MappingDoubt(many=True)
    answers = MappingAnswer(many=True, help_text="One for each of the three questions.")
    choices = MappingChoice(many=True, help_text="The other answers, likeliest first.")
    totals = StoredTotal(many=True, help_text="The files' own figures, beside the mapping's.")


class UploadMappings(Reviewed):
    """The doubts, answers, choices and totals are the draft's."""

    mapping = s.JSONField(allow_null=True, help_text="The one that read the upload.")
    draft = s.JSONField()
    saved = Saved(many=True, help_text="Those saved for files of the same shape, newest first.")


class Trial(Plain):
    mapping = s.JSONField(required=False, allow_null=True)
    saved_mapping = optional_text("Instead of `mapping`, the name of a saved one.")
    set = texts("NAME=VALUE: a model, condition or other factor for every chain.")


class Remapping(Trial):
    experiment = optional_text("Default: the one that the upload was given. Empty for none.")


class Previewing(Remapping):
    choices = s.BooleanField(default=True, help_text="False leaves them out, which is quicker.")


class MappingPreview(Reviewed):
    complete = s.BooleanField(help_text="False where only a sample of the upload was read.")
    coverage = s.CharField()
    rows = s.ListField(child=s.DictField())
    chains = s.ListField(child=s.DictField(), help_text="The first chains, as `handoff/1`.")
    unused = s.ListField(child=s.CharField())
    hints = s.ListField(child=s.CharField())
    problems = s.ListField(child=s.CharField(), help_text="The first 100.")


@extend_schema(methods=["GET"], responses={200: UploadMappings, **REFUSALS})
@extend_schema(
    methods=["PUT"],
    description="Replace the upload's chains by reading its kept files again. Without a mapping, "
    "the built-in readers do. If no chain can be read, nothing changes.",
    request=Remapping,
    responses={202: UploadReport, **REFUSALS},
)
@api_view(["GET", "PUT"])
@parser_classes([JSONParser])
def upload_mapping(request: Request, pk: int) -> Response:
    """The upload's mapping, a draft for its files, and the saved mappings that may fit them."""
    upload = get_object_or_404(Upload, pk=pk)
    if request.method == "PUT":
        given = validated(Remapping, request.data)
        experiment = given.get("experiment", upload.experiment_name)
        uploads.map_again(upload, _mapping(given), experiment, parse_constants(given["set"]))
        return Response(upload_report(upload), status=202)
    specimen = specimen_of(upload)
    saved = Saved(specimen.saved_mappings(), many=True).data
    found = {"mapping": upload.mapping, "draft": specimen.draft, "saved": saved}
    return Response(found | _reviewed(specimen, specimen.draft, with_choices=True))


@extend_schema(request=Previewing, responses={200: MappingPreview, **REFUSALS})
@api_view(["POST"])
@parser_classes([JSONParser])
def upload_preview(request: Request, pk: int) -> Response:
    """What a mapping, by default the draft, would make of the upload. Nothing is stored."""
    upload = get_object_or_404(Upload, pk=pk)
    specimen, given = specimen_of(upload), validated(Previewing, request.data)
    mapping = specimen.draft if (chosen := _mapping(given)) is None else chosen
    experiment = given.get("experiment", upload.experiment_name)
    found = preview_of(upload, mapping, parse_constants(given["set"]), experiment)
    answer = {
        "complete": found.is_complete,
        "coverage": found.coverage,
        "rows": found.rows,
        "chains": [dump(each.chain) for each in found.first_chains],
        "unused": _unused(specimen, mapping),
        "hints": list(found.hints()),
        "problems": [str(problem) for problem in found.problems[:100]],
    }
    return Response(answer | _reviewed(specimen, mapping, given["choices"]))


@extend_schema(methods=["GET"], responses={200: Saved(many=True)})
@extend_schema(
    methods=["POST"],
    description="Save a mapping.",
    request=NewSaved,
    responses={201: Saved, **REFUSALS},
)
@api_view(["GET", "POST"])
@parser_classes([JSONParser])
def saved_mappings(request: Request) -> Response:
    """The saved mappings, by name."""
    if request.method != "POST":
        return Response(Saved(SavedMapping.objects.order_by("name"), many=True).data)
    given = validated(NewSaved, request.data)
    shape = None
    if "upload" in given:
        if (upload := Upload.objects.filter(pk=given["upload"]).first()) is None:
            raise BadQuery(f"There is no upload {given['upload']}.")
        shape = specimen_of(upload).shape
    saved = mappings.save(given["name"], _mapping(given) or {}, shape)
    return Response(Saved(saved).data, status=201)


@extend_schema(methods=["GET"], responses={200: Saved, **REFUSALS})
@extend_schema(methods=["DELETE"], responses={204: None, **REFUSALS})
@api_view(["GET", "DELETE"])
def saved_mapping(request: Request, pk: int) -> Response:
    """A saved mapping. Uploads that it read keep their own copy."""
    saved = get_object_or_404(SavedMapping, pk=pk)
    if request.method == "DELETE":
        saved.delete()
        return Response(status=204)
    return Response(Saved(saved).data)


def _reviewed(specimen: Specimen, mapping: dict[str, Any], with_choices: bool) -> dict[str, Any]:
    review = specimen.review(mapping)
    choices = [
        {"question": question, **asdict(rival)}
        for question in QUESTIONS
        if with_choices
        for rival in specimen.rivals(question, mapping)
    ]
    answers = [{"question": name, **asdict(answer)} for name, answer in review.answers.items()]
    found = {
        "doubts": review.doubts,
        "answers": answers,
        "choices": choices,
        "totals": review.totals,
    }
    return dict(Reviewed(found).data)


def _unused(specimen: Specimen, mapping: dict[str, Any]) -> list[str]:
    count = len(readings_of(mapping))
    return [
        f"readings[{index}]: {name}" if count > 1 else name
        for index in range(count)
        for name in survey(specimen.excerpt.files, mapping, index).unused
    ]


def _mapping(given: dict[str, Any]) -> dict[str, Any] | None:
    text = None if given.get("mapping") is None else json.dumps(given["mapping"])
    return chosen_mapping(text, given.get("saved_mapping"))


urlpatterns = [
    path("uploads/<int:pk>/mapping/", upload_mapping, name="api-upload-mapping"),
    path("uploads/<int:pk>/preview/", upload_preview, name="api-upload-preview"),
    path("mappings/", saved_mappings, name="api-mappings"),
    path("mappings/<int:pk>/", saved_mapping, name="api-mapping"),
]
