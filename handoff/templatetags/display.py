"""The functions of `handoff.output.display` as template filters, available in every template."""

import re
from collections.abc import Sequence
from typing import Any

from django import template
from django.utils.html import format_html, format_html_join

from handoff.output import display
from handoff.output.charts.page import drawing
from handoff.output.table import AnyCell, Column
from handoff.queries.caveats import BROKEN
from handoff.views.common.downloads import exports
from scoring.values import many

register = template.Library()
for _name in ("count", "number", "duration", "size", "stage"):
    register.filter(_name, getattr(display, _name))
register.filter("many", many)
register.filter("drawing", drawing)
register.filter("exports", exports)


@register.filter
def breakable(name: str) -> str:
    """A field's name may wrap between its words."""
    return format_html_join("", "{}<wbr>", ([part] for part in re.split(r"(?<=[_.])(?=\D)", name)))


@register.filter
def pairs(mapping: dict[str, Any]) -> list[tuple[str, Any]]:
    """For users' names: `mapping.items` in a template would find a key called "items" first."""
    return list(mapping.items())


@register.simple_tag(takes_context=True)
def caveats(context: template.Context, notes: list[str]) -> str:
    """Without those that the page has `said` further up."""
    unsaid = (note for note in notes if note not in (context.get("said") or ()))
    return format_html_join(
        "", '<p class="caveat">{}{}</p>', ((n, way_out(context, n)) for n in unsaid)
    )


@register.simple_tag(takes_context=True)
def link(context: template.Context, href: str, words: str) -> str:
    """Only the words in the report, which has no server to link to."""
    is_linked = href and not context.get("offline")
    return format_html('<a href="{}">{}</a>', href, words) if is_linked else words


@register.simple_tag
def term(name: str, value: object) -> str:
    """An entry of a `<dl>`."""
    return format_html("<div><dt>{}</dt><dd>{}</dd></div>", name, value)


@register.simple_tag(takes_context=True)
def way_out(context: template.Context, note: str) -> str:
    """A link after the note on broken runs. A pinned exhibit has a filter of its own."""
    scope = None if context.get("offline") or context.get("exhibit") else context.get("scope")
    query = scope.without_broken() if scope and note.startswith(BROKEN) else ""
    return format_html(' <a href="{}">Leave them out</a>', query) if query else ""


@register.simple_tag
def cells(row: Sequence[AnyCell], columns: list[Column], offline: object) -> str:
    """In Python, since a template would take most of a large table's time over them."""
    return format_html_join(
        "\n", "{}", ([_cell(*each, offline)] for each in zip(row, columns, strict=True))
    )


def _cell(cell: AnyCell, column: Column, offline: object) -> str:
    words = content(cell, offline)
    if cell.kind == "label":
        return format_html('<th scope="row">{}</th>', words)
    kind = " ".join(filter(None, ["n", cell.kind, "main" * column.is_key]))
    if cell.heat is None:
        return format_html('<td class="{}">{}</td>', kind, words)
    return format_html('<td class="{}" style="--heat: {}">{}</td>', kind, f"{cell.heat:.3f}", words)


@register.simple_tag
def content(cell: AnyCell, offline: object = False) -> str:
    """A cell's words, as a link to what it counts. The report has no server to link to."""
    words = format_html("{} <small>{}</small>" if cell.note else "{}", cell.text, cell.note)
    if cell.href and not offline:
        return format_html('<a href="{}">{}</a>', cell.href, words)
    return words


@register.filter
def called(factor: str, scope: Any) -> str:
    """A factor's name in words."""
    return str(scope.results.called(factor)) if scope else factor
