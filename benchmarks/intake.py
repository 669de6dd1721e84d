"""Import and rescore: against a bare script, and on text as models write it."""

from pathlib import Path
from statistics import median

from benchmarks import floor
from benchmarks.product import SLUG, Bench, Store, Taken, say

REPEATS = 3


def against_the_floor(bench: Bench) -> None:
    path = bench.chains(2)
    runs = [floor.measured(path) for _ in range(REPEATS)]
    least = {step: median(times[step] for times, _ in runs) for step in ("import", "rescore")}
    with bench.store() as store:
        taken = both_steps(store, path)
        assert store.verdicts() == runs[0][1], "the product and the floor disagree"
    say(f"The product and the floor agree on every check of {len(runs[0][1]):,} chains.")
    for step, took in taken.items():
        say(f"{step}: {took}; {took.seconds / least[step]:.1f}x the floor's {least[step]:.2f} s")


def as_models_write(bench: Bench) -> None:
    taken, verdicts = [], []
    for styled in (False, True):
        with bench.store() as store:
            taken.append(both_steps(store, bench.chains(1, styled=styled)))
            verdicts.append(store.verdicts())
    assert verdicts[0] == verdicts[1], "markup changed a verdict"
    for step, plain in taken[0].items():
        took = taken[1][step]
        say(f"{step} of ASCII: {plain}")
        say(f"{step} of text as models write it: {took}; {took.seconds / plain.seconds:.2f}x")


def both_steps(store: Store, path: Path) -> dict[str, Taken]:
    return {"import": store.load(path), "rescore": store.run("rescore", SLUG)}
