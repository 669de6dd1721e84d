"""The labelling queue."""

import re
from collections import Counter

import pytest
from django.utils.html import strip_tags

from handoff.models import Chain, Review
from tests.chains import chain, store
from tests.team.people import account, script
from tests.test_labels import API, agreement, send

pytestmark = pytest.mark.django_db
QUEUE = "/experiments/relay/labelling/"


def answer(client, page, said):
    given = {"on": page.context["given"]["on"], "done": page.context["given"]["done"]}
    given |= {"item": page.context.get("ticket", ""), "answer": said}
    return client.post(QUEUE, given, follow=True)


def label(client, count, said="pass", **query):
    page = client.get(QUEUE, query)
    for _ in range(count):
        page = answer(client, page, said)
    return page


def drawn(field):
    chains = {each.fingerprint: each for each in Chain.objects.all()}
    return Counter(chains[review.fingerprint].factors[field] for review in Review.objects.all())


@pytest.mark.parametrize("on", ["", "day", "*"])
def test_the_page_gives_away_no_model_condition_or_verdict(client, on):
    secret = chain("task-x", "cond-x", model="model-x", id="id-x", claimed={"passed": True})
    secret |= {"factors": {"prompt": "factor-x"}, "extra": "field-x", "scores": {"score-x": 1}}
    secret["calls"][1]["stage"] = "Model-x writer"
    secret["calls"].append({"stage": "G", "output": "grader-x", "written_by": "grader"})
    store([secret])
    page = client.get(QUEUE, {"on": on}).text
    assert "Meet on Friday." in page and "Plan it for Friday." in page
    assert re.findall(r"\b(?:task|cond|model|id|factor|field|score|grader)-x\b", page, re.I) == []
    assert "/chains/" not in page and "outcome" not in page


def test_the_sample_is_stratified_and_leaves_out_broken_runs(client):
    store(
        [chain(f"t{n}", "common") for n in range(150)] + [chain(f"t{n}", "rare") for n in range(15)]
    )
    store([chain(f"t{n}", "broken", error="429") for n in range(9)])
    label(client, 24)
    assert drawn("condition").keys() == {"common", "rare"}
    assert 8 <= drawn("condition")["rare"] <= 15


def test_chains_added_later_catch_up(client):
    store([chain(f"t{n}") for n in range(200)])
    label(client, 20)
    store([chain(f"t{n}", model="large") for n in range(200)])
    label(client, 20)
    assert drawn("model")["large"] >= 8


def test_answers_are_undone_in_turn_and_a_note_on_the_chain_stays(client):
    store([chain("a"), chain("b")])
    for each in Chain.objects.all():
        client.post(f"{API}/chains/{each.pk}/reviews/", {"verdict": "fail", "note": "Odd."})
    before, first = client.get(f"{API}/reviews/").json(), client.get(QUEUE)
    end = answer(client, answer(client, first, "pass"), "skip")
    assert "nothing left" in end.text
    (row,) = agreement(client)["rows"]
    assert (row["labels"], row["skipped"]) == (1, 1)
    again = answer(client, answer(client, end, "undo"), "undo")
    assert again.context["ticket"] == first.context["ticket"]
    assert client.get(f"{API}/reviews/").json() == before


def test_a_stale_tab_overwrites_nothing_and_labels_no_other_text(client):
    store([chain("a")])
    tab = client.get(QUEUE)
    assert [answer(client, tab, said).status_code for said in ("pass", "pass", "fail")] == [
        *(200, 200, 409)
    ]
    store([chain("a", passes=False)], replace=True)
    refused = answer(client, tab, "fail")
    assert "no longer on view" in refused.text
    assert "Meet soon." in refused.text
    assert [review.sampled for review in Review.objects.all()] == ["pass"]


def test_people_share_some_items_and_a_tie_goes_to_a_third():
    store([chain(f"t{n}", id=f"t{n}") for n in range(60)])
    ada, bo, cy = (script(account(name, "editor")) for name in ("ada", "bo", "cy"))
    send(ada, "id,verdict\n" + "".join(f"t{n},pass\n" for n in range(60)), random=True)
    for person in (bo, cy):
        page = person.get(QUEUE)
        while "ticket" in page.context:
            page = answer(person, page, "fail")
    counts = Counter(Review.objects.values_list("author", flat=True))
    assert 3 <= counts["bo"] == counts["cy"] <= 24
    assert agreement(ada)["only_people_fail"] == counts["bo"]


def test_it_asks_for_as_many_labels_as_the_labels_tab_needs(client):
    store([chain(f"t{n}", factors={"budget": size}) for n in range(31) for size in (50, 400)])
    assert (
        "0 of the 60 labels needed for corrected rates (30 for each budget)."
        in client.get(QUEUE).text
    )
    assert "2 of the 60 labels" in label(client, 2).text


@pytest.mark.parametrize(
    ("rule", "asked"),
    [
        (
            {"type": "number", "tolerance": 1, "after": "=", "value": 7},
            "Does it give the number 7, give or take 1?",
        ),
        ({"type": "contains", "match": "all", "values": ["a", "b"]}, "Does it say “a” and “b”?"),
        ({"type": "absent", "values": ["a", "b"]}, "Does it avoid saying “a” or “b”?"),
        ({"type": "length", "max": 60}, "Is it at most 60 words long?"),
        ({"type": "fact", "value": "£4m"}, "Does it give “£4m”, in any form?"),
        ({"type": "json", "path": "a.b", "value": 0}, "Does it hold JSON in which a.b is 0?"),
        ({"type": "Judge", "question": "Why?", "context": "none"}, "Why?"),
    ],
)
def test_a_rule_is_asked_as_a_sentence(client, rule, asked):
    store([chain(checks=[{"name": "sum", "rule": rule}])])
    href = client.get("/experiments/relay/checks/").context["checks"][0]["label_url"]
    assert f"sum {asked} The task" in " ".join(strip_tags(client.get(href).text).split())


def test_an_undo_does_not_say_saved(client):
    store([chain(task) for task in "abc"])
    page = answer(client, label(client, 2), "undo").text
    assert "Undone" in page and "Saved" not in page
