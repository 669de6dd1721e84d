"""Replace hides, and removing brings back."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from handoff.jobs import queue, scoring, uploads
from handoff.jobs.importing import start_import
from handoff.models import Chain, Review, Upload
from handoff.queries import experiments
from handoff.queries.jobs import upload_report
from handoff.readers.sources import from_bytes
from handoff.tracks import results
from scoring.score import score_chain
from tests.chains import as_lines, chain, finish_jobs, interrupt, rescore, store, upload_files
from tests.history.support import note, notes, table, words

pytestmark = pytest.mark.django_db
API = "/api/v1/experiments/relay"
FIRST = [chain("a"), chain("b", passes=False, answer="withdrawn")]
BEFORE, AFTER = [("a", 1, 1), ("b", 1, 0)], [("a", 1, 1), ("b", 1, 1)]


def counts(upload):
    report = upload_report(upload)
    return [report[name] for name in ("added", "skipped", "replaced", "scored")]


def test_removing_a_correction_brings_the_first_version_back_with_its_note(client):
    store(FIRST)
    note("Looks wrong.", task="b")
    first_version = Chain.objects.get(task="b").pk
    correction = store([chain("b")], replace=True)
    assert (table(), notes()) == (AFTER, [("b", "Looks wrong.")])
    assert client.delete(f"/api/v1/uploads/{correction.pk}/").json() == {"removed": 1}
    assert (table(), notes()) == (BEFORE, [("b", "Looks wrong.")])
    assert Chain.objects.get(task="b").pk == first_version


def test_a_replaced_chain_is_nowhere_to_be_seen(client):
    store(FIRST)
    hidden = Chain.objects.get(task="b").pk
    assert client.get(f"{API}/chains/?q=withdrawn").json()["count"] == 1
    store([chain("b")], replace=True)
    assert client.get(f"{API}/chains/").json()["count"] == 2
    assert client.get(f"{API}/chains/?q=withdrawn").json()["count"] == 0
    assert b"withdrawn" not in client.get(f"{API}/export/").getvalue()
    assert client.get("/api/v1/experiments/").json()["experiments"][0]["chains"] == 2
    for part in ("", "json/"):
        assert client.get(f"/experiments/relay/chains/{hidden}/{part}").status_code == 404
    assert queue.progress(rescore([{"name": "any", "rule": {"type": "length"}}])) == (2, 2)


def test_a_chain_comes_back_with_a_verdict_of_the_run_on_view(client):
    store(FIRST)
    correction = store([chain("b")], replace=True)
    rescore([{"name": "day", "rule": {"type": "contains", "value": "withdrawn"}}])
    uploads.remove(correction)
    assert "These results are partial" in client.get("/experiments/relay/").text
    finish_jobs()
    assert table() == [("a", 1, 0), ("b", 1, 1)]
    assert "These results are partial" not in client.get("/experiments/relay/").text
    assert experiments.find("relay").runs.count() == 2


def test_of_two_corrections_either_can_be_removed():
    store(FIRST)
    second, third = (store([chain("b", answer=a)], replace=True) for a in ("Friday", "no day"))
    uploads.remove(second)
    assert Chain.objects.get(task="b").answer == "no day"
    uploads.remove(third)
    assert Chain.objects.get(task="b").answer == "withdrawn"
    assert Chain.stored.count() == 2


def test_chains_with_neither_id_nor_task_replace_nothing():
    store([chain(None, answer=text) for text in "abc"])
    report = upload_report(store([chain(None, answer="d")], replace=True))
    assert Chain.objects.count() == 4
    assert [n["message"] for n in report["notes"]] == [
        "Chains with neither id nor task, which replace nothing: 1."
    ]


def test_hosted_runs_stay_hosted_whatever_replaces_them_or_is_removed(client):
    _, hosted = results.store("audit", results.Result.of(chain(id="run-1"), score_chain))
    export = client.get("/api/v1/experiments/audit/export/").getvalue()
    edited = json.loads(export)["chains"][0] | {"answer": "forged"}
    for content in (export, as_lines([edited])):
        upload = upload_files({"export.json": content}, "audit", replace=True)
        assert [each.pk for each in results.hosted("audit")] == [hosted]
        uploads.remove(upload)
        assert [each.pk for each in Chain.objects.all()] == [hosted]


def test_a_report_has_todays_counts():
    first, copy = store(FIRST), store(FIRST)
    correction = store([chain("a"), chain("b")], replace=True)
    assert list(map(counts, (first, copy, correction))) == [
        [1, 0, 1, 1],
        [0, 1, 1, 0],
        [1, 1, 0, 1],
    ]
    uploads.remove(correction)
    assert list(map(counts, (first, copy))) == [[2, 0, 0, 2], [0, 2, 0, 0]]
    uploads.remove(first)
    assert counts(copy) == [2, 0, 0, 2]


def test_a_cancelled_replace_changes_nothing_until_it_is_resumed(client, monkeypatch):
    monkeypatch.setattr(scoring, "BATCH_CHAINS", 1)
    store(FIRST)
    lines = as_lines([chain("b"), chain("a")])
    upload = start_import([from_bytes("fixed.jsonl", lines)], "relay", replace=True)
    interrupt(upload.job, 2, lambda: queue.cancel(upload.job))
    assert (upload_report(Upload.objects.get(pk=upload.pk))["waiting"], table()) == (1, BEFORE)
    client.post(f"/uploads/{upload.pk}/resume/")
    finish_jobs()
    assert table() == AFTER


def ask(client, chains):
    file = SimpleUploadedFile("fixed.jsonl", as_lines(chains))
    fields = {"file": file, "experiment": "relay", "replace": "true", "ask": "true"}
    page = client.post("/api/v1/uploads/", fields).json()["page"]
    finish_jobs()
    return page


@pytest.mark.parametrize(
    ("answer", "expected"), [({"replace": ""}, AFTER), ({}, [("a", 1, 1), ("b", 2, 1)])]
)
def test_the_page_asks_before_it_replaces_and_takes_one_answer(client, answer, expected):
    store(FIRST)
    note("Looks wrong.", task="b")
    page = ask(client, [chain("a"), chain("b")])
    assert "Replace 1 stored chain, with 1 note?" in words(client.get(page))
    assert "is not counted until" in client.get("/experiments/relay/").text
    assert table() == BEFORE
    for given in (answer, {} if answer else {"replace": ""}):
        client.post(f"{page}decide/", given)
        finish_jobs()
        assert table() == expected


def test_nothing_is_asked_where_nothing_would_be_replaced(client):
    store(FIRST)
    assert "Done." in words(client.get(ask(client, [chain("c")])))
    assert table() == [*BEFORE, ("c", 1, 1)]


def test_the_page_says_what_a_removal_touches(client):
    store(FIRST)
    correction = store([chain("a"), chain("b"), chain("c")], replace=True)
    note("Stays.", task="a")
    note("New.", task="c")
    said = words(client.get(f"/uploads/{correction.pk}/remove/"))
    for part in ("2 chains leave", "1 chain that it replaced comes back", "1 note on the chains"):
        assert part in said
    client.post(f"/uploads/{correction.pk}/remove/")
    assert Review.objects.count() == 2
    store([chain("c")])
    assert notes() == [("a", "Stays."), ("c", "New.")]


def test_deleting_an_experiment_deletes_its_hidden_chains_too(client):
    store(FIRST)
    store([chain("b")], replace=True)
    client.delete(f"{API}/?confirm=relay")
    assert not Chain.stored.exists()
