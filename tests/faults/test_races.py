"""Things that happen twice, or at once."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from celery import Celery

from handoff.jobs.broker import TASK_NAME
from tests.faults.deployment import CHAINS, NEW_CHECKS
from tests.processes import wait_for


def at_once(action, count=2):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda _: action(), range(count)))


@pytest.mark.parametrize("site", ["team"], indirect=True)
def test_a_message_delivered_again_changes_nothing(site, slug, undisturbed):
    site.finished(site.send(slug))
    site.set_trap("scoring")
    job = site.rescore(slug)
    site.caught("scoring")
    newest = site.server.http.get(job).json()["id"]
    with Celery(broker=site.broker.url, set_as_current=False, fixups=[]) as sender:
        # Finished, waiting and running jobs, and ids that no job has.
        for job_id in [*range(newest - 4, newest + 8)] * 2:
            sender.send_task(TASK_NAME, [job_id], queue="handoff")
    wait_for(lambda: site.broker.client.llen("handoff") == 0)
    assert len(list(site.traps.glob("scoring.*"))) == 1
    site.release()
    assert site.finished(job)["scored"] == CHAINS
    assert site.tables(slug) == undisturbed.rescored


@pytest.mark.parametrize("site", ["team"], indirect=True)
def test_other_workers_score_an_import_while_one_still_reads_it(site, slug):
    site.set_trap("reading")
    upload = site.send(slug)
    site.caught("reading")
    assert wait_for(lambda: site.server.http.get(upload).json()["scored"]) == 500
    site.release()
    assert site.finished(upload)["scored"] == CHAINS


def test_the_same_file_uploaded_twice_at_once_is_stored_once(site, slug, undisturbed):
    uploads = at_once(lambda: site.send(slug))
    assert [site.finished(upload)["status"] for upload in uploads] == ["done", "done"]
    # Only now: a report has today's counts, which move while the earlier upload is still read.
    assert sum(site.finished(upload)["added"] for upload in uploads) == CHAINS
    assert site.tables(slug) == undisturbed.imported


def test_two_rescores_at_once_end_as_one_would(site, slug, undisturbed):
    site.finished(site.send(slug))
    jobs = at_once(lambda: site.rescore(slug))
    assert [site.finished(job)["status"] for job in jobs] == ["done", "done"]
    assert site.tables(slug) == undisturbed.rescored


def test_a_rescore_takes_in_the_chains_of_an_import_that_it_overlaps(site, slug, undisturbed):
    site.set_trap("reading")
    upload = site.send(slug)
    site.caught("reading")
    job = site.rescore(slug, NEW_CHECKS)
    site.release()
    assert [site.finished(route)["status"] for route in (upload, job)] == ["done", "done"]
    assert site.tables(slug) == undisturbed.rescored


@pytest.mark.parametrize("work", ["reading", "scoring", "rescoring"])
def test_an_experiment_deleted_during_a_job_stays_deleted(site, slug, undisturbed, work):
    point = work.removeprefix("re") if work == "rescoring" else work
    if work == "rescoring":
        site.finished(site.send(slug))
    site.set_trap(point)
    job = site.rescore(slug) if work == "rescoring" else site.send(slug)
    site.caught(point)
    assert site.server.http.delete(f"/api/v1/experiments/{slug}/?confirm={slug}").status_code == 204
    site.release()
    site.finished(site.send(f"{slug}-next"))
    assert site.tables(f"{slug}-next") == undisturbed.imported
    assert site.server.http.get(job).json().get("status") not in ("queued", "running")
    assert site.server.http.get(f"/experiments/{slug}/").status_code == 404


def test_readers_see_no_error_and_no_half_of_a_rescore(site, slug, undisturbed):
    site.finished(site.send(slug))
    work = [site.rescore(slug), site.send(f"{slug}-beside")]

    def browse():
        seen = []
        while not seen or any(site.is_open(route) for route in work):
            assert site.server.http.get(f"/experiments/{slug}/chains/").status_code == 200
            seen.append(site.server.http.get(f"/api/v1/experiments/{slug}/table/").json()["rows"])
        return seen

    whole = [undisturbed.imported[0], undisturbed.rescored[0]]
    assert all(table in whole for seen in at_once(browse, 6) for table in seen)
    assert site.tables(slug) == undisturbed.rescored
