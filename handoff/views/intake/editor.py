"""The mapping editor: three questions, a preview, pickers and JSON, all drawn from one mapping."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from handoff.errors import BadQuery
from handoff.jobs.uploads import map_again
from handoff.models import Experiment, Upload
from handoff.models.mappings import SavedMapping
from handoff.output.attachments import attachment
from handoff.queries import impact
from handoff.queries.preview import preview_of
from handoff.queries.specimens import specimen_of
from handoff.readers.mapping import InvalidMapping
from handoff.readers.mapping.edits import edited
from handoff.readers.mapping.fields import survey
from handoff.readers.mapping.language import Mapping, readings_of, without_doubts
from handoff.store import mappings, uploads
from handoff.views.common.forms import cleaned
from handoff.views.intake import pickers, previews, questions
from handoff.views.intake.editor_forms import Asking, Edit, Opening, Saving, Typed, Work

_PANELS = ("questions", "pickers", "preview")


@require_http_methods(["GET", "HEAD", "POST"])
def editor(request: HttpRequest, pk: int) -> HttpResponseBase:
    upload = get_object_or_404(Upload, pk=pk)
    start, mapping, saved = _starting_point(upload, cleaned(Opening, request.GET)["start"])
    work = Work(without_doubts(mapping), upload.experiment_name or "", upload.constants)
    offered_name = mappings.free_name(upload.name)
    form = initial = {
        "mapping": _as_text(work.mapping),
        "settled": "",
        "experiment": work.experiment,
        "set": "\n".join(f"{name}={value}" for name, value in work.constants.items()),
        "save_as": offered_name,
        "offered_name": offered_name,
    }
    refusal = None
    if request.method == "POST":
        form, saving = cleaned(Typed, request.POST), cleaned(Saving, request.POST)
        try:
            work = Work.of(request.POST)
            if saving["download"]:
                return attachment([_as_text(work.mapping)], f"{upload.name}-mapping", "json")
            _import(upload, work, saving)
            return redirect(upload)
        except (InvalidMapping, BadQuery) as error:
            refusal = str(error)
    alike = specimen_of(upload).saved_mappings()
    context = {
        **_panels(upload, work),
        "form": form,
        "initial": json.dumps(initial),
        "refusal": refusal,
        "start": start,
        "saved": saved,
        "alike": alike,
        "others": SavedMapping.objects.exclude(pk__in=[each.pk for each in alike])
        .defer("mapping")
        .order_by("name"),
        "stored": upload.holdings.exists(),
        "has_way_back": upload.mapping is not None and uploads.may_be_known(upload),
        "remapping": impact.of_mapping_again(upload),
        "slugs": Experiment.objects.order_by("slug").values_list("slug", flat=True),
    }
    return render(request, "intake/editor/page.html", context, status=400 if refusal else 200)


@require_POST
def redraw(request: HttpRequest, pk: int) -> HttpResponse:
    """Applies a picker's edit, if there is one, and gives every view of the result."""
    upload = get_object_or_404(Upload, pk=pk)
    try:
        work = Work.of(request.POST)
        if (edit := cleaned(Edit, request.POST))["how"]:
            files = specimen_of(upload).excerpt.files
            place, how, value = edit["place"], edit["how"], edit["value"]
            work.mapping = edited(work.mapping, files, place, how, value, work.reading)
        panels = _panels(upload, work)
    except (InvalidMapping, BadQuery) as error:
        return JsonResponse({"detail": str(error)}, status=400)
    drawn = {name: render_to_string(f"intake/editor/{name}.html", panels) for name in _PANELS}
    found = {"mapping": _as_text(work.mapping), "experiment": panels["default_experiment"]}
    return JsonResponse(found | drawn)


