"""The broker, the database or the disk fails."""

import os
import signal
import subprocess

import pytest

from tests.chains import as_lines, chain
from tests.faults.deployment import CHAINS, Deployment
from tests.processes import wait_for

on_a_team = pytest.mark.parametrize("site", ["team"], indirect=True)


@on_a_team
def test_jobs_go_on_through_every_restart_of_redis_and_workers_listen_again(
    site, slug, undisturbed
):
    def all_listen():
        waiting = [each for each in site.broker.client.client_list() if each["cmd"] == "brpop"]
        return len(waiting) == len(site.workers) and not site.broker.client.llen("handoff")

    workers = list(site.workers)
    for point in ("reading", "scoring"):
        wait_for(all_listen)
        site.set_trap(point)
        begun = site.send(f"{slug}-{point}")
        site.caught(point)
        site.broker.stop()
        site.release()
        assert site.finished(begun)["status"] == "done"
        assert site.tables(f"{slug}-{point}") == undisturbed.imported
        assert site.server.upload(as_lines([chain(point)]), experiment=slug)["added"] == 1
        site.broker.start()
    wait_for(all_listen)
    site.broker.client.flushall()
    assert site.server.upload(as_lines([chain()]), experiment=slug)["added"] == 1
    wait_for(all_listen)
    assert site.workers == workers


@on_a_team
def test_a_worker_that_takes_no_jobs_is_not_called_alive(site):
    wait_for(lambda: site.workers_alive() == 2)
    frozen = site.workers[0]
    frozen.send_signal(signal.SIGSTOP)
    try:
        wait_for(lambda: f":{frozen.pid}<" not in site.server.http.get("/jobs/").text)
        assert site.workers_alive() < 2
    finally:
        frozen.send_signal(signal.SIGCONT)
    wait_for(lambda: site.workers_alive() == 2)


@on_a_team
@pytest.mark.parametrize("point", ["reading", "scoring"])
def test_a_job_outlives_a_restart_of_postgresql(site, slug, undisturbed, point):
    site.set_trap(point)
    upload, workers = site.send(slug), list(site.workers)
    site.caught(point)
    site.database.stop()
    site.release()
    assert site.server.http.get("/healthz").status_code == 200
    for route in ("/readyz", "/", upload):
        assert site.server.http.get(route).status_code == 503
    site.database.start()
    assert site.finished(upload)["added"] == CHAINS
    assert site.tables(slug) == undisturbed.imported
    assert site.workers == workers


@pytest.fixture
def small_disk(tmp_path):
    """A deployment whose store is on a file system of 6 MB, which only its processes can see."""
    disk = tmp_path / "home"
    disk.mkdir()
    script = 'mount -t tmpfs -o size=6m tmpfs "$0" && echo mounted && exec cat'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    try:
        holder = subprocess.Popen(["unshare", "-rm", "sh", "-c", script, disk], **pipes)
    except FileNotFoundError:
        pytest.skip("unshare is not installed")
    with holder:
        if not holder.stdout.readline():
            pytest.skip("this user may not make a mount namespace")
        site = Deployment(tmp_path)
        site.command = [
            "nsenter",
            f"-t{holder.pid}",
            "--mount",
            "--user",
            "--preserve-credentials",
            *site.command,
        ]
        yield site
        site.close()


def test_a_full_disk_is_named_and_the_store_still_opens(small_disk, tmp_path):
    site = small_disk
    site.revive()
    site.server.upload(as_lines([chain()]), experiment="kept")
    large = as_lines(chain(str(n), note=os.urandom(4000).hex()) for n in range(2000))
    refused = site.server.http.post("/api/v1/uploads/", files={"file": large})
    assert (refused.status_code, "disk is full" in refused.json()["detail"]) == (503, True)
    (tmp_path / "large.jsonl").write_bytes(large)
    assert "disk is full" in site.run("import", tmp_path / "large.jsonl", status=1).stderr
    assert site.server.http.get("/experiments/kept/").status_code == 200
    site.stop()
    assert site.json("table", "kept")["rows"][0]["passed"] == 1


@pytest.mark.parametrize("by", ["command", "worker"])
def test_a_disk_that_fills_during_an_import_ends_it_with_that_cause(small_disk, tmp_path, by):
    site = small_disk
    (tmp_path / "kept.jsonl").write_bytes(as_lines([chain()]))
    site.run("import", tmp_path / "kept.jsonl")
    # Small once compressed, so it is accepted; its rows are what do not fit.
    large = as_lines(chain(str(n), answer="word " * 800) for n in range(4000))
    if by == "command":
        (tmp_path / "large.jsonl").write_bytes(large)
        assert "disk is full" in site.run("import", tmp_path / "large.jsonl", status=1).stderr
    else:
        site.revive()
        report = site.server.upload(large)
        assert report["status"] == "failed"
        assert "disk is full" in report["problems"][0]["text"]
        site.stop()
    assert site.json("table", "kept")["rows"][0]["passed"] == 1
