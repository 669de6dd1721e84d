import html
import random
import re

import pytest

from handoff.models import Job
from handoff.views.facts import progress
from tests.chains import DAY, store
from tests.facts.support import CORRUPTED, PADDED, PAGE, SOURCE, WITHOUT_DAY, relay

pytestmark = pytest.mark.django_db


def words(response):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", response.getvalue().decode())).split())


@pytest.fixture
def relays():
    store([relay(SOURCE, CORRUPTED, checks=[DAY]), relay(SOURCE, PADDED, condition="full")])


@pytest.mark.parametrize("page", ["facts/", "survival/", "report/"])
def test_the_tab_and_the_report_say_where_facts_go(client, relays, page):
    said = words(client.get(PAGE + page))
    assert "66.7% of the source’s facts reach the end" in said
    assert "Stage B loses the most: 1 dropped, 1 changed." in said
    assert "$950 → $35" in said
    assert "Carried checks, held after each stage" in said


def test_a_carried_check_can_lead_the_page(client, relays):
    assert "B loses the most: 1 of 1 chains, for day." in words(
        client.get(f"{PAGE}facts/?fact=day")
    )


def test_a_list_quotes_the_fact_and_what_it_became(client, relays):
    listed = client.get(f"{PAGE}facts/chains/", {"show": "altered at B"})
    said = words(listed)
    assert "A received The budget is $950 . B wrote The budget is $35 ." in said
    dropped = words(client.get(f"{PAGE}facts/chains/", {"show": "dropped at B"}))
    assert "dropped at B A wrote The planting is on Friday ." in dropped
    opened = client.get(listed.context["items"][0]["href"])
    assert opened.context["list_name"] == "after B: changed here"


@pytest.mark.parametrize(
    ("chain", "said"),
    [
        (
            relay(SOURCE, WITHOUT_DAY, source=None),
            "66.7% of the first output’s facts reach the end",
        ),
        (
            relay("Бюджет составляет $950. Посадка в пятницу. Укажите код KX-4471."),
            "comparable facts",
        ),
        (
            relay("3 * 4 = 12", source="Ann has 3 bags of 4 pears. How many pears?"),
            "solve a problem",
        ),
    ],
)
def test_the_sentence_says_what_can_be_compared(client, chain, said):
    store([chain])
    assert said in words(client.get(f"{PAGE}facts/sentence/"))


def test_a_source_without_facts_is_said_to_have_none(client):
    store([relay("Go.", source="Go on.")])
    assert "No fact to follow was found" in client.get(f"{PAGE}facts/").text


def test_the_overview_waits_for_nothing_and_then_has_its_sentence(client, relays):
    assert "reach the end" not in client.get(PAGE).text
    assert not Job.objects.filter(kind=Job.Kind.FACTS).exists()
    assert "66.7% of the source’s facts" in client.get(f"{PAGE}facts/sentence/").text
    assert "66.7% of the source’s facts" in client.get(PAGE).text


def test_the_overview_of_a_large_experiment_starts_no_work(client, relays, monkeypatch):
    monkeypatch.setattr(progress, "LARGE_CHAINS", 1)
    assert "hx-get" not in client.get(f"{PAGE}facts/sentence/").text
    assert not Job.objects.filter(kind=Job.Kind.FACTS).exists()


def test_the_overview_starts_no_work_beside_an_import(client, relays):
    Job.objects.filter(kind=Job.Kind.IMPORT).update(state=Job.State.RUNNING)
    client.get(f"{PAGE}facts/sentence/")
    assert not Job.objects.filter(kind=Job.Kind.FACTS).exists()


@pytest.mark.parametrize("query", ["", "?where=condition=b&facts=changed"])
def test_every_count_opens_exactly_its_facts(client, query):
    draw, texts = random.Random(0), [SOURCE, WITHOUT_DAY, CORRUPTED, PADDED, ""]

    def one(repeat):
        made = relay(*draw.choices(texts, k=draw.randint(1, 3)), repeat=repeat)
        made["calls"][0]["handoff"] = draw.choice([None, None, WITHOUT_DAY])
        return made | {"condition": "ab"[repeat % 2], "error": repeat == 3}

    store(map(one, range(16)))
    page = client.get(f"{PAGE}facts/{query}").text
    links = set(
        re.findall(r'href="([^"]*/facts/chains/[^"]*)">(?:(?:[^<]*<small>)?\d+/)?(\d+)\b', page)
    )
    assert len(links) > 15
    for href, count in links:
        listed = client.get(f"{html.unescape(href)}&page=99").context
        assert listed["page"].paginator.count == int(count), href
        assert len(listed["items"]) == (int(count) - 1) % 25 + 1


@pytest.mark.parametrize(("answer", "is_needless"), [("Done.", True), (WITHOUT_DAY, False)])
def test_facts_that_passing_chains_do_without_are_no_loss(client, answer, is_needless):
    passing = [relay(answer, repeat=n, claimed={"passed": True}) for n in range(5)]
    store([*passing, relay("No.", repeat=5, claimed={"passed": False})])
    for query in ({}, {"outcome": "fail"}):
        said = words(client.get(f"{PAGE}facts/sentence/", query))
        assert ("seem to solve" in said, "At stage A" in said) == (is_needless, not is_needless)
    warnings = client.get(f"/api/v1{PAGE}facts/").json()["warnings"]
    assert any("seem to solve" in each for each in warnings) == is_needless


def test_caveats_agree_with_the_table_beside_them(client):
    solving = relay("3 * 4 = 12", source="Ann has 3 bags of 4 pears. How many pears?", task="sum")
    store([solving, relay(f"{SOURCE} Write to kim@example.org."), relay(task="silent")])
    said = words(client.get(f"{PAGE}facts/"))
    assert "nothing counts as invented there: the 1 counted here came from the" in said
    assert "Not every chain has every stage" not in said
