"""Version 0.1.0 kept no record of which chains an upload had skipped, or had lost to a Replace."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import zstandard

from handoff.jobs import administration, uploads
from handoff.models import Chain, Holding, Upload
from handoff.queries import experiments
from tests.chains import chain, finish_jobs, store
from tests.history.support import table

RELEASED = Path(__file__).parent.parent / "released/0.1.0/handoff.sqlite3.zst"
# As that version stored its first file when it was uploaded a second time.
COPY = """
INSERT INTO handoff_upload (id, name, experiment_name, constants, replace, added, skipped,
    problems, created) SELECT 9, name, 'relay', '{}', 0, 0, 4, '[]', created
    FROM handoff_upload WHERE id = 1;
INSERT INTO handoff_uploadedfile (upload_id, path, blob_id)
    SELECT 9, path, blob_id FROM handoff_uploadedfile WHERE upload_id = 1;
INSERT INTO handoff_upload_experiments (upload_id, experiment_id)
    SELECT 9, experiment_id FROM handoff_upload_experiments WHERE upload_id = 1;
INSERT INTO handoff_job (kind, state, upload_id, size, attempts, worker, error, created)
    SELECT kind, state, 9, 0, 1, '', '', created FROM handoff_job WHERE upload_id = 1;
DELETE FROM handoff_token;
DELETE FROM auth_user_groups;
DELETE FROM auth_user;
"""


def test_a_released_copy_inherits_the_chains_of_the_upload_that_is_removed(new_product):
    new_product.env["DATABASE_URL"] = ""
    (file := new_product.folder / "home/handoff.sqlite3").parent.mkdir()
    file.write_bytes(zstandard.decompress(RELEASED.read_bytes()))
    with closing(sqlite3.connect(file)) as database:
        database.executescript(COPY)
    http = new_product.serve().http
    before = http.get("/api/v1/experiments/relay/table/").json()
    assert http.get("/api/v1/uploads/9/").json()["skipped"] == 4
    assert http.delete("/api/v1/uploads/1/").json() == {"removed": 0}
    report = http.get("/api/v1/uploads/9/").json()
    assert (report["added"], report["skipped"]) == (4, 0)
    assert http.get("/api/v1/experiments/relay/table/").json() == before


@pytest.mark.django_db
def test_what_a_released_replace_deleted_comes_back_and_nothing_else():
    slugs = ("relay", "other", "deleted")
    first = store([chain(slug, passes=False, experiment=slug) for slug in slugs], None)
    correction = store([chain("relay")], replace=True)
    administration.delete(experiments.find("deleted"), "deleted")
    administration.rename(experiments.find("relay"), "renamed")
    Chain.stored.filter(hidden=True).delete()
    Upload.objects.filter(pk=first.pk).update(unlisted=2)
    uploads.remove(correction)
    finish_jobs()
    assert (table("renamed"), table("other")) == ([("relay", 1, 0)], [("other", 1, 0)])
    assert (Chain.stored.count(), Holding.objects.count()) == (2, 2)
