import gzip
import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handoff.models import Blob, Call, Chain, Experiment
from handoff.queries.jobs import upload_report
from handoff.store import blobs, chains
from scoring.format import dump, parse_chain
from tests.chains import as_lines, chain, store, table_rows, upload_files

pytestmark = pytest.mark.django_db
THREE = [chain("a"), chain("b"), chain("c", passes=False, claimed={"passed": True})]


def counts(upload):
    report = upload_report(upload)
    return report["status"], report["added"], report["skipped"]


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_an_upload_is_stored_scored_and_reported():
    report = upload_report(store(THREE))
    assert (report["added"], report["scored"], report["disagreements"]) == (3, 3, 1)
    [row] = table_rows()
    assert (row["passed"], row["scored"], row["claimed_passed"]) == (2, 3, 1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("again.jsonl", as_lines(THREE)),
        ("array.json", json.dumps(THREE[::-1], indent=2, sort_keys=True).encode()),
        ("object.json", json.dumps({"format": "handoff/1", "chains": THREE}).encode("utf-16")),
        ("lines.jsonl.gz", gzip.compress(as_lines(THREE))),
        ("all.zip", zipped({"r/1.jsonl": as_lines(THREE), "r/README.md": "", "r/.DS_Store": ""})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_same_chains_in_any_form_add_nothing(name, content):
    store(THREE)
    assert counts(upload_files({name: content})) == ("done", 0, 3)


def test_a_file_that_grew_adds_only_its_new_chains():
    store(THREE[:2])
    assert counts(store(THREE)) == ("done", 1, 2)


def test_identical_repeats_in_a_file_are_all_kept_once():
    assert counts(store([chain()] * 3)) == ("done", 3, 0)
    assert counts(store([chain()] * 4)) == ("done", 1, 3)


def test_two_copies_of_a_file_in_one_upload_count_once():
    upload = upload_files({"r/a.jsonl": as_lines(THREE), "r/b.jsonl": as_lines(THREE)})
    assert counts(upload) == ("done", 3, 3)


def test_other_content_under_the_same_identity_is_a_further_repeat_and_is_reported(client):
    store([chain(id="x")])
    again = store([chain(id="x", passes=False)])
    [note] = upload_report(again)["notes"]
    assert "Every figure pools them" in client.get(again.get_absolute_url()).text
    assert "further repeats" in note["message"]
    assert note["message"].endswith(": 1.")
    assert [(row["passed"], row["scored"]) for row in table_rows()] == [(1, 2)]
    more = [chain(id=label, answer=answer) for label in "xy" for answer in "ab"]
    [note] = upload_report(store([*more, chain(id="z")]))["notes"]
    assert note["message"].endswith(": 3.")


def test_replace_swaps_only_the_chains_that_changed():
    store([chain("a"), chain("b"), chain("c")])
    report = upload_report(store([chain("a"), chain("b", passes=False)], replace=True))
    assert [note["message"] for note in report["notes"]] == ["Stored chains replaced: 1."]
    assert [(row["task"], row["passed"]) for row in table_rows(by="task")] == [
        ("a", 1),
        ("c", 1),
        ("b", 0),
    ]


def test_one_id_under_two_models_is_two_chains_and_1_is_the_same_task_as_text():
    store([chain(1, id="x", model="small"), chain("1", id="x", model="large")])
    assert [(row["task"], row["chains"]) for row in table_rows(by="task")] == [("1", 2)]


def test_ids_past_the_exact_floats_stay_apart(client):
    store([chain(id=2**53), chain(id=2**53 + 1)])
    listed = client.get("/api/v1/experiments/relay/chains/").json()["results"]
    assert [each["id"] for each in listed] == ["9007199254740992", "9007199254740993"]


def test_a_bad_line_is_named_and_the_others_are_kept():
    content = as_lines(THREE[:1]) + b'{"calls": [{"stage": "A"}]}\n' + as_lines(THREE[1:])[:-30]
    report = upload_report(upload_files({"run.jsonl": content}))
    assert (report["status"], report["added"]) == ("done", 2)
    first, second = (problem["text"] for problem in report["problems"])
    assert first.startswith("run.jsonl: line 2: calls[0].output: missing")
    assert second.startswith("run.jsonl: line 4, column ")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(THREE, indent=1).encode()[:-200], "cut off"),
        (b"", "empty"),
        (b"[]", "no chains"),
        (b'[{"question": "?", "reply": "!"}]', "mapping"),
    ],
    ids=["cut off", "empty", "no chains", "unknown"],
)
def test_a_bad_file_fails_with_its_cause_is_kept_and_changes_nothing(content, cause):
    store(THREE)
    before = table_rows()
    upload = upload_files({"bad.json": content})
    report = upload_report(upload)
    assert report["status"] == "failed"
    assert cause in report["problems"][0]["text"]
    assert table_rows() == before
    assert blobs.sources_of(upload)[0].open().read() == content


