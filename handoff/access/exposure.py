"""Whether this server is one person's own, or others may reach it."""

from contextlib import suppress
from ipaddress import ip_address

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest

_PROXY_HEADERS = (
    "Forwarded",
    "Via",
    "X-Forwarded-For",
    "X-Forwarded-Host",
    "X-Forwarded-Proto",
    "X-Real-IP",
)


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return host.lower().rpartition(".")[2] == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def listen_on(*hosts: str) -> None:
    """A server of ours says where it listens, and then answers to those names and addresses."""
    settings.LISTENS_ELSEWHERE = not all(map(is_loopback, hosts))
    # To waitress a star is every address; to Django it would be every name.
    named = [as_host(host) for host in hosts if host != "*"]
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, *named]


def as_host(address: str) -> str:
    return f"[{address}]" if ":" in address and "[" not in address else address


def has_public_name() -> bool:
    return not all(map(is_loopback, settings.HANDOFF_ALLOWED_HOSTS))


def server_needs_login() -> bool:
    return settings.LISTENS_ELSEWHERE or settings.HTTPS or has_public_name() or has_accounts()


def has_accounts() -> bool:
    return User.objects.exists()


def needs_login(request: HttpRequest) -> bool:
    return _may_be_from_elsewhere(request) or server_needs_login()


def _may_be_from_elsewhere(request: HttpRequest) -> bool:
    """Other WSGI servers and proxies do not announce themselves, so each request is judged."""
    # Gunicorn and others give the address that they are bound to as the server's name.
    with suppress(ValueError):
        if not is_loopback(str(ip_address(request.META["SERVER_NAME"]))):
            return True
    return (
        not is_loopback(request.META.get("REMOTE_ADDR", ""))
        or any(header in request.headers for header in _PROXY_HEADERS)
        # All that gives away nginx with a bare proxy_pass. No browser speaks so.
        or (request.META.get("SERVER_PROTOCOL"), request.headers.get("Connection"))
        == ("HTTP/1.0", "close")
    )


def client_address(request: HttpRequest) -> str:
    """Behind the HTTPS proxy, the address that it added last; a client can invent the others."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.HTTPS else ""
    with suppress(ValueError):
        return str(ip_address(forwarded.rpartition(",")[2].strip()))
    return str(request.META.get("REMOTE_ADDR", ""))
