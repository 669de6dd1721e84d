"""Measures the chosen parts and prints the figures. Run `make bench`."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import drafting, effects, facts, growth, intake, memory, pages, rivals, team
from benchmarks.product import Bench, say

# On each database.
STORED = {
    "ratios": intake.against_the_floor,
    "styled": intake.as_models_write,
    "start": pages.start,
    "large": memory.large_chains,
    "scale": pages.with_size,
    "first": growth.first_requests,
    "appends": growth.appends,
    "million": growth.short_chains,
    "names": growth.check_names,
    "facts": facts.tab,
    "readers": team.readers,
    "workers": team.workers,
}
# On SQLite alone, since the database matters little to them.
ONCE = {"effects": effects.by_design, "document": memory.one_document, "draft": drafting.drafts}
PEERS = {"inspect": rivals.inspect, "phoenix": rivals.phoenix}
GROUPS = {
    "targets": ["ratios", "styled", "start", "large"],
    "growth": ["first", "appends", "names", "readers", "million", "facts"],
    "product": ["ratios", "styled", "start", "large", "scale", "workers", *ONCE],
    "peers": [*PEERS],
}


def main() -> None:
    parts = STORED | ONCE | PEERS
    names = ", ".join([*parts, *GROUPS])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {names}; default: all")
    parser.add_argument("--chains", type=int, default=10_000, help="every size follows this one")
    parser.add_argument("--postgres", default="", metavar="URL", help="measure there too")
    parser.add_argument("--redis", default="", metavar="URL", help="for `workers`, with --postgres")
    parser.add_argument("--minutes", type=float, default=3, help="how long `appends` goes on")
    given = parser.parse_args()
    chosen = [part for name in given.parts or parts for part in GROUPS.get(name, [name])]
    if not set(chosen) <= set(parts):
        parser.error(f"the parts are {names}")
    with TemporaryDirectory() as scratch:
        for name in dict.fromkeys(chosen):
            for postgres in dict.fromkeys(["", given.postgres if name in STORED else ""]):
                say(f"\n{name}, on {'PostgreSQL' if postgres else 'SQLite'}")
                bench = Bench(Path(scratch), given.chains, postgres, given.redis, given.minutes)
                parts[name](bench)


main()
