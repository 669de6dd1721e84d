"""An upload that is read another way keeps its place in the order, and its notes."""

import pytest

from handoff.errors import BadQuery
from handoff.jobs import queue, scoring, uploads
from handoff.models import Chain, Experiment, Review
from handoff.queries import experiments
from tests.chains import (
    as_lines,
    chain,
    finish_jobs,
    interrupt,
    map_again,
    rescore,
    store,
    upload_files,
)
from tests.history.support import BY_ARM, BY_OTHER, CORRECTED, ROWS, note, notes, table, words

pytestmark = pytest.mark.django_db


def rows(content=ROWS, name="runs.csv", mapping=BY_ARM, **options):
    return upload_files({name: content}, mapping=mapping, **options)


def test_checks_and_history_stay_when_the_only_upload_moves_away(client):
    upload = rows()
    rescore([{"name": "one", "rule": {"type": "contains", "value": "one"}}])
    map_again(upload, BY_ARM, "elsewhere")
    left = experiments.find("relay")
    assert ([check["name"] for check in left.current_run.checks], left.runs.count()) == (["one"], 2)
    assert (left.chains.count(), len(table("elsewhere"))) == (0, 2)
    said = words(client.get("/experiments/relay/checks/"))
    assert ("contains" in said, "Run 2" in said) == (True, True)


@pytest.mark.parametrize("second", [ROWS, ROWS + b"c,short,z,no,three\n"], ids=["same", "grown"])
@pytest.mark.parametrize("which", [0, 1])
def test_mapping_one_copy_again_leaves_each_run_once(second, which):
    map_again([rows(), rows(second, "copy.csv")][which], BY_OTHER)
    expected = [("x", 1, 1), ("y", 1, 0), ("z", 1, 0)]
    assert table(by="condition") == expected[: second.count(b"\n") - 1]


@pytest.mark.parametrize("mapping", [BY_ARM, BY_ARM | {"answer": "said"}, BY_OTHER])
def test_a_correction_still_stands_when_the_first_upload_is_mapped_again(mapping):
    first = rows()
    correction = rows(CORRECTED, "fixed.csv", replace=True)
    map_again(first, mapping)
    assert table() == [("a", 1, 1), ("b", 1, 1)]
    uploads.remove(correction)
    finish_jobs()
    assert table() == [("a", 1, 1), ("b", 1, 0)]


@pytest.mark.parametrize("named_in_file", [{}, {"experiment": "chains"}])
def test_a_correction_stays_beside_an_upload_that_named_the_experiment(named_in_file):
    first = store([chain("a", passes=False, **named_in_file)], None)
    upload_files({"fixed.jsonl": as_lines([chain("a")])}, "chains", replace=True)
    map_again(first, None, None, model="large")
    assert (table("chains", "model"), Experiment.objects.count()) == ([("large", 1, 1)], 1)


def test_files_with_some_equal_rows_can_be_told_apart():
    rows()
    other = rows(ROWS.replace(b"no,two", b"yes,three"), "large.csv")
    map_again(other, BY_ARM, model="large")
    assert Chain.objects.filter(factors__contains="large").count() == 2
    assert Chain.objects.count() == 4


@pytest.mark.parametrize("second", [BY_OTHER, BY_ARM | {"description": "Another."}])
def test_a_file_uploaded_under_two_mappings_counts_once_when_mapped_again(second):
    first, _ = rows(), rows(mapping=second)
    map_again(first, BY_ARM | {"condition": "ok"})
    assert table(by="condition") == [("no", 1, 0), ("yes", 1, 1)]


def test_two_mappings_that_take_different_runs_from_a_file_stay_apart():
    first = rows()
    rows(mapping=BY_OTHER | {"stages": [{"name": "A", "output": "other"}]})
    map_again(first, BY_ARM | {"condition": "ok"})
    assert [row[0] for row in table(by="condition")] == ["no", "x", "y", "yes"]


def test_a_correction_with_its_own_mapping_takes_only_the_change():
    first = rows()
    own = BY_ARM | {"claimed": {"passed": "right"}}
    rows(CORRECTED.replace(b"ok", b"right"), "fixed.csv", own, replace=True)
    map_again(first, BY_OTHER, model="large")
    assert table(by="condition") == [("x", 1, 1), ("y", 1, 1)]


def test_a_change_that_a_correction_cannot_follow_is_refused():
    first = rows()
    rows(
        b"job,arm,ok,said\nb,short,yes,again\n",
        "fixed.csv",
        BY_ARM | {"answer": "said"},
        replace=True,
    )
    with pytest.raises(BadQuery, match=r"“fixed” has the same runs.*no longer match"):
        map_again(first, BY_OTHER)
    assert table() == [("a", 1, 1), ("b", 1, 1)]


def test_a_mapping_that_cannot_read_the_copy_is_refused_by_name():
    first, _ = rows(), rows(name="copy.csv")
    with pytest.raises(BadQuery, match="“copy” has the same runs"):
        map_again(first, BY_OTHER | {"files": ["runs.csv"]})
    assert table(by="condition") == [("short", 2, 1)]


