"""An upload's own bytes, for the page and the API alike. Keys in them are not masked."""

from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from handoff.access.gate import can_edit, forbidden
from handoff.models import Upload
from handoff.queries import uploads


@require_safe
def original(request: HttpRequest, pk: int) -> HttpResponseBase:
    if not can_edit(request):
        return forbidden(request, "Only editors can download originals: keys in them are unmasked.")
    name, content = uploads.original(get_object_or_404(Upload, pk=pk))
    kind = "application/octet-stream"
    return FileResponse(
        content, as_attachment=True, filename=" ".join(name.split()), content_type=kind
    )
