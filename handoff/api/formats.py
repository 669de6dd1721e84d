"""`?format=csv`, `md`, `latex` or `booktabs` on the routes that give a table."""

from collections.abc import Callable, Iterable
from typing import Any

from django.http import HttpResponse
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from handoff.output.table import Table
from handoff.output.writers import FILE_TYPES, TABLE_FORMATS, known_format, written


def reply(request: Request, data: dict[str, Any], lay_out: Callable[[Any], Table]) -> HttpResponse:
    """The command's JSON or, in another format, the table that `lay_out` makes of it."""
    form = known_format(request.query_params.get("format") or "json", TABLE_FORMATS)
    if form == "json":
        return Response(data)
    media_type = f"{FILE_TYPES[form].media_type}; charset=utf-8"
    return HttpResponse(written(lay_out(data), form), media_type)


class Negotiation(DefaultContentNegotiation):
    """Refusals are JSON, whatever was asked for."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        return JSONRenderer(), JSONRenderer.media_type