def test_odd_values_are_stored_and_shown_and_the_bytes_stay_as_they_were(client):
    odd = chain("a\0b", calls=[{"output": "x\0\ud800y", "latency_ms": float("nan")}])
    content = as_lines([odd | {"scores": {"q": float("inf")}}, chain(scores={"q": 0.5})])
    upload = upload_files({"odd.jsonl": content})
    assert blobs.sources_of(upload)[0].open().read() == content
    [row] = client.get("/api/v1/experiments/relay/table/").json()["rows"]
    assert (row["chains"], row["latency_ms"], row["scores"]["q"]["mean"]) == (2, None, 0.5)
    page = client.get("/api/v1/experiments/relay/chains/").json()["results"][0]["page"]
    assert "x\ufffd\ufffdy" in client.get(page).text


def test_an_api_key_is_masked_on_pages_and_in_exports(client):
    store([chain(settings={"headers": {"Authorization": "Bearer hunter2"}, "api_key": "hunter2"})])
    page = client.get("/api/v1/experiments/relay/chains/").json()["results"][0]["page"]
    exported = client.get("/api/v1/experiments/relay/export/").getvalue().decode()
    for shown in (client.get(page).text, client.get(f"{page}json/").text, exported):
        assert "[masked]" in shown
        assert "hunter2" not in shown


def test_bytes_are_kept_once_and_read_back_across_chunks(monkeypatch):
    monkeypatch.setattr(blobs, "CHUNK_BYTES", 101)
    content = zipped({"chunked.jsonl": as_lines(THREE)})
    assert counts(upload_files({"a.zip": content})) == ("done", 3, 0)
    upload_files({"b.zip": content})
    assert Blob.objects.get().chunks.count() > 2


def test_an_input_that_repeats_the_last_handoff_is_stored_once():
    store([chain()])
    inputs = Call.objects.order_by("position").values_list("input", flat=True)
    assert list(inputs) == ["Plan it for Friday.", None, None]


@pytest.mark.parametrize(
    ("files", "slugs"),
    [
        ({"My Run.v2.jsonl": as_lines(THREE)}, ["my-run.v2"]),
        ({"trial/a/x.jsonl": as_lines(THREE)}, ["trial"]),
        ({"x.jsonl": as_lines([chain(experiment="one"), chain(experiment="two")])}, ["one", "two"]),
    ],
)
def test_an_experiment_is_named_by_the_chains_or_else_by_the_file(files, slugs):
    assert upload_report(upload_files(files, experiment=None))["experiments"] == slugs


def test_many_batches_lose_and_double_nothing():
    many = [chain(f"t{n}", passes=n % 4 > 0) for n in range(1_203)]
    assert counts(store(many)) == ("done", 1_203, 0)
    assert [(row["passed"], row["scored"]) for row in table_rows()] == [(902, 1_203)]


texts = st.text(max_size=4)
calls = st.fixed_dictionaries(
    {"output": st.sampled_from(["", "x", "y"]) | texts},
    optional={
        "input": st.sampled_from(["", "x", "y"]),
        "handoff": st.sampled_from(["", "x"]),
        "stage": texts,
        "tokens_in": st.integers(0, 9),
        "scores": st.dictionaries(texts, st.floats(-1, 1), max_size=2),
        "activity": st.just([{"kind": "reasoning", "text": "hm"}]),
        "own": st.integers() | texts,
    },
)
checks = st.fixed_dictionaries({}, optional={"name": texts, "claimed": st.booleans()})


@settings(max_examples=30)
@given(
    st.fixed_dictionaries(
        {"calls": st.lists(calls, max_size=4)},
        optional={"answer": texts, "checks": st.lists(checks, max_size=3), "own": st.integers()},
    )
)
def test_any_chain_comes_back_from_the_store_as_it_went_in(data):
    Experiment.objects.all().delete()
    store([data])
    assert list(chains.load_json(Chain.objects.all()).values()) == [dump(parse_chain(data))]
