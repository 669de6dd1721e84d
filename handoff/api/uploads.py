"""Routes that take result files, and say how their import stands."""

import time
from pathlib import PurePosixPath
from typing import Any

from django.core.paginator import Paginator
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from handoff.access.bodies import SpooledFile
from handoff.access.originals import original
from handoff.api.serializers import REFUSALS, Plain, Refusal, optional_text, tally, texts, validated
from handoff.errors import BadQuery
from handoff.jobs import queue
from handoff.jobs.importing import start_import
from handoff.jobs.uploads import remove
from handoff.models import Job, Upload
from handoff.queries import uploads
from handoff.queries.jobs import upload_report
from handoff.readers.constants import parse_constants
from handoff.readers.mapping import InvalidMapping, load_mapping
from handoff.readers.sources import Source
from handoff.store import mappings
from scoring.values import storable

PAGE_SIZE = 100
CATCH_UP_SECONDS = 5


class NewUpload(Plain):
    file = s.ListField(child=s.FileField(allow_empty_file=True), min_length=1)
    path = texts("For each file, its path within the folder that was uploaded.")
    experiment = optional_text("Default: as the files say, or else their name.")
    mapping = optional_text("A mapping's JSON, as a field or as a file.")
    saved_mapping = optional_text("Instead of `mapping`, the name of a saved one.")
    set = texts("NAME=VALUE: a model, condition or other factor for every chain.")
    replace = s.BooleanField(default=False)
    ask = s.BooleanField(default=False, help_text="Replace nothing until its page is answered.")


class Problem(Plain):
    file = s.CharField()
    where = s.CharField()
    message = s.CharField()
    kind = s.ChoiceField(["refused", "unknown", "ignored", "note"])
    text = s.CharField()


class Yield(Plain):
    format = s.CharField(allow_null=True, help_text="Null where no chain was read.")
    experiment = s.CharField(allow_null=True)
    chains = s.IntegerField()
    problems = s.IntegerField()


class FormatReport(Yield):
    files = s.IntegerField()


class FileReport(Yield):
    file = s.CharField()


class FilePage(Plain):
    page = s.IntegerField(
        min_value=1, max_value=10**6, default=1, help_text=f"{uploads.FILES_A_PAGE} files a page."
    )


class UploadReport(Plain):
    id = s.IntegerField()
    status = s.CharField(help_text="queued, running, done or failed")
    page = s.CharField()
    added = s.IntegerField()
    skipped = s.IntegerField(help_text="Chains that were already stored.")
    replaced = s.IntegerField(help_text="Its chains that a later upload has replaced.")
    waiting = s.IntegerField(help_text="Chains of a Replace that is not yet in effect.")
    scored = s.IntegerField()
    disagreements = tally()
    experiments = s.ListField(child=s.CharField())
    problems = Problem(many=True)
    notes = Problem(many=True)
    formats = FormatReport(many=True, help_text="All its files, by format and experiment.")
    files = FileReport(many=True, help_text="A page of them, those with problems first.")


class UploadSummary(Plain):
    id = s.IntegerField()
    name = s.CharField()
    page = s.CharField()
    created = s.DateTimeField()
    state = s.CharField(
        help_text="in progress, done, partly read, needs a mapping, needs an answer or failed"
    )
    cancelled = s.BooleanField(help_text="It failed because someone cancelled it")
    files = s.IntegerField()
    bytes = s.IntegerField()
    added = s.IntegerField()
    skipped = s.IntegerField()
    replaced = s.IntegerField()
    experiments = s.ListField(child=s.CharField())


class UploadPage(Plain):
    page = s.IntegerField(min_value=1, default=1, help_text=f"{PAGE_SIZE} uploads a page.")


class UploadList(Plain):
    count = s.IntegerField()
    results = UploadSummary(many=True)


class Removed(Plain):
    removed = s.IntegerField(help_text="Chains that went with the upload.")


