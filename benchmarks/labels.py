"""Corrected rates on real labels: `python -m benchmarks.labels FILE [DRAWS]`.

FILE is `handoff/1` JSON Lines in which each check's `claimed` is a person's label. Each draw hides
all but a random fifth of them, and estimates each model's rate by `handoff label` and `agreement`.
"""

import csv
import io
import json
import os
import sys
import tempfile
from collections import defaultdict
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np

from handoff.cli import main as run
from scoring.statistics.intervals import estimate_rate

SHARE = 5


def handoff(*arguments: object) -> str:
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as messages:
        if run(list(map(str, arguments))):
            raise RuntimeError(messages.getvalue())
    return out.getvalue()


def main(file: Path, draws: int, home: Path) -> None:
    chains = [json.loads(line) for line in file.read_text().splitlines()]
    labels = [(c["id"], k["name"], k["claimed"]) for c in chains for k in c["checks"]]
    models = np.array([c["model"] for c in chains for _ in c["checks"]])
    tasks = np.unique([c["task"] for c in chains for _ in c["checks"]], return_inverse=True)[1]
    people = np.array([verdict for *_, verdict in labels], float)
    handoff("import", file, "--experiment", "real")
    sheet, found, kappas = home / "labels.csv", defaultdict(list), []
    for seed in range(draws):
        drawn = np.random.default_rng(seed).permutation(len(labels)) < len(labels) // SHARE
        with sheet.open("w", newline="") as out:
            rows = (labels[index] for index in np.flatnonzero(drawn))
            csv.writer(out).writerows([("id", "check", "verdict"), *rows])
        handoff("label", "real", sheet, "--random")
        reply = handoff("agreement", "real", "--check", "*", "--by", "model", "--format", "json")
        handoff("label", "real", sheet, "--remove")
        kappas.append((answer := json.loads(reply))["kappa"])
        for row in answer["rows"]:
            own = models == row["model"]
            truth, seen = people[own].mean(), own & drawn
            alone = estimate_rate(people[seen], tasks[seen])
            found["the rule alone"].append((truth, row["rate"], None, None))
            found["the labels alone"].append((truth, people[seen].mean(), alone.low, alone.high))
            found["corrected"].append((truth, row["corrected"], row["low"], row["high"]))
    print(f"{len(labels):,} labels, {len(set(models))} models, kappa {np.mean(kappas):.2f}")
    for name, estimates in found.items():
        truth, rate, low, high = np.array(estimates, float).T
        errors, covered = 100 * (rate - truth), (low <= truth) & (truth <= high)
        line = f"{name}: bias {errors.mean():+.1f}, mean error {abs(errors).mean():.1f} points"
        if np.isfinite(low).any():
            line += f", width {100 * (high - low).mean():.1f}, covers {covered.sum()}/{len(low)}"
        print(line)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HANDOFF_HOME"] = folder
        os.environ.pop("DATABASE_URL", None)
        main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 20, Path(folder))
