"""The broker, the database or the disk fails."""

import os
import subprocess

import pytest

from tests.chains import as_lines, chain
from tests.faults.deployment import CHAINS, Deployment
from tests.processes import wait_for

on_a_team = pytest.mark.parametrize("site", ["team"], indirect=True)


@on_a_team
def test_an_upload_is_accepted_while_redis_is_down(site, slug, undisturbed):
    site.broker.stop()
    upload = site.send(slug)
    assert site.server.http.get(upload).json()["status"] == "queued"
    site.broker.start()
    assert site.finished(upload)["added"] == CHAINS
    assert site.tables(slug) == undisturbed.imported


@on_a_team
@pytest.mark.parametrize("fault", ["restart", "flush"])
def test_messages_that_redis_loses_are_sent_again(site, slug, undisturbed, fault):
    site.set_trap("reading")
    uploads = [site.send(f"{slug}-{n}") for n in range(3)]
    wait_for(lambda: len(list(site.traps.glob("reading.*"))) == len(site.workers))
    assert site.broker.client.llen("handoff") > 0
    if fault == "flush":
        site.broker.client.flushall()
    else:
        site.broker.stop()
        site.broker.start()
    site.release()
    for n, upload in enumerate(uploads):
        assert site.finished(upload)["status"] == "done"
        assert site.tables(f"{slug}-{n}") == undisturbed.imported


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
        site.stop()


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
