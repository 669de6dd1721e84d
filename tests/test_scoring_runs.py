"""Rescores that overlap, and dropping old runs."""

import random

import pytest
from django.db import connection

from handoff.jobs import queue, rescoring, runner
from handoff.models import Job, Verdict
from handoff.queries import experiments, history
from handoff.store.checks import Revision, read_checks
from tests.chains import chain, rescore, store, table_rows
from tests.test_rescoring import API, PAGE, finish_jobs, words

pytestmark = pytest.mark.django_db


def check(name):
    return {"name": name, "rule": {"type": "contains", "value": "meet"}}


def start(name=None, **options):
    revision = Revision(read_checks([check(name)] if name else []), **options)
    return rescoring.start(experiments.find("relay"), revision)


def in_force():
    """The added checks that each condition's verdicts hold."""
    return ["".join(sorted(set(row["checks"]) - {"day"})) for row in table_rows()]


def runs():
    return history.runs(experiments.find("relay"))


def score_all_but_one_batch(job):
    runner.run(job.pk)
    runner.run(job.batches.order_by("pk").first().pk)


@pytest.fixture(autouse=True)
def relay(monkeypatch):
    monkeypatch.setattr("handoff.jobs.scoring.BATCH_CHAINS", 1)
    store([chain("a", "summary"), chain("a", "template")])


@pytest.mark.parametrize("has_begun", [False, True])
@pytest.mark.parametrize(("where", "left"), [({}, "B"), ({"condition": ["template"]}, "")])
def test_a_cancelled_change_is_left_out_of_the_rescore_after_it(has_begun, where, left):
    first, second = start("A"), start("B", where=where)
    for job in (first, second) * has_begun:
        score_all_but_one_batch(job)
    queue.cancel(first)
    finish_jobs()
    assert in_force() == [left, "B"]
    assert [run["edits"] for run in runs()] == [["set B"], []]


def test_a_cancelled_change_that_is_tried_again_adds_to_what_came_since():
    first = start("A")
    queue.cancel(first)
    rescore([check("B")])
    queue.retry(first)
    finish_jobs()
    assert in_force() == ["AB", "AB"]


def test_the_removal_of_a_check_whose_rescore_was_cancelled_still_ends():
    first, _ = start("A"), start("B", remove=["A"])
    queue.cancel(first)
    finish_jobs()
    assert in_force() == ["B", "B"]


def test_a_change_that_a_later_rescore_put_on_view_is_done(django_capture_on_commit_callbacks):
    first, second = start("A"), start("B")
    with django_capture_on_commit_callbacks(execute=True):
        runner.run_to_end(second)
    queue.cancel(first)
    first.refresh_from_db()
    assert (first.state, in_force()) == ("done", ["AB", "AB"])


def test_a_rescore_that_going_back_overtook_is_only_kept(django_capture_on_commit_callbacks):
    start("A")
    with django_capture_on_commit_callbacks(execute=True):
        runner.run_to_end(rescoring.go_back(experiments.find("relay").current_run))
    finish_jobs()
    assert in_force() == ["", ""]
    assert [run["edits"] for run in runs()] == [["set A"], []]


@pytest.mark.parametrize("seed", range(8))
def test_in_any_order_exactly_the_changes_of_the_jobs_that_are_done_are_in_force(
    seed, django_capture_on_commit_callbacks
):
    chance, jobs, names = random.Random(seed), {}, iter("ABCD")
    filters = [{}, {"condition": ["summary"]}, {"condition": ["template"]}]
    for step in range(30):
        with django_capture_on_commit_callbacks(execute=True):
            if step % 4 == 0 and (name := next(names, None)):
                jobs[name] = start(name, where=chance.choice(filters))
            elif chance.random() < 0.3:
                chance.choice([queue.cancel, queue.retry])(chance.choice(list(jobs.values())))
            elif free := list(queue.claimable().order_by("pk")):
                runner.run(chance.choice(free).pk)
    finish_jobs()
    done = {
        n: job.run.where for n, job in jobs.items() if Job.objects.get(pk=job.pk).state == "done"
    }
    assert in_force() == [
        "".join(name for name, where in done.items() if where in ({}, own)) for own in filters[1:]
    ]


def test_dropping_a_run_deletes_its_verdicts_and_changes_no_other_run(client):
    rescore([check("A")])
    rescore([check("B")], where={"condition": ["template"]})
    third, second, first = runs()
    assert "deletes its 2 verdicts" in words(client.get(f"{PAGE}/runs/{second['id']}/drop/"))
    assert "Run 2" not in words(client.post(f"{PAGE}/runs/{second['id']}/drop/", follow=True))
    assert (runs(), Verdict.objects.count(), in_force()) == ([third, first], 4, ["A", "AB"])
    assert client.post(f"{API}/runs/{second['id']}/restore/").status_code == 404
    assert client.delete(f"{API}/runs/{second['id']}/").status_code == 404
    store([chain("b", "summary")])
    assert in_force() == ["A", "AB"]


@pytest.mark.django_db(transaction=True)
def test_dropping_a_run_gives_its_disk_back(client, monkeypatch):
    def size():
        on_sqlite = "SELECT page_count FROM pragma_page_count"
        on_postgresql = "SELECT pg_total_relation_size('handoff_verdict')"
        with connection.cursor() as cursor:
            cursor.execute(on_sqlite if connection.vendor == "sqlite" else on_postgresql)
            return cursor.fetchone()[0]

    monkeypatch.undo()
    store(chain(str(task)) for task in range(500))
    rescore([check("A")])
    before = size()
    client.delete(f"{API}/runs/{runs()[1]['id']}/")
    assert size() < before


def test_a_run_that_is_on_view_or_needed_by_a_job_is_not_dropped(client):
    rescore([check("A")])
    new, old = (f"{API}/runs/{run['id']}/" for run in runs())
    assert "on view" in client.delete(new).json()["detail"]
    going_back = client.post(f"{old}restore/").json()["id"]
    assert "job under way" in client.delete(old).json()["detail"]
    client.post(f"/api/v1/jobs/{going_back}/cancel/")
    assert client.delete(old).status_code == 204
    assert client.post(f"/jobs/{going_back}/retry/").status_code == 404
    assert in_force() == ["A", "A"]
