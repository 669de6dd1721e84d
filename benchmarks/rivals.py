"""The same workload through other tools. `make bench` installs them, under `peers/`."""

import json
import os
import subprocess
from itertools import islice
from pathlib import Path

from benchmarks import floor
from benchmarks.intake import both_steps
from benchmarks.product import PAGE, Bench, say, seconds, started
from tests.faults.services import free_port

INSPECT = Path(__file__).parent / "peers/inspect"
PHOENIX = Path(__file__).parent / "peers/phoenix"


def inspect(bench: Bench) -> None:
    """Inspect gets the chains as two halves, so that its table can be timed on one."""
    first, both, second = bench.chains(1), bench.chains(2), bench.folder / "second.jsonl"
    with both.open() as lines, second.open("w") as file:
        file.writelines(islice(lines, bench.count, None))
    script = [INSPECT / ".venv/bin/python", INSPECT / "peer.py", first, second]
    peer = json.loads(subprocess.check_output(script))
    view = [f"{INSPECT}/.venv/bin/inspect", "view", "--log-dir", str(first.with_suffix(""))]
    with started([*view, "--port", str(port := free_port())], port) as server:
        peer["start"] = server.ready
    own = _same_verdicts(bench, both, peer["verdicts"])
    with bench.store() as store:
        store.load(first)
        with store.served() as server:
            table = seconds(lambda: server.http.get(f"{PAGE}/").raise_for_status())
    _compare("Inspect", own | {"table": table, "start": server.ready}, peer)


def phoenix(bench: Bench) -> None:
    """On few chains, since it takes a request for each. So start-up weighs on the product."""
    path = bench.chains(0.24)
    env = os.environ | {
        "PHOENIX_HOST": "127.0.0.1",
        "PHOENIX_PORT": str(port := free_port()),
        "PHOENIX_GRPC_PORT": str(free_port()),
        "PHOENIX_WORKING_DIR": str(bench.folder / "phoenix"),
        "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
    }
    script = [PHOENIX / ".venv/bin/python", PHOENIX / "peer.py"]
    with started([f"{PHOENIX}/.venv/bin/phoenix", "serve"], port, env) as server:
        say(f"Phoenix is ready in {server.ready:.1f} s.")
        command = [*map(str, script), f"http://127.0.0.1:{port}", str(path)]
        peer = json.loads(subprocess.run(command, env=env, capture_output=True, check=True).stdout)
    _compare("Phoenix", _same_verdicts(bench, path, peer["verdicts"]), peer)


def _same_verdicts(bench: Bench, path: Path, theirs: dict[str, list[bool]]) -> dict[str, float]:
    """The product's seconds, if it and the floor give the peer's verdicts."""
    with bench.store() as store:
        taken = both_steps(store, path)
        assert theirs == store.verdicts() == floor.measured(path)[1], "they disagree"
    say(f"All three agree on every check of {len(theirs):,} chains.")
    return {step: took.seconds for step, took in taken.items()}


def _compare(peer: str, own: dict[str, float], theirs: dict[str, float]) -> None:
    for step, took in own.items():
        say(f"{step}: {took:.2f} s; {peer} takes {theirs[step]:.1f} s, {theirs[step] / took:.1f}x")
