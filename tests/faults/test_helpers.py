import os

import pytest

from tests.chains import as_lines, chain
from tests.faults.deployment import TRAP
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
