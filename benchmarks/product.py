"""The product as users run it: its commands, and a server with a browser's requests."""

import json
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg

from benchmarks import workload
from tests.faults.services import free_port

SLUG = "bench"
PAGE = f"/experiments/{SLUG}"


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


@contextmanager
def started(command: list[str], port: int, env: dict[str, str] | None = None) -> Iterator[float]:
    """Runs a server, and gives the seconds until it answers."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env=env, stdout=quiet, stderr=quiet) as process:
        try:
            with httpx.Client(trust_env=False) as http:
                while not _answers(http, f"http://127.0.0.1:{port}/"):
                    assert process.poll() is None, f"{command} ended"
                    time.sleep(0.02)
            yield time.perf_counter() - start
        finally:
            process.terminate()


def _answers(http: httpx.Client, url: str) -> bool:
    try:
        return http.get(url).status_code < 500
    except httpx.TransportError:
        return False


def _peak_memory(process: psutil.Process) -> int:
    peak = 0
    while process.is_running():
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children()]))
        time.sleep(0.2)
    return peak


class Store:
    def __init__(self, home: Path, database_url: str) -> None:
        self.home, self.database_url = home, database_url
        self.command = [sys.executable, "-m", "handoff"]
        self.env = os.environ | {
            "HANDOFF_HOME": str(home),
            "DATABASE_URL": database_url,
            "REDIS_URL": "",
        }
        self.run("list")

    def run(self, *arguments: object) -> tuple[float, float]:
        """The command's seconds, start-up included, and the peak MB of its processes together."""
        start = time.perf_counter()
        command, quiet = [*self.command, *map(str, arguments)], subprocess.DEVNULL
        process = subprocess.Popen(command, env=self.env, stdout=quiet, stderr=quiet)
        with ThreadPoolExecutor(1) as pool:
            memory = pool.submit(_peak_memory, psutil.Process(process.pid))
            status, took = process.wait(), time.perf_counter() - start
        assert status == 0, f"{command} failed"
        return took, memory.result() / 2**20

    def load(self, path: Path) -> tuple[float, float]:
        return self.run("import", path, "--experiment", SLUG)

    def verdicts(self) -> dict[str, list[bool]]:
        command = [*self.command, "export", SLUG, "--rows", "checks", "--format", "jsonl"]
        found: dict[str, list[bool]] = {}
        for row in map(json.loads, subprocess.check_output(command, env=self.env).splitlines()):
            found.setdefault(row["id"], []).append(row["outcome"] == "pass")
        return found

    def size(self) -> int:
        if not self.database_url:
            return sum(path.stat().st_size for path in self.home.glob("*.sqlite3*"))
        with psycopg.connect(self.database_url) as database:
            [(size,)] = database.execute("SELECT pg_database_size(current_database())")
        return int(size)

    @contextmanager
    def served(self) -> Iterator[tuple[httpx.Client, float]]:
        port = free_port()
        with (
            started([*self.command, "serve", "--port", str(port)], port, self.env) as ready,
            httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False) as http,
        ):
            yield http, ready


@contextmanager
def empty_store(folder: Path, postgres: str) -> Iterator[Store]:
    name = f"bench_{uuid.uuid4().hex}"
    if not postgres:
        yield Store(folder / name, "")
        return
    with psycopg.connect(postgres, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield Store(folder / name, urlsplit(postgres)._replace(path=f"/{name}").geturl())
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def finished(http: httpx.Client, route: str) -> None:
    while (status := http.get(route).json()["status"]) in ("queued", "running"):
        time.sleep(0.2)
    assert status == "done", f"{route} is {status}"


def page_times(http: httpx.Client, count: int) -> dict[str, tuple[float, float]]:
    """For each page in turn, its first request and the median of the next five."""
    pages = {
        "experiment": "/",
        "compare": "/compare/",
        "survival": "/survival/",
        "chain list": "/chains/?outcome=fail&page=3",
        "transcript": f"/chains/{count // 2}/",
    }
    # Another word each time, since the last search is remembered.
    searches = {
        "search, common word": workload.VOCABULARY[:6],
        "search, absent word": [f"{workload.ABSENT_WORD}{n}" for n in range(6)],
    }
    requests = {name: [path] * 6 for name, path in pages.items()}
    requests |= {name: [f"/chains/?q={word}" for word in words] for name, words in searches.items()}

    def timed(path: str) -> float:
        return seconds(lambda: http.get(PAGE + path).raise_for_status())

    times = {name: list(map(timed, paths)) for name, paths in requests.items()}
    return {name: (first, median(rest)) for name, (first, *rest) in times.items()}
