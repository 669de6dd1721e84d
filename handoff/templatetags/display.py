"""The functions of `handoff.output.display` as template filters, available in every template."""

from typing import Any

from django import template
from django.utils.html import format_html

from handoff.output import display
from handoff.output.table import AnyCell

register = template.Library()
for _name in ("count", "percent", "number", "points", "duration"):
    register.filter(_name, getattr(display, _name))
register.filter("percent_range", display.percent_range)
register.filter("number_range", display.number_range)


@register.filter
def pairs(mapping: dict[str, Any]) -> list[tuple[str, Any]]:
    """For users' names: `mapping.items` in a template would find a key called "items" first."""
    return list(mapping.items())


@register.simple_tag
def content(cell: AnyCell, offline: object = False) -> str:
    """A cell's words, as a link to what it counts. The report has no server to link to."""
    words = format_html("{} <small>{}</small>" if cell.note else "{}", cell.text, cell.note)
    if cell.href and not offline:
        return format_html('<a href="{}">{}</a>', cell.href, words)
    return words
