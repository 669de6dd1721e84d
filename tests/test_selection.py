"""A filter's conditions all hold, so each count on a page opens exactly that many chains."""

import html
import random
import re
from urllib.parse import urlencode, urlsplit

import pytest
from django.http import QueryDict

from handoff.models import Chain
from handoff.queries import experiments
from handoff.queries.results import load
from handoff.queries.selection import Selection
from tests.chains import DAY, chain, store

pytestmark = pytest.mark.django_db
PAGE, API = "/experiments/relay/", "/api/v1/experiments/relay/"
CODE = {"name": "code & key=1", "rule": {"type": "contains", "value": "K7"}, "carried": True}
UNKNOWN = {"name": "odd", "rule": {"type": "no such rule"}}
LINK = re.compile(r'<a [^>]*href="([^"]*/(?:chains|flips)/(?:\?[^"]*)?)"[^>]*>(.*?)</a>', re.S)
PAGES = (
    *("", "?score=cost", "table/", "table/?by=outcome", "claims/", "checks/", "notes/"),
    *("facts/", "facts/?fact=*", "compare/?by=model", "compare/tasks/", "compare/fate/"),
)
CONDITIONS = [
    *({"outcome": name} for name in ("pass", "fail", "scored", "unscored", "error")),
    *({"claimed": name} for name in ("pass", "fail", "any")),
    *({"disagrees": name} for name in ("yes", "no")),
    *({"has": name} for name in ("tokens", "cost", "bleu")),
    *({"tag": name} for name in "xy"),
    *({"check": c["name"], "check_outcome": o} for c in (DAY, CODE) for o in ("pass", "fail")),
    *({"check": "odd"}, {"has_score": "cost"}, {"review": "none"}),
    *({"where": level} for level in ("condition=", "condition=a", "model=m", "outcome=fail")),
]


@pytest.fixture
def mixed(client):
    draw = random.Random(0)

    def one(task, condition, model):
        made = chain(task, condition, draw.random() < 0.7, model=model, error=draw.random() < 0.1)
        last = made["calls"][-1]
        last["output"] += " K7" * (draw.random() < 0.7)
        last |= {name: 5 for name in ("tokens_in", "cost") if draw.random() < 0.6}
        return made | {
            "checks": [DAY, CODE, *[UNKNOWN] * (draw.random() < 0.2)],
            "claimed": draw.choice([True, False, None]),
            "scores": {name: draw.random() for name in ("bleu", "cost") if draw.random() < 0.6},
        }

    store(one(f"t{n}", c, m) for n in range(8) for c in ("a", "b", None) for m in "mn")
    for pk in Chain.objects.order_by("pk").values_list("pk", flat=True)[:18]:
        client.post(f"{API}chains/{pk}/reviews/", {"tags": draw.choice(["x", "y", "x, y"])})


def counted(text):
    """The chains that a link's text stands for: the 4 of "3/4", of "n=4" or of a plain "4"."""
    words = re.sub("<[^>]*>", " ", text).strip()
    found = re.search(r"\d/(\d+)|n=(\d+)|^(\d+)$|(\d+) chains?$", words)
    # A task's cell opens all its chains, and says how many are not in its count.
    rest = re.fullmatch(r"\d+/\d+\s+(\d+) (?:unscored|left out)", words)
    return found and int(found[found.lastindex]) + (int(rest[1]) if rest else 0)


def opened(client, results, href):
    address = urlsplit(href)
    if address.path == f"{PAGE}chains/":
        return len(Selection.from_query(results, QueryDict(address.query)).rows(results))
    return client.get(href).context["page"].paginator.count


@pytest.mark.parametrize("page", PAGES)
def test_under_any_filter_each_count_opens_exactly_that_many(client, mixed, page):
    draw, results, checked = random.Random(page), load(experiments.find("relay")), 0
    filters = [
        "",
        "check=day&check_outcome=fail",
        "tag=x",
        *map(urlencode, draw.sample(CONDITIONS, 5)),
    ]
    for _ in range(3):
        first, second, third = draw.sample(CONDITIONS, 3)
        filters.append(urlencode(first | second | {"and": urlencode(third)}))
    for query in filters:
        shown = client.get(f"{PAGE}{page}{'&' if '?' in page else '?'}{query}")
        assert shown.status_code == 200, query
        links = LINK.findall(shown.text)
        counts = [(html.unescape(href), counted(text)) for href, text in links if counted(text)]
        # Lists of other kinds take a request each, so only some of those are opened.
        others = [each for each in counts if not each[0].startswith(f"{PAGE}chains/")]
        plain = [each for each in counts if each not in others]
        for href, count in plain + draw.sample(others, min(len(others), 3)):
            assert opened(client, results, href) == count, (query, href)
            checked += 1
    assert checked >= 8


def test_a_checks_rate_under_a_filter_on_another_check_keeps_both(client, mixed):
    listed = client.get(f"{API}chains/").json()["results"]
    both = sum(each["checks"]["day"] == "fail" for each in listed)
    page = client.get(f"{PAGE}checks/?check=day&check_outcome=fail").text
    [href] = map(html.unescape, re.findall(r'href="([^"]*/chains/[^"]*and=[^"]*code[^"]*)"', page))
    assert 0 < both == client.get(f"/api/v1{href}").json()["count"]
    opened = client.get(href)
    assert opened.context["page"].paginator.count == both
    assert '<input type="hidden" name="and"' in opened.text
    assert opened.context["scope"].chips()[-1].href == "?check=day&check_outcome=fail"


def test_narrowing_never_widens(mixed):
    results = load(experiments.find("relay"))

    def rows(selection):
        return set(Selection.from_query(results, QueryDict(selection.query())).rows(results))

    queries = ["check_outcome=fail", *map(urlencode, CONDITIONS)]
    selections = [Selection.from_query(results, QueryDict(query)) for query in queries]
    kept = list(zip(selections, map(rows, selections), strict=True))
    for first, in_first in kept:
        for second, in_second in kept:
            levels = {name: level or "(none)" for name, (level,) in second.where.items()}
            assert rows(first.narrowed(levels, **second.options)) == in_first & in_second


def test_levels_stay_alternatives_and_a_bad_further_filter_is_refused(client, mixed):
    assert client.get(f"{API}chains/?where=condition=a&where=condition=b").json()["count"] == 32
    for address in (PAGE, f"{API}chains/"):
        assert client.get(address, {"and": "colour=red"}).status_code == 400
