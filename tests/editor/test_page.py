"""The mapping editor's page, and the routes that say the same."""

import html
import json
import re

import pytest
from django.utils.html import strip_tags

from handoff.jobs.importing import start_import
from handoff.models.mappings import SavedMapping
from handoff.queries import experiments
from handoff.readers.sources import from_bytes
from handoff.store import spellings
from tests.chains import as_lines, chain, finish_jobs, map_again, rescore, store, upload_files
from tests.editor.support import address, dismissing, form_of, imported, parcel_files, parcels
from tests.history.support import BY_ARM, ROWS, table, words

pytestmark = pytest.mark.django_db
JSON = "application/json"


def redrawn(client, upload, mapping, **fields):
    sent = {"mapping": json.dumps(mapping), **fields}
    drawn = client.post(f"{address(upload)}redraw/", sent).json()
    return {name: " ".join(html.unescape(strip_tags(text)).split()) for name, text in drawn.items()}


def previewed(client, upload, **body):
    return client.post(f"/api/v1/uploads/{upload.pk}/preview/", body, JSON).json()


def test_a_doubt_stops_the_import_until_it_is_dismissed_and_is_never_stored(client):
    upload = parcels()
    page = client.get(address(upload))
    refused = client.post(address(upload), form_of(page))
    assert refused.status_code == 400
    assert "Answer or dismiss each doubt" in refused.text
    upload.refresh_from_db()
    assert (upload.mapping, SavedMapping.objects.count()) == (None, 0)

    pasted = json.dumps(json.loads(form_of(page)["mapping"]) | {"doubts": ["Is it so?"]})
    form = form_of(page) | dismissing(page.text) | {"mapping": pasted}
    assert client.post(address(upload), form).status_code == 302
    upload.refresh_from_db()
    assert "doubts" not in upload.mapping
    assert SavedMapping.objects.get().mapping == upload.mapping


def test_dismissing_one_doubt_does_not_dismiss_the_next_that_an_edit_brings(client):
    upload = parcels()
    page = client.get(address(upload))
    silent = json.loads(form_of(page)["mapping"]) | {"stages": []}
    form = form_of(page) | dismissing(page.text) | {"mapping": json.dumps(silent)}
    assert "not be shown as a stage" in client.post(address(upload), form).context["refusal"]


def test_choosing_another_answer_settles_its_question_and_keeps_other_edits(client):
    upload = parcels()
    form = form_of(client.get(address(upload)))
    own = json.loads(form["mapping"]) | {"model": "'tiny'", "experiment": "moves"}
    asked = {"mapping": json.dumps(own), "question": "pass"}
    offered = client.post(f"{address(upload)}rivals/", asked).json()["rivals"]
    mapping, key = re.search(r'data-mapping="(.*?)" data-settles="(\w+)"', offered, re.S).groups()
    chosen = form | {"mapping": html.unescape(mapping), "settled": key}
    assert client.post(address(upload), chosen).status_code == 302
    finish_jobs()
    passes = {"correct": 7, "passed": 10}[own["claimed"]["passed"]]
    assert table("moves", "model") == [("tiny", 12, passes)]


@pytest.mark.parametrize(
    ("route", "fields", "cause"),
    [
        ("rivals", {"question": "why"}, "`question`"),
        ("rivals", {"question": "run", "mapping": "{"}, "line 1"),
        ("redraw", {"reading": "-1"}, "`reading`"),
        ("redraw", {"reading": "3", "how": "text", "place": '["task"]'}, "no longer fits"),
        ("redraw", {"how": "text", "place": "7"}, "`place`"),
    ],
)
def test_a_bad_request_names_its_cause(client, route, fields, cause):
    reply = client.post(f"{address(parcels())}{route}/", {"mapping": "{}"} | fields)
    assert reply.status_code == 400
    assert cause in reply.json()["detail"]


