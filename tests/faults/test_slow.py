"""A job that would never end: others go on beside it, and a cancel frees its process."""

import re
from contextlib import ExitStack

import pytest

from tests.chains import as_lines, chain
from tests.faults.deployment import is_running
from tests.processes import wait_for

# As many as a team has workers, and a laptop cores.
STUCK = 2
JUDGED = {"name": "day", "rule": {"type": "judge", "question": "Does it name a day?"}}


def press(site, button):
    """Presses it for the newest jobs on the Jobs page."""
    routes = re.findall(rf"/jobs/\d+/{button}/", site.server.http.get("/jobs/").text)[:STUCK]
    assert [site.server.http.post(route).status_code for route in routes] == [302] * STUCK


def assert_a_small_upload_passes(site, slug, stuck):
    report = site.server.upload(as_lines([chain()]), experiment=f"{slug}-small")
    assert (report["status"], report["scored"]) == ("done", 1)
    assert all(site.is_open(route) for route in stuck)


@pytest.mark.parametrize("point", ["reading", "scoring"])
def test_a_slow_reader_or_rule_holds_up_nothing_and_is_cancelled(site, slug, undisturbed, point):
    site.set_trap(point)
    uploads = [site.send(f"{slug}-{n}") for n in range(STUCK)]
    site.all_caught(point, STUCK)
    assert_a_small_upload_passes(site, slug, uploads)
    press(site, "cancel")
    wait_for(lambda: not any(map(is_running, site.all_caught(point, STUCK))))
    site.release()
    press(site, "retry")
    for n, upload in enumerate(uploads):
        assert site.finished(upload)["status"] == "done"
        assert site.tables(f"{slug}-{n}") == undisturbed.imported


def test_a_judge_that_hangs_holds_up_nothing_and_is_hung_up_on(site, slug):
    site.server.upload(as_lines([chain()]), experiment=slug)
    before = site.tables(slug)
    jobs = [site.rescore(slug, [JUDGED | {"name": f"day-{n}"}]) for n in range(STUCK)]
    with ExitStack() as calls:
        hanging = [calls.enter_context(site.judge.accept()[0]) for _ in jobs]
        assert_a_small_upload_passes(site, slug, jobs)
        for job in jobs:
            site.server.http.post(f"{job}cancel/").raise_for_status()
        for call in hanging:
            call.settimeout(90)
            while call.recv(2**16):
                pass
    assert [site.finished(job)["status"] for job in jobs] == ["cancelled"] * STUCK
    assert site.tables(slug) == before
