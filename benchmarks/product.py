"""The product as users run it: its commands, and a server with a browser's requests."""

import json
import os
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg

from benchmarks import workload
from tests.faults.services import free_port

SLUG = "bench"
PAGE = f"/experiments/{SLUG}"


class Taken(NamedTuple):
    """What a command took, start-up included. CPU time and memory are of all its processes."""

    seconds: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s (CPU {self.cpu:.1f} s, peak {self.megabytes:.0f} MB)"


class Server(NamedTuple):
    http: httpx.Client
    process: psutil.Process
    # The seconds until its first page.
    ready: float


def say(line: str) -> None:
    print(line, flush=True)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


@contextmanager
def started(command: list[str], port: int, env: dict[str, str] | None = None) -> Iterator[Server]:
    http = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False)
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    with subprocess.Popen(command, env=env, stdout=quiet, stderr=quiet) as process, http:
        try:
            while not _answers(http):
                assert process.poll() is None, f"{command} ended"
                time.sleep(0.02)
            yield Server(http, psutil.Process(process.pid), time.perf_counter() - start)
        finally:
            process.terminate()


def _answers(http: httpx.Client) -> bool:
    try:
        return http.get("/").status_code < 500
    except httpx.TransportError:
        return False


@contextmanager
def peak_memory(
    process: psutil.Process, children: bool = True, cpu: dict[int, float] | None = None
) -> Iterator[Future[float]]:
    """In MB, once the block has ended. `cpu` is given each process's seconds, as last seen."""
    done = threading.Event()

    def watch() -> float:
        peak = 0
        while not done.wait(0.1):
            with suppress(psutil.NoSuchProcess):
                family = [process, *(process.children() if children else [])]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                if cpu is not None:
                    cpu.update({each.pid: sum(each.cpu_times()[:2]) for each in family})
        return peak / 1e6

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(watch)
        finally:
            done.set()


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

    def run(self, *arguments: object) -> Taken:
        start, cpu = time.perf_counter(), dict[int, float]()
        command, quiet = [*self.command, *map(str, arguments)], subprocess.DEVNULL
        with (self.home / "log").open("w") as log:
            process = subprocess.Popen(command, env=self.env, stdout=quiet, stderr=log)
        with peak_memory(psutil.Process(process.pid), cpu=cpu) as peak:
            status, took = process.wait(), time.perf_counter() - start
        assert status == 0, f"{command} failed: {Path(log.name).read_text()}"
        return Taken(took, sum(cpu.values()), peak.result())

    def load(self, path: Path) -> Taken:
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

    def served(self) -> AbstractContextManager[Server]:
        port = free_port()
        return started([*self.command, "serve", "--port", str(port)], port, self.env)


@dataclass(frozen=True)
class Bench:
    """What a part is given. Its sizes are multiples of `count`."""

    folder: Path
    count: int
    postgres: str
    redis: str
    minutes: float

    def chains(self, times: float, styled: bool = False) -> Path:
        if not (path := self.folder / f"{'styled' if styled else 'chains'}-{times}.jsonl").exists():
            workload.write(path, round(self.count * times), styled=styled)
        return path

    @contextmanager
    def store(self) -> Iterator[Store]:
        """An empty one, which is gone afterwards."""
        with TemporaryDirectory(dir=self.folder) as home:
            if not self.postgres:
                yield Store(Path(home), "")
                return
            name = f"bench_{uuid.uuid4().hex}"
            url = urlsplit(self.postgres)._replace(path=f"/{name}").geturl()
            with psycopg.connect(self.postgres, autocommit=True) as server:
                server.execute(f"CREATE DATABASE {name}")
                try:
                    yield Store(Path(home), url)
                finally:
                    server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def finished(http: httpx.Client, route: str) -> None:
    while (status := http.get(route).json()["status"]) in ("queued", "running"):
        time.sleep(0.2)
    assert status == "done", f"{route} is {status}"