def test_the_preview_applies_the_experiments_checks_and_merged_labels(client):
    store([chain("x", "Short"), chain("y", "Short"), chain("z", "short.")])
    spellings.decide(experiments.find("relay"), None, merge=True)
    rescore([{"name": "said", "rule": {"type": "regex", "pattern": "one|two"}}])
    upload = upload_files({"runs.csv": ROWS}, None)

    alone = redrawn(client, upload, BY_ARM)
    assert "All 2 1/2" in alone["preview"]
    assert "checks of the experiment" not in alone["questions"]
    inside = redrawn(client, upload, BY_ARM, experiment="Relay")
    assert "All 2 2/2" in inside["preview"]
    assert "The checks of the experiment relay decide 2 of 2 pass" in inside["questions"]
    assert "2/2" in redrawn(client, upload, BY_ARM | {"experiment": "relay"})["preview"]
    [row] = previewed(client, upload, mapping=BY_ARM, experiment="relay")["rows"]
    assert (row["levels"], row["passed"]) == ({"condition": "Short"}, 2)

    map_again(upload, BY_ARM)
    assert (table()[:2], table(by="condition")) == ([("a", 1, 1), ("b", 1, 1)], [("Short", 5, 2)])


def test_the_preview_folds_reasoning_away_as_a_transcript_does(client):
    upload = upload_files({"runs.csv": ROWS.replace(b"one", b"<think>two?</think>one")})
    preview = redrawn(client, upload, BY_ARM)["preview"]
    assert "Wrote Reasoning two? one" in preview


def test_labels_that_are_spelt_alike_are_pointed_out(client):
    upload = upload_files({"runs.csv": ROWS + "c,Ｓhort.,z,no,three\n".encode()})
    assert "counted apart: “short” and “Ｓhort.”" in redrawn(client, upload, BY_ARM)["preview"]


def test_a_mapping_that_was_offered_is_saved_under_a_new_name(client):
    imported(client, parcels())
    first = SavedMapping.objects.get()
    second = parcels(parcels=["desk", "lamp"])
    assert form_of(client.get(address(second)))["save_as"] == "parcels 2"
    assert imported(client, second).status_code == 302
    assert SavedMapping.objects.count() == 1

    changed = first.mapping | {"model": "'tiny'"}
    imported(client, second, mapping=json.dumps(changed))
    saved = {each.name: each.mapping for each in SavedMapping.objects.all()}
    assert saved == {"parcels": first.mapping, "parcels 2": changed}


@pytest.mark.parametrize(("offered", "names"), [("parcels", 2), ("parcels 2", 1)])
def test_only_a_name_that_was_typed_replaces_a_saved_mapping(client, offered, names):
    upload = parcels()
    SavedMapping.objects.create(name="parcels", mapping=BY_ARM)
    imported(client, upload, save_as="parcels", offered_name=offered)
    assert SavedMapping.objects.count() == names
    assert (SavedMapping.objects.get(name="parcels").mapping == BY_ARM) == (names == 2)


def test_a_known_format_that_was_mapped_can_be_read_as_it_is_again(client):
    known, unknown = store([chain()]), upload_files({"runs.csv": ROWS}, "rows", mapping=BY_ARM)
    way_back = f"/uploads/{known.pk}/as-it-is/"
    assert way_back not in client.get(address(known)).text
    map_again(known, {"task": "model", "stages": {"each": "calls", "output": "output"}})
    assert way_back in client.get(address(known)).text
    assert "as-it-is" not in client.get(address(unknown)).text
    client.post(way_back)
    finish_jobs()
    assert table() == [("venue", 1, 1)]


@pytest.mark.parametrize(
    ("stored", "said"), [(0.75, "matches the total"), (0.25, "differs from 1")]
)
def test_the_files_own_total_is_held_against_the_table(client, stored, said):
    runs = [{"id": n, "response": f"It is box {n}.", "correct": n < 6} for n in range(8)]
    summary = json.dumps({"accuracy": stored}).encode()
    upload = upload_files({"r/runs.jsonl": as_lines(runs), "r/summary.json": summary})
    assert f"The preview {said}" in words(client.get(address(upload)))
    [total] = client.get(f"/api/v1{address(upload)}").json()["totals"]
    assert (total["stored"], total["found"], total["matches"]) == (stored, 0.75, stored == 0.75)


