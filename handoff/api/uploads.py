"""Routes that take result files, and say how their import stands."""

from pathlib import Path, PurePosixPath
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from handoff.api.serializers import REFUSALS, Plain, optional_text, tally, texts, validated
from handoff.constants import parse_constants
from handoff.errors import BadQuery
from handoff.jobs.importing import start_import
from handoff.models import Upload
from handoff.queries.jobs import upload_report
from handoff.readers.mapping import InvalidMapping, load_mapping
from handoff.readers.sources import Source, from_bytes
from scoring.values import storable


class NewUpload(Plain):
    file = s.ListField(child=s.FileField(allow_empty_file=True), min_length=1)
    path = texts("For each file, its path within the folder that was uploaded.")
    experiment = optional_text("Default: as the files say, or else their name.")
    mapping = optional_text("A mapping's JSON, as a field or as a file.")
    set = texts("NAME=VALUE: a model, condition or other factor for every chain.")
    replace = s.BooleanField(default=False)


class Problem(Plain):
    file = s.CharField()
    where = s.CharField()
    message = s.CharField()
    kind = s.ChoiceField(["refused", "unknown", "ignored", "note"])
    text = s.CharField()


class UploadReport(Plain):
    id = s.IntegerField()
    status = s.CharField(help_text="queued, running, done or failed")
    page = s.CharField()
    added = s.IntegerField()
    skipped = s.IntegerField(help_text="Chains that were already stored.")
    scored = s.IntegerField()
    disagreements = tally()
    experiments = s.ListField(child=s.CharField())
    problems = Problem(many=True)
    notes = Problem(many=True)


@extend_schema(request=NewUpload, responses={202: UploadReport, **REFUSALS})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def create_upload(request: Request) -> Response:
    """Keep one or more result files, and queue their import."""
    form = request.POST.copy()
    form.setlist("file", request.FILES.getlist("file"))
    given = validated(NewUpload, form)
    files, paths = given["file"], given["path"] or [file.name for file in given["file"]]
    if len(paths) != len(files):
        raise BadQuery("Give one `path` for each `file`, or none.")
    upload = start_import(
        [_source(file, name) for file, name in zip(files, paths, strict=True)],
        given.get("experiment"),
        _mapping(
            request.FILES["mapping"].read() if "mapping" in request.FILES else given.get("mapping")
        ),
        parse_constants(given["set"]),
        given["replace"],
    )
    return Response(upload_report(upload), status=202)


@extend_schema(responses={200: UploadReport, **REFUSALS})
@api_view(["GET"])
def upload_status(_request: Request, pk: int) -> Response:
    """How an upload stands, and what it added."""
    return Response(upload_report(get_object_or_404(Upload, pk=pk)))


def _source(file: UploadedFile, given_path: str) -> Source:
    parts = [part for part in PurePosixPath(storable(given_path)).parts if part.strip("./")]
    name = "/".join(parts) or "upload"
    if hasattr(file, "temporary_file_path"):
        return Source(name, file.size or 0, lambda: Path(file.temporary_file_path()).open("rb"))
    return from_bytes(name, file.read())


def _mapping(content: bytes | str | None) -> dict[str, Any] | None:
    try:
        return load_mapping(content) if content else None
    except InvalidMapping as error:
        raise BadQuery(f"mapping: {error}") from None


urlpatterns = [
    path("uploads/", create_upload, name="api-uploads"),
    path("uploads/<int:pk>/", upload_status, name="api-upload"),
]
