"""Any page's `Grid` as a file: the page's own address, with `table=TITLE&download=FORMAT`.

The view runs as usual. When its template reaches the grid that was asked for, drawing stops, and
the middleware answers with the file instead. So a new table can be downloaded without more code.
"""

from collections import Counter

from django.http import HttpRequest, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from handoff.access.middleware import refusal
from handoff.output import sheets
from handoff.output.attachments import attachment

_SEEN = "handoff.grids"
_MAX_KEY_LENGTH = 120


class Found(Exception):
    def __init__(self, sheet: sheets.Sheet, title: str) -> None:
        self.sheet, self.title = sheet, title


def key_of(request: HttpRequest, title: str) -> str:
    """The title, numbered from its second use on a page."""
    key = " ".join(title.split())[:_MAX_KEY_LENGTH]
    seen = request.META.setdefault(_SEEN, Counter())
    seen[key] += 1
    return key if seen[key] == 1 else f"{key} ({seen[key]})"


def is_download(request: HttpRequest) -> bool:
    return request.method == "GET" and {"table", "download"} <= request.GET.keys()


class GridDownloadMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, found: Exception) -> HttpResponseBase | None:
        if not isinstance(found, Found):
            return None
        form = request.GET.get("download", "")
        slug = request.resolver_match.kwargs.get("slug", "") if request.resolver_match else ""
        return attachment([sheets.WRITERS[form](found.sheet)], f"{slug} {found.title}", form)

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        is_page = response.get("Content-Type", "").startswith("text/html")
        if is_download(request) and is_page and response.status_code == 200:
            return refusal(request, 404, "404.html", "This page has no such table.")
        return response
