"""The whole URL table, as Django's resolver has it, so that a new route cannot be left open."""

from itertools import product

import pytest
from django.urls import Resolver404, URLResolver, get_resolver, resolve
from django.utils.regex_helper import normalize

from handoff.models import Chain
from tests.chains import chain, store
from tests.team.people import account, browser, script

pytestmark = pytest.mark.django_db
READS, CHANGES = ("GET", "HEAD", "OPTIONS"), ("POST", "PUT", "PATCH", "DELETE")
OPEN = {"/healthz", "/readyz", "/login/"}


def routes(patterns, prefix=""):
    for entry in patterns:
        regex = prefix + entry.pattern.regex.pattern.removeprefix("^")
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, regex)
        else:
            yield regex, entry.callback


def address_of(regex, view, samples):
    template, names = normalize(regex)[0]
    for values in product(samples, repeat=len(names)):
        address = "/" + template % dict(zip(names, values, strict=True))
        try:
            if resolve(address).func is view:
                return address
        except Resolver404:
            continue
    pytest.fail(f"Add a sample value that leads to {regex}")


@pytest.fixture
def addresses():
    store([chain("a"), chain("b", "template", passes=False)])
    samples = ("relay", Chain.objects.first().pk, "00000000-0000-0000-0000-000000000000")
    found = [address_of(*route, samples) for route in routes(get_resolver().url_patterns)]
    assert {"/", "/mcp", "/api/v1/uploads/", "/api/v1/experiments/relay/export/"} <= set(found)
    return found


def answers(client, methods, addresses):
    client.raise_request_exception = False
    return {
        (method, address): client.generic(method, address)
        for address, method in product(addresses, methods)
    }


def asks_for_login(response):
    return response.status_code == 401 or response.get("Location", "").startswith("/login/?")


def let_in(client, methods, addresses):
    found = answers(client, methods, addresses)
    return {
        address
        for (_, address), response in found.items()
        if not asks_for_login(response) and response.status_code != 403
    }


def kept_out(client, methods, addresses):
    return {
        request: response.status_code
        for request, response in answers(client, methods, addresses).items()
        if asks_for_login(response) or response.status_code == 403 or response.status_code >= 500
    }


@pytest.mark.parametrize("client_of", [script, browser])
def test_a_stranger_gets_only_health_and_the_login_page(addresses, client_of):
    account("ada")
    found = answers(client_of(), READS + CHANGES, [*addresses, "/no/such/page/"])
    assert {address for (_, address), reply in found.items() if not asks_for_login(reply)} == OPEN


def test_the_operator_may_open_the_live_tracks_alone(addresses, settings):
    account("ada")
    settings.PUBLIC_TRACKS = True
    tracks = {f"/{name}{end}" for name in ("orchestration", "audit", "mcp") for end in ("", "/")}
    assert let_in(script(), ["GET", "POST"], addresses) == OPEN | tracks
    assert let_in(script(account("vi")), ["POST"], addresses) == {"/login/", "/logout/", *tracks}


@pytest.mark.parametrize("client_of", [script, browser])
def test_a_viewer_reads_everything_and_changes_nothing(addresses, client_of):
    client = client_of(account("vi"))
    # Originals may hold keys that the pages mask.
    assert kept_out(client, ["GET"], [a for a in addresses if "/original/" not in a]) == {}
    assert client.get(next(a for a in addresses if "/original/" in a)).status_code == 403
    others = set(addresses) - OPEN - {"/logout/"}
    assert {reply.status_code for reply in answers(client, CHANGES, others).values()} == {403}


@pytest.mark.parametrize("client_of", [script, browser])
def test_an_editor_is_let_in_everywhere(addresses, client_of):
    client = client_of(account("ed", "editor"))
    others = [address for address in addresses if address not in {*OPEN, "/logout/"}]
    assert kept_out(client, ["GET"], others) == {}
    assert kept_out(client, CHANGES, others) == {}


def test_on_loopback_without_accounts_a_script_needs_neither_login_nor_csrf_token(addresses):
    assert kept_out(script(), ["POST"], [a for a in addresses if a not in OPEN]) == {}


def test_a_foreign_page_is_refused_everywhere_even_with_an_editors_cookie(addresses):
    client = browser(account("ed", "editor"))
    client.defaults["HTTP_ORIGIN"] = "https://elsewhere.example"
    replies = answers(client, ["GET", "POST"], addresses).values()
    assert {reply.status_code for reply in replies} == {403}
    assert all("default-src 'self';" in reply["Content-Security-Policy"] for reply in replies)
