"""The mapping editor: pickers, JSON and a preview, all drawn from one mapping."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from handoff.constants import parse_constants
from handoff.errors import BadQuery
from handoff.models import Experiment, Upload
from handoff.models.mappings import SavedMapping
from handoff.queries import impact
from handoff.queries.preview import preview, specimen_of
from handoff.readers.mapping import InvalidMapping, load_mapping
from handoff.readers.mapping.edits import Mapping, edited
from handoff.readers.mapping.fields import survey
from handoff.store import mappings, uploads
from handoff.views import pickers, previews
from handoff.views.attachments import attachment
from scoring.values import storable


@require_http_methods(["GET", "HEAD", "POST"])
def editor(request: HttpRequest, pk: int) -> HttpResponseBase:
    upload = get_object_or_404(Upload, pk=pk)
    start, mapping, saved = _starting_point(upload, request.GET.get("start", ""))
    constants = upload.constants
    form = {
        "mapping": _as_text(mapping),
        "experiment": upload.experiment_name or "",
        "set": "\n".join(f"{name}={value}" for name, value in constants.items()),
        "save_as": saved.name if saved else mappings.free_name(upload.name),
    }
    refusal = None
    if request.method == "POST":
        form = {name: storable(request.POST.get(name, "")) for name in form}
        try:
            mapping = load_mapping(form["mapping"])
            if "download" in request.POST:
                return attachment([_as_text(mapping)], f"{upload.name}-mapping", "json")
            constants = parse_constants(form["set"].splitlines())
            _import(upload, mapping, constants, form, "confirmed" in request.POST)
            return redirect(upload)
        except (InvalidMapping, BadQuery) as error:
            refusal = str(error)
    alike = specimen_of(upload).saved_mappings()
    context = {
        **_panels(upload, mapping, constants),
        "form": form,
        "refusal": refusal,
        "start": start,
        "saved": saved,
        "alike": alike,
        "others": SavedMapping.objects.exclude(pk__in=[each.pk for each in alike])
        .defer("mapping")
        .order_by("name"),
        "default_experiment": mapping.get("experiment") or upload.name,
        "stored": upload.holdings.exists(),
        "remapping": impact.of_mapping_again(upload),
        "slugs": Experiment.objects.order_by("slug").values_list("slug", flat=True),
    }
    return render(request, "editor/page.html", context, status=400 if refusal else 200)


@require_POST
def redraw(request: HttpRequest, pk: int) -> HttpResponse:
    """Applies a picker's edit, if there is one, and gives all three views of the result."""
    upload, given = get_object_or_404(Upload, pk=pk), request.POST
    try:
        mapping = load_mapping(given.get("mapping", ""))
        if "how" in given:
            files = specimen_of(upload).excerpt.files
            value = storable(given.get("value", ""))
            mapping = edited(mapping, files, _place(given.get("place", "")), given["how"], value)
        panels = _panels(upload, mapping, parse_constants(given.get("set", "").splitlines()))
    except (InvalidMapping, BadQuery) as error:
        return JsonResponse({"detail": str(error)}, status=400)
    drawn = {
        name: render_to_string(f"editor/{name}.html", panels) for name in ("pickers", "preview")
    }
    return JsonResponse({"mapping": _as_text(mapping), **drawn})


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


def _panels(upload: Upload, mapping: Mapping, constants: dict[str, str]) -> dict[str, Any]:
    part = specimen_of(upload).excerpt
    fields, found = survey(part.files, mapping), preview(part, mapping, constants)
    return {
        "upload": upload,
        "description": mapping.get("description"),
        "controls": pickers.controls(mapping, fields, part.files),
        **previews.laid_out(found, fields, mapping),
    }


def _import(
    upload: Upload, mapping: Mapping, constants: dict[str, str], form: dict[str, str], agreed: bool
) -> None:
    if not agreed and upload.holdings.exists():
        raise BadQuery("Tick the box to confirm that this upload's stored chains are replaced.")
    name = form["save_as"].strip() and mappings.checked_name(form["save_as"])
    uploads.map_again(upload, mapping, form["experiment"].strip(), constants)
    if name:
        mappings.save(name, mapping, specimen_of(upload).shape)


def _place(text: str) -> list[Any]:
    try:
        return list(json.loads(text or "[]"))
    except (ValueError, TypeError, RecursionError):
        raise BadQuery("`place` is a JSON array of keys.") from None


def _as_text(mapping: Mapping) -> str:
    return json.dumps(mapping, ensure_ascii=False, indent=2) + "\n"


urlpatterns = [
    path("uploads/<int:pk>/mapping/", editor, name="editor"),
    path("uploads/<int:pk>/mapping/redraw/", redraw, name="editor-redraw"),
    path("mappings/<int:pk>/download/", download_mapping, name="mapping-download"),
    path("mappings/<int:pk>/delete/", delete_mapping, name="mapping-delete"),
]