@require_POST
def rivals(request: HttpRequest, pk: int) -> HttpResponse:
    """The other answers to one question. They take a while, so the page asks once it is shown."""
    upload = get_object_or_404(Upload, pk=pk)
    try:
        question = cleaned(Asking, request.POST)["question"]
        found = specimen_of(upload).rivals(question, Work.of(request.POST).mapping)
    except (InvalidMapping, BadQuery) as error:
        return JsonResponse({"detail": str(error)}, status=400)
    offered = [
        {"answer": each, "mapping": _as_text(each.mapping), "key": questions.key_of(question, each)}
        for each in found
    ]
    return JsonResponse(
        {"rivals": render_to_string("intake/editor/rivals.html", {"rivals": offered})}
    )


@require_safe
def download_mapping(_request: HttpRequest, pk: int) -> HttpResponseBase:
    saved = get_object_or_404(SavedMapping, pk=pk)
    return attachment([_as_text(saved.mapping)], saved.name, "json")


@require_POST
def delete_mapping(_request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(SavedMapping, pk=pk).delete()
    return redirect("uploads")


def _starting_point(upload: Upload, asked: str) -> tuple[str, Mapping, SavedMapping | None]:
    """By default the upload's own mapping, else one saved for its shape, else the draft."""
    specimen = specimen_of(upload)
    alike = specimen.saved_mappings()
    if asked == "blank":
        return asked, {}, None
    if asked.isdecimal() and len(asked) < 10:
        saved = get_object_or_404(SavedMapping, pk=int(asked))
        return "saved", saved.mapping, saved
    if asked != "draft" and upload.mapping is not None:
        return "own", upload.mapping, next((s for s in alike if s.mapping == upload.mapping), None)
    if asked != "draft" and alike:
        return "saved", alike[0].mapping, alike[0]
    return "draft", specimen.draft, None


def _panels(upload: Upload, work: Work) -> dict[str, Any]:
    specimen, readings = specimen_of(upload), readings_of(work.mapping)
    index = work.reading if work.reading < len(readings) else 0
    files, reading = specimen.excerpt.files, readings[index]
    fields = survey(files, work.mapping, index)
    found = preview_of(upload, work.mapping, work.constants, work.experiment)
    return {
        "upload": upload,
        "description": work.mapping.get("description"),
        "default_experiment": work.mapping.get("experiment") or upload.name,
        "constants": work.constants,
        "reading": index,
        "readings": list(map(pickers.reading_name, readings)),
        "controls": pickers.controls(reading, fields, files),
        **questions.laid_out(specimen.review(work.mapping), work.settled),
        **previews.laid_out(found, fields, reading),
    }


def _import(upload: Upload, work: Work, saving: dict[str, Any]) -> None:
    specimen = specimen_of(upload)
    if not saving["confirmed"] and upload.holdings.exists():
        raise BadQuery("Tick the box to confirm that this upload's stored chains are replaced.")
    if doubts := questions.unsettled(specimen.review(work.mapping), work.settled):
        raise BadQuery(f"Answer or dismiss each doubt before importing. {doubts[0].text}")
    name = saving["save_as"] and mappings.checked_name(saving["save_as"])
    map_again(upload, work.mapping, work.experiment, work.constants)
    if name:
        # The name that was offered may have been taken since, and only a typed one replaces.
        save = mappings.save_beside if name == saving["offered_name"] else mappings.save
        save(name, work.mapping, specimen.shape)


def _as_text(mapping: Mapping) -> str:
    return json.dumps(mapping, ensure_ascii=False, indent=2) + "\n"


urlpatterns = [
    path("uploads/<int:pk>/mapping/", editor, name="editor"),
    path("uploads/<int:pk>/mapping/redraw/", redraw, name="editor-redraw"),
    path("uploads/<int:pk>/mapping/rivals/", rivals, name="editor-rivals"),
    path("mappings/<int:pk>/download/", download_mapping, name="mapping-download"),
    path("mappings/<int:pk>/delete/", delete_mapping, name="mapping-delete"),
]
