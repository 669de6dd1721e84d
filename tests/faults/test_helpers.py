import os

import pytest

from tests.chains import as_lines, chain
from tests.faults.deployment import TRAP, is_running
from tests.processes import wait_for


@pytest.mark.skipif(os.cpu_count() < 2, reason="there is no spare core")
def test_a_large_job_is_scored_on_a_spare_core_while_it_is_still_read(laptop_processes, slug):
    site = laptop_processes
    site.revive()
    chains = [chain(f"task-{n}", checks=[TRAP]) for n in range(2_001)]
    chains[-1]["bait"] = True
    site.set_trap("reading")
    number = site.server.send(as_lines({"wrapped": each} for each in chains), experiment=slug)
    upload = f"/api/v1/uploads/{number}/"
    wait_for(lambda: site.server.http.get(upload).json()["scored"] == 2_000)
    site.kill_caught("reading")
    assert site.finished(upload)["added"] == 2_001
    assert site.tables(slug)[0][0]["scored"] == 2_001


@pytest.mark.skipif(os.cpu_count() < 2, reason="there is no spare core")
def test_a_command_s_helpers_work_beside_it_and_end_with_it(laptop_processes, slug, tmp_path):
    site = laptop_processes
    site.stop()
    padding = {"checks": [TRAP], "bait": True, "padding": "x" * 2_000}
    chains = (chain(f"task-{n}") | padding for n in range(501))
    (tmp_path / "results.jsonl").write_bytes(as_lines({"wrapped": each} for each in chains))
    site.set_trap("scoring")
    command = site.start("import", tmp_path / "results.jsonl", "--experiment", slug)
    caught = site.all_caught("scoring", 2)
    site.release()
    assert command.wait() == 0
    assert not any(map(is_running, caught))
    assert site.json("table", slug)["rows"][0]["scored"] == 501
