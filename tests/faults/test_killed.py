"""kill -9, of each process at its worst moment."""

import os
import signal
import socket
from urllib.parse import urlsplit

import httpx
import pytest

from tests.faults.deployment import CHAINS, RESULTS, is_running


@pytest.mark.parametrize("point", ["reading", "scoring"])
def test_an_import_outlives_its_worker(site, slug, undisturbed, point):
    site.set_trap(point)
    upload = site.send(slug)
    os.kill(site.worker_of_caught(point), signal.SIGKILL)
    site.release()
    report = site.finished(upload)
    assert (report["status"], report["added"], report["skipped"]) == ("done", CHAINS, 0)
    assert site.tables(slug) == undisturbed.imported


def test_a_rescore_outlives_its_process_and_is_never_seen_half_done(site, slug, undisturbed):
    site.finished(site.send(slug))
    site.set_trap("scoring")
    job = site.rescore(slug)
    site.caught("scoring")
    assert site.tables(slug) == undisturbed.imported
    site.kill_caught("scoring")
    assert site.finished(job)["status"] == "done"
    assert site.tables(slug) == undisturbed.rescored


@pytest.mark.parametrize("site", ["team"], indirect=True)
def test_a_worker_that_is_told_to_stop_hands_its_job_on(site, slug, undisturbed):
    site.set_trap("scoring")
    upload = site.send(slug)
    process, pid = site.caught("scoring"), site.worker_of_caught("scoring")
    [worker] = [each for each in site.workers if each.pid == pid]
    worker.terminate()
    assert (worker.wait(90), is_running(process)) == (0, False)
    assert f":{pid}<" not in site.server.http.get("/jobs/").text
    site.release()
    assert site.finished(upload)["status"] == "done"
    assert site.tables(slug) == undisturbed.imported


def test_a_killed_server_loses_no_accepted_upload_and_keeps_none_of_a_partial_one(
    site, slug, undisturbed
):
    site.set_trap("reading")
    accepted = site.send(slug)
    site.caught("reading")
    request = site.server.http.build_request(
        "POST", "/api/v1/uploads/", data={"experiment": f"{slug}-cut"}, files={"file": RESULTS}
    )
    address = urlsplit(site.server.url)
    head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(f"POST {request.url.path} HTTP/1.1\r\n{head}\r\n".encode())
        connection.sendall(request.read()[: len(RESULTS) // 2])
        site.server.process.kill()
        site.server.process.wait()
    site.release()
    site.revive()
    assert site.finished(accepted)["status"] == "done"
    assert site.tables(slug) == undisturbed.imported
    assert site.server.http.get(f"/experiments/{slug}-cut/").status_code == httpx.codes.NOT_FOUND


def test_a_killed_import_command_can_be_run_again(site, slug, undisturbed, tmp_path):
    site.stop()
    (tmp_path / "results.jsonl").write_bytes(RESULTS)
    command = ("import", tmp_path / "results.jsonl", "--experiment", slug)
    site.set_trap("scoring")
    site.start(*command)
    site.kill_caught("scoring")
    site.run(*command)
    assert site.json("table", slug)["rows"] == undisturbed.imported[0]
    # The first command's job is still in the store, and a worker now finishes it.
    site.revive()
    site.finished(site.send(slug))
    assert site.tables(slug) == undisturbed.imported


def test_a_job_that_kills_every_worker_fails_and_can_be_retried(site, slug, undisturbed):
    site.set_trap("scoring", "fatal")
    upload = site.send(slug)
    report = site.finished(upload)
    assert report["status"] == "failed"
    assert "Gave up after 3 attempts: its worker died" in report["problems"][0]["message"]
    page = site.server.http.get("/jobs/").text
    assert "its worker died" in page
    site.release()
    retry = next(part for part in page.split('"') if part.endswith("/retry/"))
    assert site.server.http.post(retry).status_code == httpx.codes.FOUND
    assert site.finished(upload)["status"] == "done"
    assert site.tables(slug) == undisturbed.imported
