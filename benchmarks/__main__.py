"""Runs the workload through the floor, Inspect and the product, and prints what it measured."""

import argparse
import json
import os
import sqlite3
import subprocess
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import drafting, floor, team, workload
from benchmarks.product import Store, empty_store, page_times, seconds, started
from tests.faults.services import free_port

PARTS = ("ratios", "scale", "workers", "readers", "document", "draft", "phoenix")
INSPECT = Path(__file__).parent / "peers/inspect/.venv/bin"
PHOENIX = Path(__file__).parent / "peers/phoenix/.venv/bin"


def say(line: str) -> None:
    print(line, flush=True)


def peers(folder: Path, small: Path, double: Path) -> dict[str, Any]:
    """Inspect gets the chains as two halves, so that its table can be timed on one."""
    database = sqlite3.connect(folder / "floor.sqlite3")
    figures: dict[str, Any] = {"floor load": seconds(lambda: floor.load(double, database))}
    figures["floor score"] = seconds(lambda: figures.update(expected=floor.score(database)))
    second = folder / "second.jsonl"
    with double.open() as lines, second.open("w") as file:
        file.writelines(islice(lines, len(figures["expected"]) // 2, None))
    script = Path(__file__).parent / "peers/inspect/peer.py"
    figures |= json.loads(subprocess.check_output([INSPECT / "python", script, small, second]))
    assert figures["verdicts"] == figures["expected"], "Inspect and the floor disagree"
    port = free_port()
    view = [str(INSPECT / "inspect"), "view", "--log-dir", str(small.with_suffix(""))]
    with started([*view, "--port", str(port)], port) as figures["start"]:
        pass
    say(", ".join(f"{name} {v:.2f} s" for name, v in figures.items() if isinstance(v, float)))
    return figures


def phoenix(folder: Path, path: Path) -> None:
    """On few chains, since it takes a request for each. So start-up weighs on the product."""
    database = sqlite3.connect(":memory:")
    floor.load(path, database)
    env = os.environ | {
        "PHOENIX_HOST": "127.0.0.1",
        "PHOENIX_PORT": str(port := free_port()),
        "PHOENIX_GRPC_PORT": str(free_port()),
        "PHOENIX_WORKING_DIR": str(folder / "phoenix"),
        "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
    }
    script = Path(__file__).parent / "peers/phoenix/peer.py"
    with started([str(PHOENIX / "phoenix"), "serve"], port, env) as ready:
        command = [str(PHOENIX / "python"), str(script), f"http://127.0.0.1:{port}", str(path)]
        peer = json.loads(subprocess.run(command, env=env, capture_output=True, check=True).stdout)
    with empty_store(folder, "") as store:
        times = {"import": store.load(path)[0], "rescore": store.run("rescore", "bench")[0]}
        assert peer["verdicts"] == store.verdicts() == floor.score(database), "they disagree"
    say(f"\nPhoenix agrees on {len(peer['verdicts']):,} chains, and is ready in {ready:.1f} s.")
    for name, took in times.items():
        say(f"{name}: {took:.2f} s; Phoenix takes {peer[name]:.1f} s, {peer[name] / took:.0f}x")


def ratios(store: Store, double: Path, peer: dict[str, Any]) -> None:
    bases = {"import": peer["floor load"] + peer["floor score"], "rescore": peer["floor score"]}
    times = {"import": store.load(double)[0], "rescore": store.run("rescore", "bench")[0]}
    assert store.verdicts() == peer["expected"], "the product and the floor disagree"
    say(f"All three agree on every check of {len(peer['expected']):,} chains.")
    for name, took in times.items():
        against = f"{took / bases[name]:.1f}x the floor; Inspect takes {peer[name] / took:.1f}x"
        say(f"{name}: {took:.2f} s, {against}")
    say(f"--help: {median(store.run('--help')[0] for _ in range(5)):.2f} s")
    with store.served() as (_, ready):
        say(f"server ready: {ready:.2f} s, {ready / peer['start']:.2f} of Inspect's time")


def scale(store: Store, path: Path, count: int, peer_table: float | None) -> None:
    took, memory = store.load(path)
    disk = store.size() / path.stat().st_size
    say(f"{count:,} chains: import {took:.1f} s, peak {memory:.0f} MB, disk {disk:.2f}x the file")
    with store.served() as (http, _):
        for name, (first, later) in page_times(http, count).items():
            line = f"  {name}: first {first * 1000:.0f} ms, then {later * 1000:.0f} ms"
            if peer_table and name in ("experiment", "compare", "survival"):
                line += (
                    f"; Inspect's table takes {peer_table / first:.1f}x, {peer_table / later:.0f}x"
                )
            say(line)


def as_one_document(lines: Path) -> Path:
    path = lines.with_suffix(".json")
    path.write_text(f"[{','.join(lines.read_text().splitlines())}]")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default: all")
    parser.add_argument("--chains", type=int, default=10_000, help="also runs 2x, 5x and 10x this")
    parser.add_argument("--postgres", default="", metavar="URL", help="measure there too")
    parser.add_argument("--redis", default="", metavar="URL", help="for `workers`, with --postgres")
    given = parser.parse_args()
    if not set(parts := given.parts or PARTS) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def chains(times: float) -> Path:
            if not (path := folder / f"chains-{times}.jsonl").exists():
                workload.write(path, round(given.chains * times))
            return path

        peer = peers(folder, chains(1), chains(2)) if "ratios" in parts else {}
        for postgres in dict.fromkeys(["", given.postgres]):
            say("\nPostgreSQL" if postgres else "\nSQLite")
            if "ratios" in parts:
                with empty_store(folder, postgres) as store:
                    ratios(store, chains(2), peer)
            for times in (1, 10) if "scale" in parts else ():
                with empty_store(folder, postgres) as store:
                    table = peer.get("table") if times == 1 else None
                    scale(store, chains(times), given.chains * times, table)
            if "workers" in parts and postgres and given.redis:
                with empty_store(folder, postgres) as store:
                    store.load(chains(2))
                    one, two = (team.rescore_on_workers(store, given.redis, n) for n in (1, 2))
                    say(f"rescore on Redis: one worker {one:.1f} s, two {two:.1f} s")
            if "readers" in parts:
                with empty_store(folder, postgres) as store:
                    replies, slowest = team.readers_during_import(store, chains(0.1), chains(10))
                    say(f"{team.READERS} readers: {dict(replies)}, slowest {slowest:.1f} s")
            if "document" in parts and not postgres:
                with empty_store(folder, postgres) as store:
                    took, memory = store.load(path := as_one_document(chains(5)))
                    size = path.stat().st_size / 2**20
                    say(f"one document of {size:.0f} MiB: {took:.1f} s, peak {memory:.0f} MB")
        if "draft" in parts:
            with empty_store(folder, "") as store:
                for kind, upload in drafting.uploads(folder):
                    took = median(store.run("mapping", str(upload))[0] for _ in range(3))
                    say(f"draft of {kind}: {took:.1f} s")
        if "phoenix" in parts:
            phoenix(folder, chains(0.24))


main()
