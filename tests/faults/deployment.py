"""A running product to break: a laptop's, or a team's on PostgreSQL and Redis."""

import os
import signal
import socket
from pathlib import Path

from tests.chains import as_lines, chain
from tests.processes import Installation, wait_for

TRAP = {"name": "trap", "rule": {"type": "trap"}}
NEW_CHECKS = [{"name": "day", "rule": {"type": "contains", "value": "soon"}}, TRAP]
# Three batches, with the bait in the second: a trap holds a job that is partly done.
CHAINS, BAIT = 1_200, 700


def results_file():
    chains = [
        chain(f"task-{n // 2}", ("summary", "template")[n % 2], n % 3 > 0, claimed=n % 5 > 0)
        for n in range(CHAINS)
    ]
    chains[BAIT] |= {"bait": True}
    return as_lines({"wrapped": each | {"checks": [*each["checks"], TRAP]}} for each in chains)


RESULTS = results_file()


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


class Deployment(Installation):
    def __init__(self, folder, database=None, broker=None):
        super().__init__(folder, database.url if database else "")
        self.database, self.broker = database, broker
        self.server, self.workers = None, []
        self.traps = folder / "traps"
        self.traps.mkdir()
        # A judge that takes every call and answers none.
        self.judge = socket.create_server(("127.0.0.1", 0))
        self.judge.settimeout(90)
        self.env |= {
            "HANDOFF_JUDGE_URL": f"http://127.0.0.1:{self.judge.getsockname()[1]}/v1",
            "HANDOFF_JUDGE_MODEL": "silent",
            "HANDOFF_JUDGE_TIMEOUT": "600",
            "REDIS_URL": broker.url if broker else "",
            "HANDOFF_LEASE_SECONDS": "2",
            "PYTHONPATH": str(Path(__file__).parent / "plugin"),
            "TRAPS": str(self.traps),
        }

    def revive(self):
        """Starts whatever is not running, as an operator's supervisor would."""
        for service in filter(None, [self.database, self.broker]):
            service.start()
        self.revive_workers()
        if self.server is None or self.server.process.poll() is not None:
            self.server = self.serve()

    def revive_workers(self):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while self.broker and len(self.workers) < 2:
            own_disk = str(self.folder / f"worker-{len(self.processes)}")
            self.workers.append(self.start("worker", HANDOFF_HOME=own_disk))

    def close(self):
        self.stop()
        self.judge.close()

    def set_trap(self, point, kind="holding"):
        (self.traps / point).write_text(kind)

    def all_caught(self, point, count):
        """The ids of the processes that the trap holds, once there are so many."""

        def held():
            return [int(file.suffix[1:]) for file in self.traps.glob(f"{point}.*")]

        wait_for(lambda: len(held()) >= count)
        return held()

    def caught(self, point):
        return self.all_caught(point, 1)[0]

    def worker_of_caught(self, point):
        trap = self.traps / f"{point}.{self.caught(point)}"
        return int(wait_for(trap.read_text))

    def workers_alive(self):
        return self.server.http.get("/readyz").json()["workers"]

    def release(self):
        for file in self.traps.iterdir():
            file.unlink()

    def kill_caught(self, point):
        os.kill(self.caught(point), signal.SIGKILL)
        self.release()

    def send(self, slug):
        return f"/api/v1/uploads/{self.server.send(RESULTS, experiment=slug)}/"

    def rescore(self, slug, checks=NEW_CHECKS):
        sent = self.server.http.post(
            f"/api/v1/experiments/{slug}/rescore/", json={"checks": checks}
        )
        assert sent.status_code == 202, sent.text
        return f"/api/v1/jobs/{sent.json()['id']}/"

    def is_open(self, route):
        return self.server.http.get(route).json()["status"] in ("queued", "running")

    def finished(self, route):
        def report():
            self.revive_workers()
            found = self.server.http.get(route).json()
            return found if found.get("status") not in ("queued", "running", None) else None

        return wait_for(report)

    def tables(self, slug):
        routes = (f"/api/v1/experiments/{slug}/{name}/" for name in ("table", "survival"))
        return [self.server.http.get(route).json()["rows"] for route in routes]
