"""What the editor opens with, and what its form then does."""

from itertools import count
from types import SimpleNamespace

import pytest

from handoff.models import ScoringRun
from handoff.queries import flips
from tests.chains import chain, rescore, store, table_rows, upload_files
from tests.test_rescoring import SOON, finish_jobs, words

pytestmark = pytest.mark.django_db
EDITOR = "/experiments/relay/checks/edit/"


def priced(task, value=100, condition="summary", **check):
    check = {"name": "cost", "rule": {"type": "number", "value": value}} | check
    return chain(task, condition, calls=[{"output": "It is 100."}], checks=[check])


def opened(client, name="cost", **query):
    return client.get(EDITOR, {"edit": name, **query}).context["values"]


def apply(client, form, **query):
    response = client.post(EDITOR, form, query_params=query, follow=True)
    finish_jobs()
    return words(response)


def passed():
    return [row["passed"] for row in table_rows(by="task")]


def test_a_tolerance_keeps_each_tasks_own_value_in_the_sample(client, shared):
    upload_files({"own.json": (shared / "samples/own-values.json").read_bytes()})
    typed = opened(client, "budget") | {"rule.tolerance": "5", "action": "preview"}
    assert "another outcome: 72 fail → pass." in words(client.get(EDITOR, typed))


@pytest.mark.parametrize(
    "odd", [priced("odd", 7), priced("odd", stage="A"), chain("odd"), chain("odd", checks=[])]
)
def test_one_chain_that_differs_among_many_is_noticed(client, odd):
    store([priced("usual"), odd, *[priced("usual")] * 200])
    form = opened(client)
    assert (form["amend"], form["rule.value"]) == ("on", "")
    assert "varies by chain" in words(client.get("/experiments/relay/checks/"))


def test_a_value_that_all_chains_share_is_shown(client):
    store([priced("a"), priced("b")])
    assert opened(client)["rule.value"] == "100"


def test_chains_whose_check_has_another_rule_keep_it(client):
    store([priced("a", 101), priced("b", rule={"type": "contains", "value": "It is"})])
    apply(client, opened(client) | {"rule.tolerance": "5"})
    assert passed() == [1, 1]


def test_a_value_that_was_set_under_one_filter_is_not_taken_for_everyones(client):
    store([priced("a"), priced("b", condition="template")])
    where = "condition=template"
    apply(client, opened(client) | {"rule.value": "7"}, where=where)
    assert passed() == [1, 0]
    assert [opened(client, **query)["rule.value"] for query in ({}, {"where": where})] == [
        "100",
        "7",
    ]
    apply(client, opened(client))
    assert passed() == [1, 1]


@pytest.mark.parametrize("values", [(100, 100), (1.5, 1.5), (100, 101)])
def test_an_edit_that_changes_nothing_adds_no_run(client, values):
    store(priced(task, value) for task, value in zip("ab", values, strict=True))
    assert "nothing to rescore" in words(client.get(EDITOR, opened(client) | {"action": "preview"}))
    assert "changed nothing" in apply(client, opened(client))
    assert ScoringRun.objects.count() == 1


def test_an_added_check_saved_as_it_is_or_sent_twice_adds_no_run(client):
    store([chain()])
    rescore([SOON | {"rule": {"type": "contains", "values": ["soon"], "match": "any"}}])
    apply(client, opened(client, "day") | {"rule.match": ""})
    assert ScoringRun.objects.count() == 2
    for _ in range(2):
        client.post(f"{EDITOR}?action=off&name=day")
    assert ScoringRun.objects.count() == 3
    client.post(f"{EDITOR}?action=again")
    assert ScoringRun.objects.count() == 4


def test_a_refused_rescore_keeps_the_form(client):
    store([chain()])
    refused = client.post(EDITOR, {"name": "n", "type": "regex", "rule.pattern": "(half"})
    assert (refused.status_code, refused.context["values"]["rule.pattern"]) == (400, "(half")


def test_a_preview_stops_at_the_first_chain_past_its_deadline(client, monkeypatch):
    store(chain(str(task)) for task in range(20))
    monkeypatch.setattr(flips, "time", SimpleNamespace(monotonic=count(step=4).__next__))
    typed = {"name": "n", "type": "contains", "rule.value": "x", "action": "preview"}
    assert "is from a random 3 of the 20 chains." in words(client.get(EDITOR, typed))


def test_a_form_from_before_anothers_change_does_not_overwrite_it_unseen(client):
    store([priced("a", 103)])
    form = opened(client) | {"seen": client.get(EDITOR, {"edit": "cost"}).context["seen"]}
    apply(client, form | {"rule.tolerance": "5"})
    mine = form | {"rule.tolerance": "1"}
    assert client.get(EDITOR, mine | {"action": "preview"}).context["seen"] == mine["seen"]
    refused = client.post(EDITOR, mine)
    finish_jobs()
    assert "was changed after you opened this form, to number 103" in refused.text
    assert (refused.context["values"]["rule.tolerance"], passed()) == ("1", [1])
    apply(client, mine | {"seen": refused.context["seen"]})
    assert passed() == [0]
