import re

import pytest

from handoff.queries import search
from tests.chains import chain, store

pytestmark = pytest.mark.django_db
ROUTE = "/api/v1/experiments/relay/chains/"
TEXTS = {
    "percent": "A 50% cut",
    "underscore": "see file_name",
    "plain": "see fileXname, 50 to cut",
    "quotes": 'She said "it\'s fine" in C:\\temp',
    "japanese": "会議の予算は四千円です",
    "russian": "ПРИВЕТ, мир",
    "greek": "ΟΔΟΣ",
    "composed": "Café Müller",
    "decomposed": "cafe\u0301 noir",
    "pattern": "Ölpreis (a+b)* [x]",
    "markup": "<b>bold</b>",
}


def saying(task, text, **call):
    return chain(task, calls=[{"output": text, **call}])


def found(client, q, **more):
    return [each["task"] for each in client.get(ROUTE, {"q": q, **more}).json()["results"]]


def test_text_is_found_literally_and_in_any_case(client):
    store([saying(task, text) for task, text in TEXTS.items()])
    expected = {
        "%": ["percent"],
        "_": ["underscore"],
        "e_n": ["underscore"],
        "0%c": [],
        '"': ["quotes"],
        "'": ["quotes"],
        "\\": ["quotes"],
        "予算": ["japanese"],
        "ILEx": ["plain"],
        "привет": ["russian"],
        "привед": [],
        "οδος": ["greek"],
        "CAFÉ": ["composed", "decomposed"],
        "cafe m": [],
        "ölpreis (A+b)* [": ["pattern"],
        "ö.preis": [],
    }
    assert {q: found(client, q) for q in expected} == expected


def test_every_kind_of_text_is_searched_but_not_the_json_around_it(client):
    activity = [{"kind": "tool_call", "name": "lookup", "text": 'a "needle"\nnow'}]
    store(
        [
            saying("input", "", input="a needle"),
            saying("handoff", "", handoff="a needle"),
            saying("activity", "", activity=activity),
            saying("call error", "", error="a needle"),
            chain("answer", answer="a needle"),
            chain("error", error="a needle"),
            chain("other field", remark="a needle"),
            saying("instructions", "", instructions="a needle"),
            saying("blame", "", blame="a needle"),
            chain("nested", notes={"by": [{"said": "a\nneedle", "at": 1234.5}]}),
            chain("claim", claimed={"passed": True, "why": "a needle"}),
            chain("needle"),
        ]
    )
    hits = client.get(ROUTE, {"q": "NEEDLE"}).json()["results"]
    assert [(hit["task"], hit["snippet"]["field"]) for hit in hits] == [
        *[("input", "input"), ("handoff", "handoff"), ("activity", "tool_call")],
        *[("call error", "error"), ("answer", "answer"), ("error", "error")],
        *[("other field", "remark"), ("instructions", "instructions"), ("blame", "blame")],
        *[("nested", "notes"), ("claim", "claimed")],
    ]
    assert found(client, '"needle"') == ["activity"]
    assert found(client, "kind") == found(client, "nnow") == found(client, "passed") == []
    assert found(client, "1234.5") == ["nested"]
    opened = client.get(hits[7]["page"], {"q": "needle"}).text
    assert re.search(r"<details[^>]* open> <summary> ?instructions.*?>needle</mark>", opened, re.S)


def test_spaces_around_a_search_count(client):
    store([saying("pet", "The cat sat."), saying("join", "Now concatenate them.")])
    assert (found(client, " cat "), found(client, "cat")) == (["pet"], ["pet", "join"])
    assert found(client, "  ") == ["pet", "join"]
    [listed] = client.get("/experiments/relay/chains/", {"q": " cat "}).context["chains"]
    assert "> cat </mark>" in client.get(listed["hit_href"]).text


def test_a_search_combines_with_the_filter_and_the_order(client):
    store([chain(f"t{i}", ["summary", "template"][i % 2], passes=i < 2) for i in range(6)])
    store([chain("elsewhere", passes=False)], "other")
    assert found(client, "soon", where="condition=summary", sort="-task") == ["t4", "t2"]
    assert found(client, "soon", outcome="pass") == []


def test_the_page_marks_the_hit_and_keeps_markup_as_text(client):
    store([saying("markup", "x" * 100 + "<b>Bold</b>\n\nend")])
    page = client.get("/experiments/relay/chains/", {"q": "bold"}).text
    assert f"…{'x' * 57}&lt;b&gt;<mark>Bold</mark>&lt;/b&gt; end" in page


def test_a_search_stops_at_a_thousand_but_its_download_has_every_row(client):
    store([saying(f"t{i}", "rare" if i in (3, 1290) else "common") for i in range(1300)])
    listed = client.get(ROUTE, {"q": "common", "sort": "-task"}).json()
    assert (listed["count"], listed["or_more"]) == (1000, True)
    assert listed["results"][0]["task"] == "t1299"
    assert found(client, "rare") == ["t3", "t1290"]
    assert "1,000 or more chains" in client.get("/experiments/relay/chains/?q=common").text
    download = client.get("/api/v1/experiments/relay/export/?rows=chains&q=common")
    assert len(download.getvalue().splitlines()) == 1 + 1298


def test_a_search_sees_chains_that_came_after_the_last_one(client):
    store([chain("first")])
    assert found(client, "friday") == ["first"]
    store([chain("second")])
    assert found(client, "friday") == ["first", "second"]


def test_odd_searches_are_answered_or_refused(client):
    store([chain()])
    assert client.get("/experiments/relay/chains/?q=%00&page=99").status_code == 200
    assert client.get("/experiments/relay/chains/?sort=nothing").status_code == 400
    refused = client.get(ROUTE, {"q": "x" * (search.MAX_LENGTH + 1)})
    assert refused.json() == {"detail": "A search takes up to 200 characters, not 201."}


def test_a_search_for_the_name_of_a_task_offers_that_task(client):
    store([chain("Q17"), chain("Q18")])
    page = client.get("/experiments/relay/chains/", {"q": "q17"}).text
    assert ">task Q17</a>" in page and "Q18</a>" not in page
