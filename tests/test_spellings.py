import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.models import Chain
from handoff.queries import experiments, history
from handoff.queries.results import load
from handoff.queries.selection import Selection
from handoff.store import spellings
from scoring.spellings import MERGED, Merges, find_alike
from tests.chains import as_lines, chain, rescore, store, table_rows, upload_files

pytestmark = pytest.mark.django_db
PAGE, API = "/experiments/relay/", "/api/v1/experiments/relay/"
NOTICE = "differ only in case, width or a final full stop"
CHAINS = [
    chain("a", "summary.", passes=False),
    chain("b", "Summary"),
    chain("c", "Summary"),
    *(chain(task, "template") for task in "abc"),
]


def decide(client, action, factor="condition", **more):
    return client.post(f"{PAGE}spellings/", {"action": action, "factor": factor, **more})


def counts(slug="relay", by="condition"):
    return {row[by]: (row["passed"], row["chains"]) for row in table_rows(slug, by)}


@pytest.mark.parametrize(
    ("labels", "is_alike"),
    [
        (["Summary", "summary.", "ＳＵＭＭＡＲＹ"], True),
        (["ガイド。", "ｶﾞｲﾄﾞ"], True),
        ([True, "True"], True),
        ([1, "1"], False),
        (["v1.5", "v15"], False),
        (["x²", "x2"], False),
        (["resume", "résumé"], False),
    ],
)
def test_only_case_width_and_a_final_stop_make_labels_alike(labels, is_alike):
    found = find_alike([({"style": label}, 1) for label in labels], {})
    assert [len(group) for alike in found for group in alike.groups] == [len(labels)] * is_alike


@given(st.lists(st.text("aAａ.。 ß", min_size=1, max_size=3), max_size=8))
def test_merging_leaves_nothing_alike_and_a_second_merge_changes_nothing(labels):
    found = find_alike([({"f": label}, 1) for label in labels], {})
    merges = Merges({MERGED: {a.factor: [next(iter(g)) for g in a.groups] for a in found}})
    once = [merges.applied_to({"f": label}) for label in labels]
    assert find_alike([(levels, 1) for levels in once], {}) == []
    assert list(map(merges.applied_to, once)) == once


def test_a_merge_reaches_every_view_changes_no_chain_and_is_undone(client):
    store(CHAINS)
    stored, before = list(Chain.objects.order_by("pk").values()), counts()
    assert NOTICE in client.get(PAGE).text
    for _ in range(2):
        assert decide(client, "merge").url == PAGE
    assert NOTICE not in client.get(PAGE).text
    assert counts() == {"Summary": (2, 3), "template": (3, 3)}
    listed = client.get(f"{API}chains/", {"where": "condition=summary."}).json()["results"]
    assert [each["condition"] for each in listed] == ["Summary"] * 3
    for asked in ({}, {"baseline": "summary."}, {"pairs": "summary.:template"}):
        (compared,) = client.get(f"{API}compare/", asked).json()["comparisons"]
        assert (compared["a"], compared["pairs"]) == ("Summary", 3)
    tidy = client.get(f"{API}export/", {"rows": "chains"}).getvalue().decode("utf-8-sig")
    assert {row["condition"] for row in csv.DictReader(io.StringIO(tidy))} == set(counts())
    assert list(Chain.objects.order_by("pk").values()) == stored
    assert "other spellings count as" in client.get(f"{PAGE}settings/").text
    decide(client, "undo", label="Summary")
    assert (counts(), experiments.find("relay").details) == (before, {})


def test_a_merge_holds_for_later_uploads_and_travels_with_the_export(client):
    store(CHAINS)
    decide(client, "merge")
    store([chain("d", "SUMMARY")])
    assert counts()["Summary"] == (3, 4)
    assert spellings.undecided(experiments.find("relay")) == []
    exported = client.get(f"{API}export/").getvalue()
    upload_files({"e.json": exported}, "copy")
    assert counts("copy") == counts()
    assert upload_files({"e.json": exported}).added == 0


def test_labels_kept_apart_are_mentioned_again_only_for_a_new_spelling(client):
    store(CHAINS)
    decide(client, "apart")
    assert (len(counts()), NOTICE in client.get(PAGE).text) == (3, False)
    assert "are kept apart" in client.get(f"{PAGE}settings/").text
    store([chain("d", "SUMMARY")])
    assert NOTICE in client.get(PAGE).text


def test_models_merge_in_every_stage_and_tasks_pair(client):
    calls = [{"output": "Friday", "model": name} for name in ("Small", "small")]
    store([chain("Venue"), chain("venue.", model=None, calls=calls), chain(None)])
    experiment = experiments.find("relay")
    assert spellings.undecided(experiment) == load(experiment).alike
    decide(client, "merge", "model")
    assert counts(by="model") == counts(by="model.A") == {"small": (3, 3)}
    assert list(counts(by="route")) == ["small → small → small", "small → small"]
    assert len(counts(by="task")) == 3
    decide(client, "merge", "task")
    assert counts(by="task") == {"Venue": (2, 2), None: (1, 1)}


def test_a_rescore_within_a_merged_level_covers_each_spelling(client):
    store(CHAINS)
    decide(client, "merge")
    results = load(experiments.find("relay"))
    where = history.scope_of(Selection.parse(results, ["condition=Summary"]), results)
    rescore([{"name": "day", "rule": {"type": "contains", "value": "soon"}}], where=where)
    assert counts() == {"Summary": (1, 3), "template": (3, 3)}


def test_one_experiments_merge_leaves_anothers_chains_alone(client):
    store(CHAINS)
    store(CHAINS, "other")
    decide(client, "merge")
    results = load(*map(experiments.find, ["relay", "other"]))
    assert results.levels("condition").among(["summary."]).nonzero()[0].tolist() == [6]


@pytest.mark.parametrize("given", [7, {"condition": "x"}, {"condition": [None, {}, 3]}])
def test_a_header_with_other_content_under_that_name_does_no_harm(client, given):
    upload_files({"e.json": json.dumps({MERGED: given, "chains": CHAINS}).encode()})
    assert (len(counts()), client.get(f"{PAGE}settings/").status_code) == (3, 200)


def test_a_decision_is_checked_and_returns_only_to_this_site(client):
    store(CHAINS)
    assert decide(client, "melt").status_code == 400
    assert decide(client, "merge", back=f"{PAGE}table/?by=task").url == f"{PAGE}table/?by=task"
    assert decide(client, "undo", back="//example.org/").url == PAGE


def test_commands_say_so_and_merge(product, tmp_path):
    (path := tmp_path / "relay.jsonl").write_bytes(as_lines(CHAINS))
    named = "counted apart: “Summary” and “summary.”. `handoff merge relay`"
    assert named in product.run("import", path, "--experiment", "relay").stderr
    assert named in product.run("table", "relay").stderr
    assert "“summary.” merged into “Summary”" in product.run("merge", "relay").stderr
    table = product.run("table", "relay", "--format", "json")
    assert (len(json.loads(table.stdout)["rows"]), table.stderr) == (2, "")
    product.run("merge", "relay", "--undo")
    assert len(product.json("table", "relay")["rows"]) == 3
