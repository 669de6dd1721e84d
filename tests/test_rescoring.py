import re

import pytest

from handoff.jobs import queue, rescoring, runner
from handoff.models import Job, ScoringRun
from handoff.queries import experiments
from handoff.store.checks import Revision, read_checks
from tests.chains import chain, rescore, store, table_rows

pytestmark = pytest.mark.django_db
PAGE, API = "/experiments/relay", "/api/v1/experiments/relay"
SOON = {"name": "day", "rule": {"type": "contains", "value": "soon"}}


def passes():
    return [(row["passed"], row["scored"]) for row in table_rows()]


def finish_jobs():
    for job in Job.objects.filter(parent=None, state__in=Job.OPEN).order_by("pk"):
        runner.run_to_end(job)


def words(response):
    assert response.status_code == 200
    return " ".join(re.sub("<[^>]*>", " ", response.text).split())


@pytest.fixture(autouse=True)
def relay():
    store(
        chain(task, condition, task != "c", claimed=True, expected=word)
        for condition in ("summary", "template")
        for task, word in zip("abc", ("Friday", "Monday", "soon"), strict=True)
    )


def test_a_preview_shows_the_flips_and_changes_nothing_until_it_is_posted(client):
    address = f"{PAGE}/checks/edit/?name=day&type=contains&from.value=expected&action=preview"
    shown = words(client.get(address))
    assert "4 of 6 chains would have another outcome: 2 pass → fail, 2 fail → pass." in shown
    assert "“Monday” is not in the text" in shown
    assert ScoringRun.objects.count() == 1
    client.post(address)
    assert "Rescoring" in words(client.get(f"{PAGE}/checks/"))
    finish_jobs()
    assert [row["passed"] for row in table_rows(by="task")] == [2, 0, 2]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("type=contains&rule.value=x", "needs a name"),
        ("name=n&type=regex&rule.pattern=(", "cannot be scored"),
        ("name=n&type=number&rule.value=many", "must be one number"),
        ("name=n&type=number&rule.value=1&from.value=task", "not both"),
        ("name=n&type=contains&from.value=a b", "not JMESPath"),
    ],
)
def test_a_faulty_check_is_explained_and_never_run(client, query, cause):
    address = f"{PAGE}/checks/edit/?action=preview&{query}"
    assert cause in words(client.get(address))
    assert client.post(address).status_code == 400
    assert ScoringRun.objects.count() == 1


def test_changing_one_option_keeps_each_chains_own_value(client):
    def priced(task, value):
        check = {"name": "cost", "rule": {"type": "number", "value": value}}
        return chain(task, calls=[{"output": "It is 100."}], checks=[check])

    store([priced("a", 101), priced("b", 150)], "prices")
    form = client.get("/experiments/prices/checks/edit/?edit=cost").context["values"]
    assert (form["amend"], form["rule.value"]) == ("on", "")
    typed = form | {"rule.tolerance": "1.5", "action": "preview"}
    client.post("/experiments/prices/checks/edit/", query_params=typed)
    finish_jobs()
    assert [row["passed"] for row in table_rows("prices", "task")] == [1, 0]


def test_a_check_can_be_turned_off_and_brought_back(client):
    client.post(f"{PAGE}/checks/edit/?action=off&name=day")
    finish_jobs()
    assert table_rows()[0]["checks"] == {}
    client.post(f"{PAGE}/checks/edit/?action=remove&name=day")
    finish_jobs()
    assert passes() == [(2, 3), (2, 3)]


def test_a_filter_limits_a_change_to_its_chains_and_to_later_ones_like_them(client):
    client.post(
        f"{API}/rescore/", {"checks": [SOON], "where": ["condition=template"]}, "application/json"
    )
    finish_jobs()
    assert passes() == [(2, 3), (1, 3)]
    store([chain("d", "summary"), chain("d", "template")])
    assert passes() == [(3, 4), (1, 4)]


def test_the_history_shows_what_changed_and_going_back_scores_newer_chains_too(client):
    rescore([SOON])
    store([chain("d", "summary")])
    new, old = client.get(f"{API}/runs/").json()["runs"]
    assert (new["on_view"], new["edits"], new["changed"]) == (True, ["set day"], 6)
    shown = words(client.get(f"{PAGE}/runs/", {"a": old["id"], "b": new["id"]}))
    assert "6 of the 6 chains in both runs changed outcome: 4 pass → fail, 2 fail → pass." in shown
    assert client.post(f"{API}/runs/{old['id']}/restore/").status_code == 202
    finish_jobs()
    assert passes() == [(3, 4), (2, 3)]
    assert len(client.get(f"{API}/runs/").json()["runs"]) == 2


def test_a_cancelled_rescore_changes_nothing_and_can_be_tried_again(client):
    job = rescoring.start(experiments.find("relay"), Revision(read_checks([SOON])))
    runner.run(job.pk)
    runner.run(job.batches.get().pk, on_write=lambda: client.post(f"/api/v1/jobs/{job.pk}/cancel/"))
    assert passes() == [(2, 3), (2, 3)]
    assert "was cancelled" in words(client.get(f"{PAGE}/checks/"))
    assert "No worker is alive" in words(client.get("/jobs/"))
    queue.report_alive()
    assert "1 worker alive" in words(client.post(f"/jobs/{job.pk}/retry/", follow=True))
    finish_jobs()
    assert passes() == [(1, 3), (1, 3)]


def test_of_two_rescores_under_way_the_later_holds_both_changes_whichever_ends_first():
    meet = {"name": "meet", "rule": {"type": "contains", "value": "meet"}}
    jobs = [
        rescoring.start(experiments.find("relay"), Revision(read_checks([c]))) for c in (SOON, meet)
    ]
    for job in reversed(jobs):
        runner.run_to_end(job)
    assert {name: rate["passed"] for name, rate in table_rows()[0]["checks"].items()} == {
        "day": 1,
        "meet": 3,
    }


def test_the_claims_page_lists_every_disagreement_and_the_claims_outlast_a_rescore(client):
    shown = words(client.get(f"{PAGE}/claims/"))
    assert "2 of 6 stored verdicts disagree" in shown
    assert shown.count("day fail: “Friday” is not in the text") == 2
    rescore([SOON])
    assert "4 of 6 stored verdicts disagree" in words(client.get(f"{PAGE}/claims/"))
