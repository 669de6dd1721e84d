import pytest

from handoff.errors import BadQuery
from handoff.jobs import runner, uploads
from handoff.jobs.importing import start_import
from handoff.models import Blob, BlobChunk, Chain, Experiment, Job, Upload
from handoff.readers.sources import from_bytes
from tests.chains import as_lines, chain, map_again, store, table_rows, upload_files

pytestmark = pytest.mark.django_db

ROWS = b"job,arm,other,ok\na,short,x,yes\nb,short,y,no\n"
BY_ARM = {"task": "job", "condition": "arm", "claimed": {"passed": "ok"}}


def tasks():
    return sorted(Chain.objects.values_list("task", flat=True))


def test_removing_the_only_upload_leaves_nothing_behind():
    assert uploads.remove(store([chain("a"), chain("b")])) == 2
    for model in (Upload, Chain, Experiment, Job, Blob, BlobChunk):
        assert not model.objects.exists(), model


def test_the_table_forgets_a_removed_upload():
    store([chain("a")])
    second = store([chain("b", passes=False)])
    assert table_rows()[0]["chains"] == 2
    uploads.remove(second)
    assert [(row["chains"], row["passed"]) for row in table_rows()] == [(1, 1)]


def test_chains_that_a_later_upload_also_held_stay_as_they_are():
    first = store([chain("a"), chain("b"), chain("b"), chain("b")])
    later = store([chain("b"), chain("b"), chain("c")])
    kept = set(Chain.objects.values_list("pk", flat=True))
    assert uploads.remove(first) == 2
    assert tasks() == ["b", "b", "c"]
    assert set(later.chains.values_list("pk", flat=True)) < kept
    assert (later.added, later.skipped) == (3, 0)


def test_chains_that_a_replacing_upload_took_over_go_back():
    first = store([chain("a")])
    uploads.remove(store([chain("a"), chain("b")], replace=True))
    assert [stored.task for stored in first.chains.all()] == tasks() == ["a"]


def test_bytes_that_another_upload_has_are_kept():
    first, second = store([chain()], "one"), store([chain()], "two")
    uploads.remove(first)
    assert [e.slug for e in Experiment.objects.all()] == ["two"]
    map_again(second, None, "two")
    assert tasks() == ["venue"]


def test_an_upload_can_be_removed_while_it_waits():
    upload = start_import([from_bytes("a.jsonl", as_lines([chain()]))])
    job_id = upload.job.pk
    assert uploads.remove(upload) == 0
    runner.run(job_id)
    assert tasks() == []


def test_mapping_again_replaces_the_chains_and_keeps_the_experiment():
    upload = upload_files({"runs.csv": ROWS}, mapping=BY_ARM)
    before = Experiment.objects.get().pk
    assert [row["condition"] for row in table_rows()] == ["short"]
    map_again(upload, BY_ARM | {"condition": "other"})
    assert [(row["condition"], row["passed"]) for row in table_rows()] == [("x", 1), ("y", 0)]
    assert Experiment.objects.get().pk == before


def test_mapping_again_into_another_experiment_removes_the_empty_one():
    map_again(upload_files({"runs.csv": ROWS}, mapping=BY_ARM), BY_ARM, "elsewhere")
    assert [e.slug for e in Experiment.objects.all()] == ["elsewhere"]


def test_a_mapping_that_reads_nothing_changes_nothing():
    upload = upload_files({"runs.csv": ROWS}, mapping=BY_ARM)
    with pytest.raises(BadQuery, match="finds none of its fields"):
        map_again(upload, {"task": "absent"})
    assert tasks() == ["a", "b"]
    assert Upload.objects.get().mapping == BY_ARM
