"""The Facts tab: how soon it is whole, and how it then opens beside the overview."""

import time
from statistics import median

import httpx

from benchmarks.product import PAGE, Bench, say, seconds

POLL_SECONDS = 1.5


def tab(bench: Bench) -> None:
    for times in (0.2, 10):
        with bench.store() as store:
            store.load(bench.chains(times, styled=True))
            with store.served() as server:
                ready = seconds(lambda: _until_whole(server.http))
            say(f"{bench.count * times:,.0f} chains: whole after {ready:.1f} s")
            for name, path in {"overview": "/", "facts": "/facts/"}.items():
                with store.served() as server:
                    first, *rest = (_timed(server.http, path) for _ in range(6))
                say(f"  {name}: first {first * 1000:.0f} ms, then {median(rest) * 1000:.0f} ms")


def _until_whole(http: httpx.Client) -> None:
    """As an open page does it: it asks for its stamp, and for itself when that has changed."""
    while 'id="following"' in (page := http.get(f"{PAGE}/facts/").raise_for_status().text):
        time.sleep(POLL_SECONDS)
        while http.get(f"{PAGE}/stamp/").text + '"' in page:
            time.sleep(POLL_SECONDS)


def _timed(http: httpx.Client, path: str) -> float:
    return seconds(lambda: http.get(PAGE + path).raise_for_status())
