import json

import pytest

from handoff.jobs import queue, rescoring, runner
from handoff.jobs.importing import start_import
from handoff.jobs.queue import Lease, LeaseLost
from handoff.models import Blob, Call, Chain, Experiment, Job, Upload, Verdict
from handoff.models.reviews import Review
from handoff.queries import experiments
from handoff.readers.sources import from_bytes
from handoff.store.checks import Revision
from tests.chains import as_lines, chain, store, table_rows

pytestmark = pytest.mark.django_db
ROUTE, PAGE = "/api/v1/experiments/relay/", "/experiments/relay/settings/"


def slugs():
    return sorted(Experiment.objects.values_list("slug", flat=True))


def queued_import():
    return start_import([from_bytes("more.jsonl", as_lines([chain("more")]))], "Relay")


def rename(client, name):
    return client.patch(ROUTE, json.dumps({"name": name}), "application/json")


def test_a_renamed_experiment_keeps_its_chains_under_the_new_slug(client):
    upload = store([chain()])
    assert client.post(PAGE, {"name": " Relay  v2 "}).url == "/experiments/relay-v2/"
    assert table_rows("relay-v2")[0]["passed"] == 1
    assert Upload.objects.get(pk=upload.pk).experiment_name == "Relay v2"
    assert store([chain()], "Relay v2").added == 0


@pytest.mark.parametrize(
    ("name", "cause"),
    [("OTHER", "already an experiment “other”"), ("..", "a letter"), ("x" * 201, "up to 200")],
)
def test_a_name_that_cannot_be_used_is_refused(client, name, cause):
    store([chain()])
    store([chain()], "other")
    assert cause in rename(client, name).json()["detail"]
    assert cause in client.post(PAGE, {"name": name}).text
    assert slugs() == ["other", "relay"]


def test_renaming_waits_for_an_import(client):
    store([chain()])
    upload = queued_import()
    assert "under way" in rename(client, "new").json()["detail"]
    runner.run_to_end(upload.job)
    assert rename(client, "new").json()["slug"] == "new"


def test_nothing_is_deleted_without_confirmation(client):
    store([chain()])
    assert client.delete(ROUTE).status_code == 400
    assert client.post(PAGE, {"confirm": "yes"}).status_code == 400
    assert slugs() == ["relay"]


def test_deleting_leaves_nothing_behind(client):
    store([chain(reviewer_notes=[{"note": "Mine."}])])
    assert Review.objects.count() == 1
    assert client.post(PAGE, {"confirm": "relay"}).url == "/"
    models = (Experiment, Chain, Call, Verdict, Review, Upload, Job, Blob)
    assert [model.objects.count() for model in models] == [0] * 8


def test_what_another_experiment_uses_is_kept(client):
    store([chain(experiment="relay"), chain(experiment="other")], None)
    store([chain("own")])
    assert client.delete(f"{ROUTE}?confirm=relay").status_code == 204
    assert (slugs(), Upload.objects.count(), Blob.objects.count()) == (["other"], 1, 1)
    assert table_rows("other")[0]["passed"] == 1


def test_jobs_under_way_can_write_nothing_after_a_delete(client):
    store([chain()])
    waiting = queued_import().job
    running = Lease(
        queue.claim(rescoring.start(experiments.find("relay"), Revision()).pk), lambda: None
    )
    client.delete(f"{ROUTE}?confirm=relay")
    with pytest.raises(LeaseLost), running.writing():
        pass
    runner.run(waiting.pk)
    assert slugs() == []
