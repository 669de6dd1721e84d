"""The links beside a table that save it as a file."""

from typing import Any

from django import template

from handoff.output import sheets
from handoff.views.common import grid_downloads
from handoff.views.common.grid_sheets import sheet_of
from handoff.views.common.grids import Grid

register = template.Library()


@register.inclusion_tag("common/downloads/links.html")
def download_links(title: str, address: str, parameter: str = "format") -> dict[str, Any]:
    start = f"{address}{'&' if '?' in address else '?'}{parameter}="
    links = [(sheets.FILE_TYPES[form].title, start + form) for form in sheets.TABLE_FORMATS]
    return {"title": title, "links": links}


@register.inclusion_tag("common/downloads/links.html", takes_context=True)
def grid_links(context: template.Context, grid: Grid) -> dict[str, Any]:
    """None in the report, which has no request, or in the answer to a form."""
    request = context.get("request")
    if request is None or request.method != "GET":
        return {}
    key = grid_downloads.key_of(request, grid.title)
    if grid_downloads.is_download(request) and request.GET["table"] == key:
        sheets.known_format(request.GET["download"], sheets.TABLE_FORMATS)
        raise grid_downloads.Found(sheet_of(grid), grid.title)
    query = request.GET.copy()
    query["table"] = key
    query.pop("page", None)
    return download_links(grid.title, f"{request.path}?{query.urlencode()}", "download")
