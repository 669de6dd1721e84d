"""The transcript's strip, its diff of two hops, and a phrase that is followed and kept."""

import html
import re

import pytest

from handoff.models import Chain, ScoringRun
from tests.chains import chain, finish_jobs, store, table_rows
from tests.test_prompts import words
from tests.test_transcripts import page_of

pytestmark = pytest.mark.django_db
ORDER = "Order 40 saplings for the orchard. The budget is $950. Deliver them on Tuesday."
CHECKS = "/experiments/relay/checks/"


def relay(*outputs, task="trees", condition="summary", **fields):
    inputs = [ORDER, *outputs]
    calls = [
        {"stage": f"S{at + 1}", "input": inputs[at], "output": output}
        for at, output in enumerate(outputs)
    ]
    return chain(task, condition, **{"calls": calls, "checks": []} | fields)


def rows(page, section="strip"):
    """Each row's name, with the states of its hops."""
    table = page.partition(f'id="{section}"')[2].partition("</table>")[0]
    return {
        words(name): re.findall(r'<td class="hop">\s*<a class="(\w+)"', cells)
        for name, cells in re.findall(r'"row">\s*<a [^>]*>(.*?)</a>(.*?)</tr>', table, re.S)
    }


def test_a_carried_check_is_shown_hop_by_hop_and_each_cell_leads_to_its_text(client):
    store([chain(passes=False)])
    page = page_of(client)
    assert rows(page)["day"] == ["kept", "lost", "gone"]
    links = re.findall(r'<td class="hop">\s*<a class="\w+"\s+href="(.*?)#(.*?)"', page)
    assert len(links) >= 3
    for query, anchor in links:
        assert page_of(client, html.unescape(query)).count(f'id="{anchor}"') == 1


def test_a_changed_and_an_invented_fact_are_marked_with_no_check_written(client):
    later = "Order 40 saplings for the orchard. The budget is $35. Deliver them to Bristol."
    store([relay(ORDER, later, later)])
    page = page_of(client)
    assert rows(page) == {
        "$950": ["kept", "changed", "changed"],
        "Tuesday": ["kept", "lost", "gone"],
        "Bristol": ["open", "invented", "kept"],
        "40": ["kept", "kept", "kept"],
    }
    assert re.findall(r'data-note="(.*?)">(.*?)<', page) == [
        ("was $950", "$35"),
        ("new", "Bristol"),
        ("was $950", "$35"),
    ]
    for query, anchor in re.findall(r'<td class="hop">\s*<a [^>]*href="(.*?)#(.*?)"', page):
        assert page_of(client, html.unescape(query)).count(f'id="{anchor}"') == 1


def test_the_stage_that_lost_a_fact_shows_it_in_what_it_received(client):
    store([relay(ORDER, ORDER[:54])])
    assert 'id="fact-1-input"></span>Tuesday</mark>' in page_of(client, "?follow=Tuesday")


def test_a_check_whose_value_was_corrupted_is_not_shown_as_dropped(client):
    budget = {"name": "budget", "rule": {"type": "number", "value": 950}, "carried": True}
    store([relay(ORDER, ORDER.replace("950", "35"), checks=[budget])])
    page = page_of(client)
    assert rows(page)["budget"] == ["kept", "changed"]
    assert "budget. It has changed: at S2 it is $35." in words(page)
    assert "$950" not in rows(page)
    assert rows(page_of(client, "?strip=all"))["$950"] == ["kept", "changed"]


def test_a_fact_that_was_written_and_then_cut_is_told_from_a_dropped_one(client):
    cut = relay(ORDER, ORDER[:54])
    cut["calls"][0]["handoff"] = cut["calls"][1]["input"] = ORDER[:54]
    store([cut])
    assert "Tuesday. It was cut on the way, at S1." in words(page_of(client))


def test_of_many_facts_the_strip_opens_with_the_lost(client):
    crates = [f"Crate KT-{n} is sealed." for n in range(100, 160)]
    store([chain(checks=[], calls=[{"input": " ".join(crates), "output": " ".join(crates[:-1])}])])
    assert list(rows(page_of(client)))[:2] == ["KT-159", "KT-100"]
    assert [len(rows(page_of(client, query))) for query in ("", "?strip=all")] == [8, 60]


def test_a_long_chain_opens_at_the_first_loss(client):
    day = {"name": "day", "rule": {"type": "contains", "value": "Tuesday"}, "carried": True}
    store([relay(*[ORDER] * 30, *[ORDER.replace("on Tuesday", "soon")] * 80, checks=[day])])
    page = page_of(client)
    assert 'data-opening="call-30"' in page
    assert "Calls 25 to 36 of 110" in page
    assert "These are 100 of the 110 hops" in page
    assert "Calls 1 to 12 of 110" in page_of(client, "?call=0")


