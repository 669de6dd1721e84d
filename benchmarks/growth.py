"""The server on a large experiment: after a start, as chains keep coming, and with many checks."""

import json
from collections.abc import Iterator
from itertools import count, islice
from statistics import median
from time import monotonic

from benchmarks import workload
from benchmarks.product import PAGE, SLUG, Bench, Server, finished, peak_memory, say, seconds

SMALL = 600
# The facts come last, since their page starts a job that then runs beside the others.
PAGES = {"overview": f"{PAGE}/", "facts": f"{PAGE}/survival/"}
# One more task, under every model and condition.
APPENDED = len(workload.MODELS) * len(workload.CONDITIONS)
FIRST_APPENDS = 25
TRIES = 3
SHORT_WORDS = 4


def first_requests(bench: Bench) -> None:
    small, large = (_first_and_appended(bench, t) for t in (SMALL / bench.count, 10))
    say(f"{bench.count * 10:,} chains, against {SMALL}; medians of {TRIES}")
    for name, took in large.items():
        say(f"{name}: {took:.3f} s, {took / small[name]:.1f}x {small[name]:.3f} s")


def appends(bench: Bench) -> None:
    """The overview and the comparisons are opened after each, as live pages would be."""
    with bench.store() as store:
        store.load(bench.chains(6))
        with store.served() as server:
            tasks, sizes, ends = _tasks(bench), list[float](), monotonic() + bench.minutes * 60
            while len(sizes) <= FIRST_APPENDS or monotonic() < ends:
                _timed(server, f"{PAGE}/")
                _timed(server, f"{PAGE}/compare/")
                sizes.append(server.process.memory_info().rss / 1e6)
                _append(server, next(tasks))
    say(f"{bench.count * 6:,} chains: {sizes[0]:.0f} MB; appends of {APPENDED}:")
    for number in sorted({FIRST_APPENDS, *((len(sizes) - 1) * n // 6 for n in range(1, 7))}):
        say(f"  {sizes[number] - sizes[0]:+.0f} MB after {number:,}")


def short_chains(bench: Bench) -> None:
    if not (path := bench.folder / "short.jsonl").exists():
        workload.write(path, bench.count * 100, SHORT_WORDS)
    with bench.store() as store:
        say(f"{bench.count * 100:,} short chains: import {store.load(path)}")
        with store.served() as server, peak_memory(server.process, children=False) as peak:
            first, again = (_timed(server, f"{PAGE}/") for _ in range(2))
            _append(server, next(_tasks(bench)))
            appended = _timed(server, f"{PAGE}/")
    say(f"overview: first {first:.2f} s, again {again:.2f} s, after an append {appended:.2f} s")
    say(f"the server's peak: {peak.result():.0f} MB")


def check_names(bench: Bench) -> None:
    """Each task names its checks, and is run under every model and condition."""
    if not (path := bench.folder / "names.jsonl").exists():
        workload.write(path, bench.count // workload.CHECKS * APPENDED, SHORT_WORDS)
        chains = list(map(json.loads, path.read_text().splitlines()))
        for chain in chains:
            for check in chain["checks"]:
                check["name"] = check["rule"]["value"]
        path.write_text("".join(json.dumps(chain) + "\n" for chain in chains))
    with bench.store() as store:
        store.load(path)
        say(f"{bench.count:,} distinct check names; each the first request after a start")
        for route in (f"{PAGE}/table/", f"{PAGE}/", f"{PAGE}/checks/", f"/api/v1{PAGE}/table/"):
            with store.served() as server:
                say(f"{route}: {_timed(server, route):.2f} s")


def _first_and_appended(bench: Bench, times: float) -> dict[str, float]:
    found, tasks = {}, _tasks(bench)
    with bench.store() as store:
        store.load(bench.chains(times))
        for name, route in PAGES.items():
            first, appended = [], []
            for _ in range(TRIES):
                with store.served() as server:
                    first.append(_timed(server, route))
                    _append(server, next(tasks))
                    appended.append(_timed(server, route))
            found[f"{name} after a start"] = median(first)
            found[f"{name} after an append"] = median(appended)
    return found


def _tasks(bench: Bench) -> Iterator[bytes]:
    """Uploads of one new task each."""
    path = bench.chains(SMALL / bench.count)
    with path.open() as lines:
        chains = list(map(json.loads, islice(lines, APPENDED)))
    for number in count():
        renamed = (chain | {"task": f"appended-{number}"} for chain in chains)
        yield "".join(json.dumps(chain) + "\n" for chain in renamed).encode()


def _append(server: Server, lines: bytes) -> None:
    files = {"file": ("more.jsonl", lines)}
    sent = server.http.post("/api/v1/uploads/", data={"experiment": SLUG}, files=files)
    finished(server.http, f"/api/v1/uploads/{sent.json()['id']}/")


def _timed(server: Server, route: str) -> float:
    return seconds(lambda: server.http.get(route, follow_redirects=True).raise_for_status())