@extend_schema(
    methods=["GET"],
    operation_id="uploads_list",
    description="The uploads, newest first.",
    parameters=[UploadPage],
    responses={200: UploadList, **REFUSALS},
)
@extend_schema(methods=["POST"], request=NewUpload, responses={202: UploadReport, **REFUSALS})
@api_view(["GET", "POST"])
@parser_classes([MultiPartParser])
def all_uploads(request: Request) -> Response:
    """Keep one or more result files, and queue their import."""
    if request.method == "POST":
        return _create(request)
    pages = Paginator(uploads.newest_first(), PAGE_SIZE)
    number = validated(UploadPage, request.query_params)["page"]
    listed = pages.page(number) if number <= pages.num_pages else []
    return Response({"count": pages.count, "results": uploads.summaries(listed)})


def _create(request: Request) -> Response:
    form = request.POST.copy()
    form.setlist("file", request.FILES.getlist("file"))
    given = validated(NewUpload, form)
    files, paths = given["file"], given["path"] or [file.name for file in given["file"]]
    if len(paths) != len(files):
        raise BadQuery("Give one `path` for each `file`, or none.")
    content = (
        request.FILES["mapping"].read() if "mapping" in request.FILES else given.get("mapping")
    )
    upload = start_import(
        [_source(file, name) for file, name in zip(files, paths, strict=True)],
        given.get("experiment"),
        chosen_mapping(content, given.get("saved_mapping")),
        parse_constants(given["set"]),
        given["replace"],
        given["ask"],
    )
    return Response(upload_report(upload), status=202)


@extend_schema(methods=["GET"], parameters=[FilePage], responses={200: UploadReport, **REFUSALS})
@extend_schema(
    methods=["DELETE"],
    description="Remove the upload, its files, and the chains that no other upload holds. "
    "What it replaced comes back, and notes are kept.",
    responses={200: Removed, **REFUSALS},
)
@api_view(["GET", "DELETE"])
def one_upload(request: Request, pk: int) -> Response:
    """How an upload stands, and what it added."""
    upload = get_object_or_404(Upload, pk=pk)
    if request.method == "DELETE":
        removed = remove(upload)
        _let_scoring_catch_up()
        return Response({"removed": removed})
    return Response(upload_report(upload, validated(FilePage, request.query_params)["page"]))


@extend_schema(responses={(200, "application/octet-stream"): bytes, 403: Refusal, **REFUSALS})
@api_view(["GET"])
def upload_original(request: Request, pk: int) -> HttpResponseBase:
    """The file as it was uploaded, or a zip of several. For editors only."""
    return original(request._request, pk)


def _let_scoring_catch_up() -> None:
    """So that a script's next request usually finds the chains that came back in the tables."""
    deadline = time.monotonic() + CATCH_UP_SECONDS
    busy = Job.objects.filter(kind=Job.Kind.CATCH_UP, state__in=Job.OPEN)
    while busy.exists() and queue.live_workers().exists() and time.monotonic() < deadline:
        time.sleep(0.05)


def _source(file: SpooledFile, given_path: str) -> Source:
    parts = [part for part in PurePosixPath(storable(given_path)).parts if part.strip("./")]
    name = "/".join(parts) or "upload"
    return Source(name, file.size or 0, file.from_the_start)


def chosen_mapping(content: bytes | str | None, saved: str | None) -> dict[str, Any] | None:
    if content and saved:
        raise BadQuery("Give a mapping or the name of a saved one, not both.")
    if saved:
        return dict(mappings.named(saved).mapping)
    try:
        return load_mapping(content) if content else None
    except InvalidMapping as error:
        raise BadQuery(f"mapping: {error}") from None


urlpatterns = [
    path("uploads/", all_uploads, name="api-uploads"),
    path("uploads/<int:pk>/", one_upload, name="api-upload"),
    path("uploads/<int:pk>/original/", upload_original, name="api-upload-original"),
]
