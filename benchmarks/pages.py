"""The server: how soon it is ready, and its pages as an experiment grows."""

from statistics import median

import httpx

from benchmarks import workload
from benchmarks.product import PAGE, Bench, say, seconds


def start(bench: Bench) -> None:
    with bench.store() as store:
        say(f"--help: {median(store.run('--help').seconds for _ in range(5)):.2f} s")
        times = []
        for _ in range(5):
            with store.served() as server:
                times.append(server.ready)
        say(f"server ready: {median(times):.2f} s")


def with_size(bench: Bench) -> None:
    for times in (1, 10):
        path, count = bench.chains(times), bench.count * times
        with bench.store() as store:
            took = store.load(path)
            disk = store.size() / path.stat().st_size
            say(f"{count:,} chains: import {took}, disk {disk:.2f}x the file")
            with store.served() as server:
                for name, (first, later) in page_times(server.http, count).items():
                    say(f"  {name}: first {first * 1000:.0f} ms, then {later * 1000:.0f} ms")


def page_times(http: httpx.Client, count: int) -> dict[str, tuple[float, float]]:
    """For each page in turn, its first request and the median of the next five."""
    pages = {
        "experiment": "/",
        "compare": "/compare/",
        "effects, on another measure": "/compare/?score=latency_ms",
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
