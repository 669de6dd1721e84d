"""`?format=csv`, `md` or `latex` on the routes that give a table, laid out as by the commands."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.utils.module_loading import import_string
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request

from handoff.output import sheets

# By the routes' names. They are imported late, since the routes import this module through DRF.
LAYOUTS = {
    "api-experiments": "handoff.output.layouts.experiment_sheet",
    "api-table": "handoff.output.layouts.table_sheet",
    "api-compare": "handoff.output.layouts.comparison_sheet",
    "api-survival": "handoff.output.survival_layout.survival_sheet",
}


class SheetRenderer(BaseRenderer):
    def __init__(self, layout: str, form: str) -> None:
        self.lay_out = import_string(layout)
        self.format = form
        self.media_type = sheets.FILE_TYPES[form].media_type

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> Any:
        response = (renderer_context or {})["response"]
        if response.status_code != 200:
            response["Content-Type"] = JSONRenderer.media_type
            return JSONRenderer().render(data)
        return sheets.WRITERS[self.format](self.lay_out(data))


class Negotiation(DefaultContentNegotiation):
    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        route = request.resolver_match.url_name if request.resolver_match else None
        form = request.query_params.get("format") or "json"
        if route not in LAYOUTS or form == "json":
            return JSONRenderer(), JSONRenderer.media_type
        renderer = SheetRenderer(LAYOUTS[route], sheets.known_format(form, sheets.TABLE_FORMATS))
        return renderer, renderer.media_type
