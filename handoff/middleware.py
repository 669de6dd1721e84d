"""What holds for every request: foreign pages get nothing, and a bad query gets its reason."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from handoff.errors import BadQuery

# Plotly needs inline styles, and blob: images to save a chart. Nothing needs inline scripts.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

View = Callable[[HttpRequest], HttpResponse]


def same_origin_only(get_response: View) -> View:
    """Browsers name the page behind a request in `Origin`; scripts send none, and pass."""

    def middleware(request: HttpRequest) -> HttpResponse:
        origin = request.headers.get("Origin")
        if origin is not None and origin != f"{request.scheme}://{request.get_host()}":
            return JsonResponse({"detail": "Requests from other sites are refused."}, status=403)
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.headers.setdefault("Cross-Origin-Resource-Policy", "same-origin")
        return response

    return middleware


class BadQueryMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, BadQuery):
            return render(request, "400.html", {"reason": str(error)}, status=400)
        return None
