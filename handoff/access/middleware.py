"""What holds for every request: it is logged, foreign pages get nothing, a fault has a reason."""

import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.encoding import escape_uri_path

from handoff.access.exposure import client_address
from handoff.errors import BadQuery, storage_fault

# Plotly needs inline styles, and data: images for a heat map. Nothing needs inline scripts.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

View = Callable[[HttpRequest], HttpResponse]
logger = logging.getLogger("handoff.request")


def log_requests(get_response: View) -> View:
    """Without the query, which may quote a transcript."""

    def middleware(request: HttpRequest) -> HttpResponse:
        start = time.monotonic()
        response = get_response(request)
        logger.info(
            "%s %s %s %s %s %.0f ms",
            client_address(request),
            request.META.get("handoff.account", "-"),
            request.method,
            escape_uri_path(request.path),
            response.status_code,
            (time.monotonic() - start) * 1000,
        )
        return response

    return middleware


def content_policy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.headers.setdefault("Cross-Origin-Resource-Policy", "same-origin")
        return response

    return middleware


def same_origin_only(get_response: View) -> View:
    """Browsers name the page behind a request in `Origin`; scripts send none, and pass."""

    def middleware(request: HttpRequest) -> HttpResponse:
        origin, own = request.headers.get("Origin"), f"{request.scheme}://{request.get_host()}"
        if origin is not None and origin != own:
            detail = f"Requests from other sites are refused. This one is {own}."
            if origin == f"https://{request.get_host()}":
                detail += " Behind an HTTPS proxy, set HANDOFF_HTTPS=1."
            return JsonResponse({"detail": detail}, status=403)
        return get_response(request)

    return middleware


class BadQueryMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, BadQuery):
            return render(request, "400.html", {"reason": str(error)}, status=400)
        if fault := storage_fault(error):
            return unavailable(request, fault)
        return None


def unavailable(request: HttpRequest, reason: str) -> HttpResponse:
    return refusal(request, 503, "500.html", reason)


def refusal(request: HttpRequest, status: int, template: str, reason: str) -> HttpResponse:
    if is_from_a_browser(request):
        return render(request, template, {"reason": reason}, status=status)
    return JsonResponse({"detail": reason}, status=status)


def is_from_a_browser(request: HttpRequest) -> bool:
    """Whether the answer will be shown as a whole page."""
    return "text/html" in request.headers.get("Accept", "") and "HX-Request" not in request.headers
