"""Peak memory where one chain, or one file, is large."""

from benchmarks import workload
from benchmarks.product import PAGE, SLUG, Bench, Server, peak_memory, say

LARGE_CHAINS = 150
# Six texts of this many words make a chain of 2 MB.
LARGE_WORDS = 55_000
# Enough for each of the server's threads to serve several. Few chains keep them short.
ROUNDS = 12
_FEW = {"where": ["model=model-s", "condition=summary"]}


def large_chains(bench: Bench) -> None:
    """Styled, since one emoji makes Python keep a text in four bytes a character."""
    count = max(LARGE_CHAINS * bench.count // 10_000, 1)
    if not (path := bench.folder / "large.jsonl").exists():
        workload.write(path, count, LARGE_WORDS, styled=True)
    say(f"{count} chains of {path.stat().st_size / count / 1e6:.1f} MB")
    with bench.store() as store:
        say(f"import: {store.load(path)}")
        say(f"rescore: {store.run('rescore', SLUG)}")
        say(f"export: {store.run('export', SLUG)}")
        say(f"report: {store.run('report', SLUG, '--output', bench.folder / 'report.html')}")
        with store.served() as server:
            first = _downloads(server, {})
            repeated = [_downloads(server, _FEW) for _ in range(ROUNDS)]
            last = _downloads(server, {})
    say(f"the server's peak over an export and a report: {first:.0f} MB")
    say(f"then of a twelfth of the chains: {', '.join(f'{each:.0f}' for each in repeated)} MB")
    say(f"then of all again: {last:.0f} MB")


def _downloads(server: Server, query: dict[str, list[str]]) -> float:
    with peak_memory(server.process, children=False) as peak:
        for route in (f"/api/v1{PAGE}/export/", f"{PAGE}/report/"):
            with server.http.stream("GET", route, params=query) as reply:
                assert sum(map(len, reply.raise_for_status().iter_raw()))
    return peak.result()


def one_document(bench: Bench) -> None:
    path = bench.folder / "document.json"
    path.write_text(f"[{','.join(bench.chains(2).read_text().splitlines())}]")
    with bench.store() as store:
        say(f"one document of {path.stat().st_size / 2**20:.0f} MiB: {store.load(path)}")
