"""The functions of `handoff.output.display` as template filters, available in every template."""

from typing import Any

from django import template

from handoff.output import display

register = template.Library()
for _name in ("count", "percent", "number", "points", "duration"):
    register.filter(_name, getattr(display, _name))
register.filter("percent_range", display.percent_range)
register.filter("number_range", display.number_range)


@register.filter
def pairs(mapping: dict[str, Any]) -> list[tuple[str, Any]]:
    """For users' names: `mapping.items` in a template would find a key called "items" first."""
    return list(mapping.items())