def test_any_two_hops_are_compared_by_sentence(client):
    changed = "<think>Short.</think>Order 40 saplings for the orchard. The budget is $35."
    store([relay(ORDER, changed, "Nothing to report from here.")])

    def diff(query):
        return page_of(client, query).partition('id="diff"')[2].partition("</section>")[0]

    assert re.findall(r"<(?:del|ins)>(.*?)</", diff("?before=0&after=2")) == ["950", "35"]
    assert "Removed: Deliver them on Tuesday." in words(diff("?before=0&after=2"))
    assert "Short." not in diff("?before=0&after=2")
    assert "The same, word for word." in diff("?before=0&after=1")
    assert "too little in common" in diff("?before=1&after=99")
    assert not re.search("<(del|ins)>", diff("?before=1&after=99"))
    assert diff("") == ""


@pytest.mark.parametrize(
    "query", ["before=first", "after=-1", "phrase=" + "a" * 501, "phrase=a&way=judge"]
)
def test_what_cannot_be_followed_or_compared_is_refused(client, query):
    store([chain()])
    address = f"/experiments/relay/chains/{Chain.objects.get().pk}/?{query}"
    assert client.get(address).status_code == 400


@pytest.fixture
def trees():
    store(
        [
            relay(ORDER, "Buy saplings for 950 dollars.", claimed={"passed": True}),
            relay("Order trees.", "Buy trees.", condition="short", claimed={"passed": True}),
            relay("", "", condition="broken", error="timeout"),
            relay(ORDER, ORDER, task="other", claimed={"passed": True}),
        ]
    )
    return f"/experiments/relay/chains/{Chain.objects.earliest('pk').pk}/"


def test_a_phrase_is_followed_through_the_chains_of_its_task(client, trees):
    page = client.get(f"{trees}?phrase=orchard&where=condition=summary").text
    expected = {"summary": ["kept", "lost"], "short": ["lost", "gone"], "broken": []}
    assert rows(page, "following") == expected
    assert "It reaches the end in 0 of 2 chains of this task." in words(page)
    assert "the run broke" in page


def test_a_figure_is_followed_by_its_value_unless_the_words_are_asked_for(client, trees):
    assert "end in 1 of 2" in words(client.get(f"{trees}?phrase=$950").text)
    assert "end in 0 of 2" in words(client.get(f"{trees}?phrase=$950&way=contains").text)


def checks_of(client):
    listed = client.get("/api/v1/experiments/relay/chains/").json()["results"]
    return [each["checks"] for each in listed]


def test_a_kept_phrase_is_measured_on_its_task_alone_and_can_be_undone(client, trees):
    passed = [row["passed"] for row in table_rows()]
    for _ in range(2):
        answer = client.post(f"{trees}keep/?phrase=saplings")
    assert answer["Location"] == f"{trees}?phrase=saplings#following"
    assert ScoringRun.objects.count() == 2
    finish_jobs()
    outcomes = [each.get("saplings") for each in checks_of(client)]
    assert outcomes == ["pass", "fail", "unscored", None]
    assert [row["passed"] for row in table_rows()] == passed
    assert "Added the check “saplings” where" in words(client.get(CHECKS).text)
    assert "Kept as the check “saplings”" in words(client.get(answer["Location"]).text)

    for _ in range(2):
        client.post(f"{trees}keep/?phrase=saplings", {"undo": ""})
    finish_jobs()
    assert checks_of(client) == [{}] * 4
    assert ScoringRun.objects.count() == 3


def test_a_kept_phrase_never_replaces_a_check_of_that_name(client):
    store([chain()])
    client.post(f"/experiments/relay/chains/{Chain.objects.get().pk}/keep/?phrase=day")
    finish_jobs()
    assert checks_of(client) == [{"day": "pass", "day (2)": "fail"}]


@pytest.mark.parametrize(
    ("calls", "line"),
    [
        ([{"output": "First."}, {"output": "**Last**\nword."}], "Last word."),
        ([{"output": "Mine."}, {"output": "Correct.", "written_by": "grader"}], "Mine."),
        ([{"output": f"<think>{'hm ' * 900}</think>So, 12."}], "So, 12."),
        ([{"output": f"<think>{'hm ' * 9000}</think>So, 12."}], "So, 12."),
        ([{"output": "word " * 9000}], "word " * 39 + "word…"),
        ([{"output": "Said.", "written_by": "model", "seed": 1}, {"output": ""}], "(empty)"),
    ],
)
def test_the_list_has_a_line_of_what_a_model_wrote_last(client, calls, line):
    store([chain(calls=calls)])
    page = client.get("/experiments/relay/chains/").text
    assert re.findall(r'class="said">(.*?)<', page) == [line]


def test_the_list_says_what_each_chain_lost_once_facts_are_followed(client):
    store(
        [
            relay(ORDER, "Order saplings from Bristol. The budget is $35."),
            relay(ORDER, condition="whole"),
        ]
    )
    assert "its facts have been followed" in client.get("/experiments/relay/chains/").text
    assert client.get("/api/v1/experiments/relay/facts/").status_code == 200
    page = client.get("/experiments/relay/chains/").text
    assert re.findall(r'<span class="(?:changed|lost|invented)">(.*?)<', page) == [
        "$950 → $35",
        "lost 40, Tuesday",
        "invented Bristol",
    ]
    assert "its facts have been followed" not in page


def test_a_broken_run_has_lost_no_facts(client):
    store([relay(ORDER, "", error="timeout")])
    assert rows(page_of(client)) == {}
