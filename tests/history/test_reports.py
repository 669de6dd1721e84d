"""What an upload's report and the overview say."""

import json

import pytest

from handoff.cli.importing import about_files
from handoff.jobs import queue, scoring
from handoff.jobs.importing import start_import
from handoff.queries.jobs import upload_report
from handoff.readers.sources import from_bytes
from tests.chains import as_lines, chain, finish_jobs, interrupt, upload_files
from tests.history.support import table, words

pytestmark = pytest.mark.django_db
CHAT = [{"role": "user", "content": "When?"}, {"role": "assistant", "content": "Friday."}]
MIXED = {
    "all/README.md": b"Notes",
    "all/chat.json": json.dumps(CHAT).encode(),
    "all/relay.jsonl": as_lines([chain(task, experiment="relay") for task in "ab"]) + b"{oops\n",
    "all/odd.json": b'[{"question": "?"}]',
}


@pytest.mark.parametrize(
    ("name", "content"), [("a.json", b'{"cut'), ("a.zip", b"PK\3\4"), ("README.md", b"Notes")]
)
def test_no_experiment_is_named_after_a_file_that_was_not_read(name, content):
    checks = [{"name": "any", "rule": {"type": "length"}}]
    good = json.dumps({"format": "handoff/1", "checks": checks, "chains": [chain()]}).encode()
    upload = upload_files({name: content, "good.json": good}, None)
    assert (upload_report(upload)["experiments"], upload.name) == (["good"], "good")
    assert upload.experiments.get().current_run.checks[0]["name"] == "any"


def test_the_overview_of_a_cancelled_import_offers_to_resume_or_remove(client, monkeypatch):
    monkeypatch.setattr(scoring, "BATCH_CHAINS", 1)
    upload = start_import([from_bytes("runs.jsonl", as_lines(map(chain, "abc")))], "relay")
    interrupt(upload.job, 2, lambda: queue.cancel(upload.job))
    page = client.get("/experiments/relay/")
    assert "These results are partial. The import of “runs” was cancelled." in words(page)
    assert all(f"/uploads/{upload.pk}/{way}/" in page.text for way in ("resume", "remove"))
    client.post(f"/uploads/{upload.pk}/resume/")
    finish_jobs()
    assert table() == [(task, 1, 1) for task in "abc"]
    assert "partial" not in words(client.get("/experiments/relay/"))


def test_importing_the_same_files_again_makes_up_for_a_cancelled_import(client):
    content = as_lines([chain()])
    upload = start_import([from_bytes("runs.jsonl", content)], "relay")
    interrupt(upload.job, 2, lambda: queue.cancel(upload.job))
    upload_files({"runs.jsonl": as_lines([chain("other")])})
    assert "partial" in words(client.get("/experiments/relay/"))
    upload_files({"runs.jsonl": content})
    assert "partial" not in words(client.get("/experiments/relay/"))


def test_each_file_is_listed_with_its_format_experiment_chains_and_problems(client):
    upload = upload_files(MIXED, None)
    listed = client.get(f"/api/v1/uploads/{upload.pk}/").json()["files"]
    assert [tuple(row.values()) for row in listed] == [
        ("all/relay.jsonl", "handoff/1", "relay", 2, 1),
        ("all/odd.json", None, None, 0, 1),
        ("all/chat.json", "message list", "all", 1, 0),
        ("all/README.md", None, None, 0, 0),
    ]
    assert "all/chat.json message list all 1 0" in words(client.get(upload.get_absolute_url()))
    assert list(about_files(upload))[:2] == [
        "all/relay.jsonl: handoff/1, 2 chains for relay, 1 problem",
        "all/odd.json: not read, 1 problem",
    ]


def test_many_files_are_summed_up_and_listed_by_the_page(client):
    files = {f"r/{n:03}.jsonl": as_lines([chain(n)]) for n in range(104)} | {"r/z.json": b"{"}
    upload = upload_files(files)
    first, second = (client.get(f"/api/v1/uploads/{upload.pk}/?page={n}").json() for n in (1, 2))
    assert (len(first["files"]), len(second["files"])) == (100, 5)
    assert first["files"][0]["file"] == "r/z.json"
    assert [(row["files"], row["chains"]) for row in first["formats"]] == [(104, 104), (1, 0)]
    assert "104 files handoff/1 relay 104 0" in words(client.get(upload.get_absolute_url()))
    assert list(about_files(upload)) == [
        "104 files: handoff/1, 104 chains for relay",
        "1 file: not read, 1 problem",
    ]


def test_the_same_file_under_another_mapping_is_pointed_out_unless_it_replaces_the_first():
    def warned(**options):
        upload = upload_files({"r.jsonl": as_lines([{"q": 1, "a": "x", "b": "y"}])}, **options)
        return any("may count twice" in note["message"] for note in upload_report(upload)["notes"])

    first, second = ({"task": "q", "stages": {"output": field}} for field in "ab")
    assert [warned(mapping=first), warned(mapping=first)] == [False, False]
    assert not warned(mapping=second, experiment="other")
    assert not warned(mapping=second, replace=True)
    assert warned(mapping=first | {"condition": "'again'"})