def test_many_scores_and_factors_leave_a_short_table_that_hides_none_in_silence(client):
    runs = [
        {f"s{k}": k + n for k in range(30)} | {f"f{k}": n >> k & 1 for k in range(7)} | {"c": "x"}
        for n in range(128)
    ]
    mapping = {
        "condition": "c",
        "factors": {f"f{k}": f"f{k}" for k in range(7)},
        "scores": {f"s{k}": f"s{k}" for k in range(30)},
    }
    said = redrawn(client, upload_files({"r.jsonl": as_lines(runs)}), mapping)["preview"]
    assert "f0f1f2f3f4f5Runss0s1s20" in said.replace(" ", "")
    for part in ("no column here: f6.", "The same in every run: condition x.", "s29 92.5 n=128"):
        assert part in said


def test_a_preview_of_a_sample_says_why_its_counts_differ(client, monkeypatch):
    monkeypatch.setattr("handoff.readers.mapping.excerpt.MAX_RECORDS", 60)
    long = ROWS + b"".join(b"%d,x,y,no,z\n" % n for n in range(98))
    upload = upload_files({"long.csv": long, "short.csv": ROWS})
    assert (
        "covers the whole upload"
        in redrawn(client, upload, BY_ARM | {"files": "short.csv"})["preview"]
    )
    drawn = redrawn(client, upload, BY_ARM | {"files": "long.csv"})
    assert "100 runs" in drawn["questions"]
    assert "Only 30 runs" in drawn["preview"]
    assert "All 30" not in drawn["preview"]


def test_the_routes_give_doubts_answers_and_choices(client):
    upload = parcels()
    found = client.get(f"/api/v1{address(upload)}").json()
    assert ("doubts" in found["draft"], found["mapping"], found["saved"]) == (False, None, [])
    assert [doubt["question"] for doubt in found["doubts"]] == ["pass"]
    assert [answer["question"] for answer in found["answers"]] == ["run", "varied", "pass"]
    choice = next(each for each in found["choices"] if each["question"] == "pass")
    assert {found["answers"][2]["counts"], choice["counts"]} == {"10 of 12 pass", "7 of 12 pass"}
    tried = previewed(client, upload, mapping=choice["mapping"], choices=False)
    assert (tried["answers"][2]["counts"], tried["choices"]) == (choice["counts"], [])
    assert previewed(client, upload)["choices"] == found["choices"]


def test_a_field_that_becomes_the_condition_keeps_its_name_on_pages_and_in_an_export(client):
    files = {n: x.replace(b'"condition"', b'"strategy"') for n, x in parcel_files().items()}
    imported(client, upload_files(files, "named"), experiment="named")
    finish_jobs()
    page = client.get("/experiments/named/").text
    assert "Pass rate by strategy" in page and "by condition" not in page
    for tab in ("settings/results", "facts", "chains", "table", "compare/charts"):
        assert "strategy" in client.get(f"/experiments/named/{tab}/").text
    assert "strategy: call" in client.get("/experiments/named/?where=condition=call").text
    table = client.get("/api/v1/experiments/named/table/?by=condition&format=csv").text
    assert table.startswith("condition,")
    export = b"".join(client.get("/api/v1/experiments/named/export/").streaming_content)
    upload_files({"again.json": export}, "again")
    assert "Pass rate by strategy" in client.get("/experiments/again/").text

    other = {"task": "x", "condition": "own", "calls": [], "claimed": {"passed": True}}
    upload_files({"more.jsonl": as_lines([other])}, "named")
    assert "Pass rate by condition" in client.get("/experiments/named/").text


@pytest.mark.parametrize(
    ("files", "name"),
    [
        (["relay_long.csv", "relay_lost.csv", "README.md"], "relay"),
        (["debate.csv", "alone.csv"], "alone and debate"),
        (["c.csv", "b.csv", "a.csv"], "a and 2 more"),
        (["runs/a.csv", "runs/b.csv"], "runs"),
    ],
)
def test_several_files_from_the_page_are_named_for_all_of_them(files, name):
    sources = [from_bytes(file, b"task,ok\na,yes\n") for file in files]
    assert start_import(sources, ask=True).name == name
    assert start_import(sources).name == re.split("[./]", files[0])[0]
