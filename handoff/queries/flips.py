"""Which verdicts a change of checks would flip, tried on a sample and stored nowhere."""

import time
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from handoff.judge import client as judge
from handoff.queries.history import Change, flipped_checks, outcomes_of
from handoff.queries.results import Results
from handoff.store import chains
from handoff.store.judge import StoredLedger
from scoring.overrides import Override
from scoring.rules.judged import judged_by
from scoring.score import score_chain
from scoring.statistics.units import Codes

MAX_CHAINS = 2_000
MAX_SECONDS = 10


@dataclass
class Preview:
    """`waiting` counts the chains that only a call to the judge could decide."""

    tried: int = 0
    waiting: int = 0
    changes: list[Change] = field(default_factory=list)
    evidence: dict[int, dict[str, str]] = field(default_factory=dict)
    unscored: Counter[str] = field(default_factory=Counter)


class _RepliesOnly(StoredLedger):
    """A preview spends no calls. It counts those that it would have made."""

    def charge(self, endpoint: judge.Endpoint) -> None:
        self.calls += 1
        raise judge.OverLimit("the judge is not asked in a preview")


def preview(results: Results, rows: Codes, added: list[Override]) -> Preview:
    found, ledger = Preview(), _RepliesOnly()
    sample = np.random.default_rng(0).permutation(rows)[:MAX_CHAINS]
    deadline = time.monotonic() + MAX_SECONDS
    row_of = dict(zip(results.pks[sample].tolist(), sample.tolist(), strict=True))
    # In the sample's order, so that a preview that stops early has still tried a random one.
    for pk, chain in chains.stream(list(row_of), chains.load):
        row = row_of[pk]
        if found.tried and time.monotonic() >= deadline:
            break
        found.tried += 1
        before, calls = results.value("outcome", row), ledger.calls
        with judged_by(judge.Judge(ledger) if judge.is_configured() else None):
            verdict = score_chain(chain, added, observed=results.value("upload_id", row) is None)
        if ledger.calls > calls:
            found.waiting += 1
            continue
        outcomes: dict[str, str] = {check.name: check.outcome for check in verdict.checks}
        flipped = flipped_checks(outcomes_of(results.marks.at(row)), outcomes)
        if verdict.outcome != "error" and (flipped or verdict.outcome != before):
            changed = [check for check in verdict.checks if check.name in flipped]
            found.changes.append(Change(row, before, verdict.outcome, flipped))
            found.evidence[row] = {check.name: check.detail for check in changed}
            found.unscored.update(c.detail for c in changed if c.outcome == "unscored")
    found.changes.sort(key=lambda change: (change.before == change.after, change.row))
    return found
