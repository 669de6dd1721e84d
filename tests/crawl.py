"""The pages that a site's links lead to: each route, with each of its parameters once."""

import html
import re
from urllib.parse import parse_qs, urldefrag, urljoin, urlsplit


def traits(address):
    """Its route, and each parameter of that route."""
    parts = urlsplit(address)
    route, query = re.sub(r"/\d+/", "/0/", parts.path), parse_qs(parts.query)
    return {(route, name) for name in ["", *query, *query.get("action", ())]}


def crawl(get, start="/", most=2_000):
    """Each address with its response. Every link must lead somewhere."""
    waiting, seen = [start], traits(start)
    while waiting and (most := most - 1):
        address = waiting.pop(0)
        response = get(address)
        assert response.status_code == 200, address
        if not response.headers["Content-Type"].startswith("text/html"):
            continue
        if "attachment" in response.headers.get("Content-Disposition", ""):
            continue
        yield address, response
        for href in re.findall(r'<a [^>]*href="([^"]+)"(?! download)', response.text):
            link = urldefrag(urljoin(address, html.unescape(href))).url
            if link.startswith("/") and not traits(link) <= seen:
                seen |= traits(link)
                waiting.append(link)
