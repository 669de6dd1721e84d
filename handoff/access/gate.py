"""The one place that decides who gets in. Whatever is not listed here is closed to strangers."""

import logging
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.urls import Resolver404, ResolverMatch, resolve, reverse
from django.utils.cache import patch_cache_control

from handoff.access import accounts, exposure
from handoff.access.middleware import View, is_from_a_browser, refusal, unavailable
from handoff.access.old_forms import is_our_form, offer_again
from handoff.models.reviews import LOCAL_REVIEWER

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
# They must answer with the database down, so nobody is looked up for them.
PROBES = ("health", "ready")
TRACKS = ("orchestration", "audit", "mcp")

logger = logging.getLogger(__name__)


def gate(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        route = _route_of(request)
        if route.url_name in PROBES:
            return get_response(request)
        try:
            needs_login = exposure.needs_login(request)
            role = request.META["handoff.role"] = _identify(request) if needs_login else "owner"
            turned_away = _turn_away(request, route, role) if needs_login else None
        except (OperationalError, InterfaceError) as error:
            # The cause may name the database's address, and this may be a stranger.
            logger.error("The database does not answer: %s", error)
            return unavailable(request, "The database does not answer. Try again shortly.")
        if _is_from_a_script(request):
            request.csrf_processing_done = True  # type: ignore[attr-defined]
        response = turned_away or get_response(request)
        # Or Back would show results that have changed, or that a logout has closed.
        response.headers.setdefault("Cache-Control", "no-store")
        if needs_login:
            patch_cache_control(response, private=True)
        return response

    return middleware


def template_context(request: HttpRequest) -> dict[str, Any]:
    """`read_only` hides a page's edit controls; see access.css."""
    role = request.META.get("handoff.role")
    route = request.resolver_match
    return {
        "role": role,
        "account": request.META.get("handoff.account"),
        "can_edit": can_edit(request),
        "read_only": role == "viewer" and not (route and _is_public(route)),
        "public_tracks": settings.PUBLIC_TRACKS,
    }


def can_edit(request: HttpRequest) -> bool:
    return request.META.get("handoff.role") in ("owner", "editor")


def author_of(request: HttpRequest) -> str:
    """Whose notes this request writes."""
    return str(request.META.get("handoff.account", LOCAL_REVIEWER))


def forbidden(request: HttpRequest, reason: str) -> HttpResponse:
    return refusal(request, 403, "403.html", reason)


def _token(request: HttpRequest) -> str | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def _is_from_a_script(request: HttpRequest) -> bool:
    """No page sent it and no cookie lets it in, so nobody can have been tricked into it."""
    if "Origin" in request.headers or "Sec-Fetch-Site" in request.headers:
        return False
    return _token(request) is not None or "handoff.account" not in request.META


def _identify(request: HttpRequest) -> str:
    if (token := _token(request)) is not None:
        request.user = accounts.holder_of(token) or AnonymousUser()
    if not request.user.is_authenticated:
        return "stranger"
    request.META["handoff.account"] = request.user.username
    return accounts.role_of(request.user)


def _turn_away(request: HttpRequest, route: ResolverMatch, role: str) -> HttpResponse | None:
    by_token = _token(request) is not None
    if _is_public(route):
        return None
    if role == "stranger":
        if is_our_form(request) and not by_token and route.url_name not in ("logout", None):
            return offer_again(request, needs_login=True)
        return _ask_for_login(request, by_token)
    if request.method in SAFE_METHODS or route.url_name == "logout":
        return None
    if role != "editor":
        return forbidden(request, f"{request.user} is a viewer. Only editors can make changes.")
    # The API takes no CSRF token. A cookie counts there only beside an Origin, which
    # `same_origin_only` has found to be our own.
    exempt = getattr(route.func, "csrf_exempt", False)
    if exempt and not by_token and "Origin" not in request.headers:
        return forbidden(request, "A login counts only from these pages. Scripts need a token.")
    return None


def _ask_for_login(request: HttpRequest, gave_token: bool) -> HttpResponse:
    if is_from_a_browser(request) and not gave_token:
        return HttpResponseRedirect(_login_address(request))
    if gave_token:
        detail = "The token is unknown or has been revoked."
    elif exposure.has_accounts():
        detail = "Log in, or send `Authorization: Bearer TOKEN`."
    else:
        detail = f"A login is needed, and `{accounts.FIRST_ACCOUNT}` creates the first account."
    response = JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})
    if "HX-Request" in request.headers:
        # htmx would follow a redirect, and swap the login page into the one on view.
        response["HX-Redirect"] = _login_address(request)
    return response


def _login_address(request: HttpRequest) -> str:
    """After a poll or a form, the way back is to the page that sent it."""
    back = request.get_full_path()
    if request.method not in SAFE_METHODS or "HX-Request" in request.headers:
        try:
            page = urlsplit(request.headers.get("Referer", ""))
            back = page._replace(scheme="", netloc="").geturl() or "/"
        except ValueError:
            back = "/"
    return f"{reverse('login')}?{urlencode({'next': back}, safe='/')}"


def _is_public(route: ResolverMatch) -> bool:
    return route.url_name == "login" or (settings.PUBLIC_TRACKS and route.url_name in TRACKS)


def _route_of(request: HttpRequest) -> ResolverMatch:
    """An unknown address has a route without a name, which is closed."""
    try:
        return resolve(request.path_info)
    except Resolver404:
        return ResolverMatch(forbidden, (), {})
