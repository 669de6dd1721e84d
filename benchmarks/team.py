"""Several workers on one rescore, and many readers during one import."""

import random
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from benchmarks import workload
from benchmarks.product import PAGE, SLUG, Bench, Store, finished, say, seconds

READERS = 20
_PAGES = ["/", "/compare/", "/survival/", "/chains/", "/chains/7/", "/claims/", "/checks/"]


def workers(bench: Bench) -> None:
    if not (bench.postgres and bench.redis):
        return say("left out: it needs PostgreSQL and --redis")
    with bench.store() as store:
        store.load(bench.chains(2))
        one, two = (rescore_on_workers(store, bench.redis, count) for count in (1, 2))
    say(f"rescore on Redis: one worker {one:.1f} s, two {two:.1f} s")


def readers(bench: Bench) -> None:
    with bench.store() as store:
        replies, slowest = readers_during_import(store, bench.chains(0.1), bench.chains(10))
    say(f"{READERS} readers: {dict(replies)}, slowest {slowest:.1f} s")


def rescore_on_workers(store: Store, redis: str, count: int) -> float:
    store.env["REDIS_URL"] = redis
    workers = [subprocess.Popen([*store.command, "worker"], env=store.env) for _ in range(count)]
    try:
        with store.served() as (http, *_):
            names = {str(worker.pid) for worker in workers}
            while not all(f":{name}<" in http.get("/jobs/").text for name in names):
                time.sleep(0.2)
            http.get(f"{PAGE}/")

            def rescore() -> None:
                job = http.post(f"/api/v1{PAGE}/rescore/", json={}).json()
                finished(http, f"/api/v1/jobs/{job['id']}/")

            return seconds(rescore)
    finally:
        store.env["REDIS_URL"] = ""
        for worker in workers:
            worker.terminate()
            worker.wait()


def readers_during_import(store: Store, first: Path, large: Path) -> tuple[Counter[object], float]:
    """The replies by status, and the slowest. Each reader asks for a page a second."""
    store.load(first)
    replies: list[tuple[object, float]] = []
    done = threading.Event()
    paths = ["/", *(PAGE + path for path in [*_PAGES, f"/chains/?q={workload.VOCABULARY[0]}"])]

    def browse(http: httpx.Client, chance: random.Random) -> None:
        while not done.wait(chance.uniform(0.5, 1.5)):
            start = time.perf_counter()
            try:
                status: object = http.get(chance.choice(paths)).status_code
            except httpx.HTTPError as error:
                status = type(error).__name__
            replies.append((status, time.perf_counter() - start))

    with (
        store.served() as (http, *_),
        ThreadPoolExecutor(READERS) as pool,
        large.open("rb") as file,
    ):
        for seed in range(READERS):
            pool.submit(browse, http, random.Random(seed))
        try:
            sent = http.post("/api/v1/uploads/", data={"experiment": SLUG}, files={"file": file})
            finished(http, f"/api/v1/uploads/{sent.json()['id']}/")
        finally:
            done.set()
    return Counter(status for status, _ in replies), max(wait for _, wait in replies)