def test_a_copy_can_move_to_another_experiment_alone():
    _, copy = rows(), rows(name="copy.csv")
    note("Mine.", task="a")
    map_again(copy, BY_OTHER, "elsewhere")
    assert (table(by="condition"), notes()) == ([("short", 2, 1)], [("a", "Mine.")])
    assert len(table("elsewhere", "condition")) == 2


@pytest.mark.parametrize("slug", ["relay", "elsewhere"])
def test_a_note_follows_its_record(slug):
    upload = rows()
    note("Second row.", task="b")
    map_again(upload, BY_OTHER | {"task": "said"}, slug)
    assert notes(slug) == [("two", "Second row.")]
    assert [each.slug for each in Experiment.objects.all()] == [slug]
    assert Chain.stored.count() == 2


def test_a_note_follows_across_a_cancelled_reading(monkeypatch):
    monkeypatch.setattr(scoring, "BATCH_CHAINS", 1)
    upload = rows()
    note("Second row.", task="b")
    uploads.map_again(upload, BY_OTHER, "relay", {})
    interrupt(upload.job, 2, lambda: queue.cancel(upload.job))
    map_again(upload, BY_ARM | {"task": "said"})
    assert notes() == [("two", "Second row.")]


def test_a_note_from_a_removed_version_follows_too():
    first = rows()
    correction = rows(CORRECTED, "fixed.csv", replace=True)
    note("On the correction.", task="b")
    uploads.remove(correction)
    map_again(first, BY_ARM | {"task": "said"})
    assert notes() == [("two", "On the correction.")]


def test_a_note_whose_record_is_left_out_waits_for_it():
    upload = rows(ROWS.replace(b"y,no", b",no"))
    note("Second row.", task="b")
    map_again(upload, BY_ARM | {"when": "other"})
    assert (table(), notes()) == ([("a", 1, 1)], [])
    map_again(upload, BY_ARM)
    assert notes() == [("b", "Second row.")]


def test_a_files_own_note_is_not_doubled_nor_put_over_an_edit():
    upload = store([chain("a", reviewer_notes=[{"note": "As exported."}])])
    note("Edited.", task="a")
    map_again(upload, None, model="large")
    assert (notes(), Review.objects.count()) == ([("a", "Edited.")], 1)


def test_the_editor_says_what_mapping_again_touches(client):
    first, _ = rows(), rows(name="copy.csv")
    note("Mine.", task="a")
    said = words(client.get(f"/uploads/{first.pk}/mapping/"))
    assert "Read 2 stored chains again; 1 note follows its record." in said
    assert "The same runs are in “copy”" in said


def test_the_editor_warns_of_an_upload_that_shares_only_some_rows(client):
    first = rows()
    assert "count twice" not in words(client.get(f"/uploads/{first.pk}/mapping/"))
    rows(ROWS.replace(b"no,two", b"yes,three"), "more.csv")
    assert "hold or replace 1 of its" in words(client.get(f"/uploads/{first.pk}/mapping/"))


def test_a_correction_that_needs_a_mapping_asks_once_it_has_one(client):
    rows()
    correction = rows(CORRECTED, "fixed.csv", None, replace=True, ask=True)
    map_again(correction, BY_ARM)
    assert "Replace 1 stored chain" in words(client.get(correction.get_absolute_url()))
    assert table() == [("a", 1, 1), ("b", 1, 0)]


def test_a_built_in_format_can_be_read_as_it_is_again(client):
    upload = store([chain("a")])
    way_back = f"/uploads/{upload.pk}/as-it-is/"
    note("Mine.", task="a")
    assert way_back not in client.get(upload.get_absolute_url()).text
    map_again(upload, {"task": "model"})
    assert notes() == [("small", "Mine.")]
    assert way_back in client.get(upload.get_absolute_url()).text
    assert "Read 1 stored chain again" in words(client.get(way_back))
    client.post(way_back)
    finish_jobs()
    assert (table(), notes()) == ([("a", 1, 1)], [("a", "Mine.")])


def test_a_table_is_not_offered_a_way_back_and_loses_nothing_by_it(client):
    upload = rows()
    assert "as-it-is" not in client.get(upload.get_absolute_url()).text
    assert client.post(f"/uploads/{upload.pk}/as-it-is/").status_code == 400
    assert len(table()) == 2


def test_a_late_answer_that_differs_is_told_of_the_first(client):
    rows()
    address = f"/uploads/{rows(CORRECTED, 'fixed.csv', replace=True, ask=True).pk}/decide/"
    assert [client.post(address, {"replace": "1"}).status_code for _ in "12"] == [302, 302]
    finish_jobs()
    assert "“Replace” was already chosen" in words(client.post(address, HTTP_ACCEPT="text/html"))
    assert table() == [("a", 1, 1), ("b", 1, 1)]


def test_a_cancelled_reading_is_not_listed_as_failed(client):
    upload = rows()
    uploads.map_again(upload, BY_OTHER, "relay", {})
    queue.cancel(upload.job)
    assert all("cancelled" in words(client.get(page)) for page in ("/", "/uploads/"))
