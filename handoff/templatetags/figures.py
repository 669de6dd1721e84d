"""The functions of `handoff.figures` as template filters, available in every template."""

from typing import Any

from django import template

from handoff import figures

register = template.Library()
for _name in ("count", "percent", "number", "points", "duration"):
    register.filter(_name, getattr(figures, _name))
register.filter("percent_range", figures.percent_range)
register.filter("number_range", figures.number_range)


@register.filter
def pairs(mapping: dict[str, Any]) -> list[tuple[str, Any]]:
    """For users' names: `mapping.items` in a template would find a key called "items" first."""
    return list(mapping.items())
