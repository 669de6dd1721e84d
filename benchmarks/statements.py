"""The `states` rule against people's labels, cross-validated by document.

    python -m benchmarks.statements FOLDER

Each `.jsonl` in the folder is a set of `handoff/1` chains whose `states` checks have people's
labels as `claimed`, and whose `task` is the document. All sets share one fit.
"""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from handoff.judge.entailment import Entailment
from handoff.judge.ledger import Ledger
from scoring.rules.asking import Pair, judged_by
from scoring.rules.states import rule
from scoring.rules.states.overlap import Overlap
from scoring.rules.text import Text

FOLDS = 5
SHUFFLES = 5
LARGE_SET = 5_000
RIDGE = 1e-3


class Fact(NamedTuple):
    set: str
    document: str
    overlap: Overlap
    is_stated: bool


class FileLedger(Ledger):
    """The model's scores outlast a run, as they take minutes."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        for line in path.read_text().splitlines() if path.exists() else ():
            super().remember(json.loads(line))

    def remember(self, replies: dict[str, str]) -> None:
        super().remember(replies)
        with self.path.open("a") as file:
            print(json.dumps(replies), file=file)


def read(path: Path, every: int = 1) -> list[Fact]:
    chains = [json.loads(line) for line in path.read_text().splitlines()]
    is_large = sum(len(chain["checks"]) for chain in chains) > LARGE_SET
    facts = []
    for chain in chains[:: every if is_large else 1]:
        text = Text(chain["calls"][-1]["output"]).shown
        for check in chain["checks"]:
            overlap = Overlap.of(rule.statement_of(check["rule"]["value"]), text)
            facts.append(Fact(path.stem, f"{path.stem} {chain['task']}", overlap, check["claimed"]))
    return facts


def with_model(facts: list[Fact], ledger: Ledger) -> list[dict[str, float]]:
    model = Entailment(ledger)
    pairs = {Pair(fact.overlap.premise, fact.overlap.statement.text) for fact in facts}
    if unread := [pair for pair in pairs if model.recall(pair) is None]:
        model.ask(unread, lambda note: print(note, end="\r"))
    with judged_by(None, lambda pair: float(model.recall(pair) or "nan")):
        return [rule.model_features(fact.overlap) for fact in facts]


def fit(x: NDArray, stated: NDArray, weight: NDArray) -> NDArray:
    """Logistic regression by Newton's method. The first column, the constant, has no penalty."""
    found, weight = np.zeros(x.shape[1]), weight / weight.sum()
    ridge = np.diag([0] + [RIDGE] * (x.shape[1] - 1))
    for _ in range(15):
        p = 1 / (1 + np.exp(-x @ found))
        curvature = (x.T * (weight * p * (1 - p))) @ x + ridge
        found -= np.linalg.solve(curvature, x.T @ (weight * (p - stated)) + ridge @ found)
    return found


def measure(
    facts: list[Fact], features: list[dict], names: list[str], may_pass: NDArray, spared: list[str]
) -> None:
    x = np.array([[row[name] for name in names] for row in features], float)
    stated, sets = np.array([f.is_stated for f in facts]), np.array([f.set for f in facts])
    documents = np.unique([fact.document for fact in facts], return_inverse=True)[1]
    # Each set counts alike, and so do its stated and unstated facts.
    cells = np.unique(sets, return_inverse=True)[1] * 2 + stated
    weight = (may_pass & ~np.isin(sets, spared)) / np.bincount(cells)[cells]
    right = np.zeros(len(facts))
    for seed in range(SHUFFLES):
        folds = np.random.default_rng(seed).permutation(documents.max() + 1)[documents] % FOLDS
        for held_out in (folds == fold for fold in range(FOLDS)):
            passes = may_pass & (x @ fit(x, stated, weight * ~held_out) > 0)
            right += held_out * (passes == stated) / SHUFFLES
    for name in np.unique(sets):
        own = sets == name
        accuracy = (right[own & stated].mean() + right[own & ~stated].mean()) / 2
        print(f"  {name}: balanced accuracy {accuracy:.3f} on {own.sum():,} facts")
    print(
        "  fitted on all:", dict(zip(names, fit(x, stated, weight).round(2).tolist(), strict=True))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", action="store_true", help="measure `by: model`, not `words`")
    parser.add_argument("--every", type=int, default=1, help="of a large set, read each Nth text")
    parser.add_argument("--spare", nargs="*", default=[], help="sets to leave out of the fit")
    parser.add_argument("--cache", type=Path, help="keep the model's scores in this file")
    given = parser.parse_args()
    facts = [f for path in sorted(given.folder.glob("*.jsonl")) for f in read(path, given.every)]
    if given.model:
        features = with_model(facts, FileLedger(given.cache) if given.cache else Ledger())
        measure(facts, features, list(rule.MODEL_WEIGHTS), np.ones(len(facts), bool), given.spare)
    else:
        overlaps = [fact.overlap for fact in facts]
        may_pass = np.array([not overlap.objection() for overlap in overlaps])
        measure(
            facts, [o.features for o in overlaps], list(rule.WORD_WEIGHTS), may_pass, given.spare
        )


if __name__ == "__main__":
    main()
