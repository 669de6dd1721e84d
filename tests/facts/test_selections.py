"""A selection, its stored check and the diff all tell the strip's story."""

import re

import pytest

from handoff.models import Chain
from tests.chains import finish_jobs, store
from tests.facts.support import API, PAGE, relay
from tests.test_following import rows
from tests.test_prompts import words

pytestmark = pytest.mark.django_db
BRIEF = (
    "The depot in Malmö has a budget of £2.3m. Dr Anna Berg leads it, with half a dozen fitters. "
    "It opens on 4 May 2027 at 14:30. About 25% of the racks will be reused."
)
LIST = (
    "1. **Budget:** 2,300,000 pounds for the Malmo depot\n2. **Lead:** Dr. Anna Berg, with 6 "
    "fitters\n3. **Opens:** 2027-05-04, 2.30pm\n4. A quarter of the racks will be reused."
)
TABLE = "| Item | Detail |\n|---|---|\n| Budget | £3.2 million |\n| Site | Malmo |"


def opened(*outputs, others=()):
    store([relay(*outputs, source=BRIEF), *others])
    return f"{PAGE}chains/{Chain.objects.earliest('pk').pk}/"


def test_a_selected_fact_is_followed_by_its_value(client):
    address = opened(LIST, BRIEF)
    phrases = ["£2.3m", "£2.3m.", "Malmö", "4 May 2027", "14:30", "25%", "half a dozen"]
    for phrase in [*phrases, "2,300,000 pounds", "6 fitters", "Dr Anna Berg"]:
        page = client.get(address, {"phrase": phrase}).text
        assert list(rows(page, "following").values()) == [["kept", "kept"]], phrase
        assert not re.search(r"dropped it|>\s*held\s*<|the number", page), phrase


def test_a_selected_fact_that_was_changed_is_not_called_dropped(client):
    page = client.get(opened(LIST, LIST.replace("2,300", "3,200")), {"phrase": "£2.3m"}).text
    assert list(rows(page, "following").values()) == [["kept", "changed"]]
    assert "It has changed: at B it is 3,200,000 pounds." in words(page)


def test_the_check_that_is_kept_gives_the_same_verdicts(client):
    others = [
        relay(LIST, LIST.replace("2,300", "3,200"), source=BRIEF, repeat=1),
        relay("It costs 2.3 million pounds.", source="We have GBP 2,300,000 for it.", repeat=2),
    ]
    client.post(opened(LIST, LIST, others=others) + "keep/?phrase=£2.3m")
    finish_jobs()
    listed = client.get(f"{API}chains/").json()["results"]
    assert [each["checks"]["£2.3m"] for each in listed] == ["pass", "fail", "pass"]
    survival = client.get(f"{API}survival/").json()["rows"]
    assert [(row["stage"], row["n"], row["held"]) for row in survival] == [("A", 3, 3), ("B", 2, 1)]


@pytest.mark.parametrize(
    ("value", "output"), [("be reused", LIST), ("Anna Berg", "Анна Берг руководит этим складом.")]
)
def test_what_the_rule_cannot_compare_is_unscored(client, value, output):
    check = {"name": "it", "rule": {"type": "fact", "value": value}}
    store([relay(output, source=BRIEF, checks=[check])])
    assert client.get(f"{API}chains/").json()["results"][0]["checks"] == {"it": "unscored"}


def test_a_changed_fact_is_marked_in_texts_that_do_not_align(client):
    page = client.get(opened(LIST, f"<think>Hm.</think>{TABLE}") + "?before=1&after=2").text
    diff = page.partition('id="diff"')[2].partition("</section>")[0]
    assert "only the facts that differ are marked" in words(diff)
    assert 'data-note="was £2.3m">£3.2 million</mark>' in diff
    assert ">2,300,000 pounds</mark>" in diff
    assert ">Malmo</mark>" not in diff
    assert "<table>" in diff
