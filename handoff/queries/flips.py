"""A change of checks, tried on a sample. No verdict is stored."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from handoff.judge.panel import Panel
from handoff.queries.forecast import Forecast
from handoff.queries.history import Change, flipped_checks, outcomes_of
from handoff.queries.results import Results
from handoff.store import chains
from handoff.store.judge import StoredLedger
from scoring.overrides import Override
from scoring.records import Chain
from scoring.rules.asking import Question
from scoring.score import score_chain
from scoring.statistics.units import Codes
from scoring.verdicts import Verdict

MAX_CHAINS = 2_000
MAX_SECONDS = 10


@dataclass
class Preview:
    """`waiting` has the rows of the chains that a model has yet to answer for.

    `asking` has those of them with a question for the judge that no earlier one had.
    `answered` has those of the chains that lack no answer.
    """

    tried: int = 0
    waiting: list[int] = field(default_factory=list)
    asking: list[int] = field(default_factory=list)
    answered: set[int] = field(default_factory=set)
    forecast: Forecast = field(default_factory=Forecast)
    changes: list[Change] = field(default_factory=list)
    evidence: dict[int, dict[str, str]] = field(default_factory=dict)
    unscored: Counter[str] = field(default_factory=Counter)


class _Sampled(NamedTuple):
    row: int
    chain: Chain
    is_hosted: bool


def preview(
    results: Results, rows: Codes, added: list[Override], enough: int = MAX_CHAINS
) -> Preview:
    """It uses the models' stored replies, and asks for no more. It ends with `enough` asking."""
    found, panel = Preview(), Panel(StoredLedger())
    further: dict[Question, None] = {}
    follows = False
    deadline = time.monotonic() + MAX_SECONDS
    for sampled in _loaded(results, np.random.default_rng(0).permutation(rows)[:MAX_CHAINS]):
        if len(found.asking) >= enough or (found.tried and time.monotonic() >= deadline):
            break
        found.tried += 1
        asked = len(panel.questions)
        attempt = panel.attempt(sampled, partial(_score, added))
        row, verdict = sampled.row, attempt.verdict
        if attempt.waits:
            found.waiting.append(row)
            found.asking += [row] * (len(panel.questions) > asked)
            if any(c.mark.is_model_labelled and c.name in verdict.trails for c in verdict.checks):
                follows = True
                further |= panel.at_worst(sampled, partial(_score, added))
            continue
        if not attempt.is_unanswered:
            found.answered.add(row)
        before = results.value("outcome", row)
        outcomes: dict[str, str] = {check.name: check.outcome for check in verdict.checks}
        flipped = flipped_checks(outcomes_of(results.marks.at(row)), outcomes)
        if verdict.outcome != "error" and (flipped or verdict.outcome != before):
            changed = [check for check in verdict.checks if check.name in flipped]
            found.changes.append(Change(row, before, verdict.outcome, flipped))
            found.evidence[row] = {check.name: check.detail for check in changed}
            found.unscored.update(c.detail for c in changed if c.outcome == "unscored")
    found.changes.sort(key=lambda change: (change.before == change.after, change.row))
    found.forecast = Forecast.of(panel, len(rows) / max(found.tried, 1), further, follows)
    return found


def _score(added: list[Override], sampled: _Sampled) -> Verdict:
    return score_chain(sampled.chain, added, observed=sampled.is_hosted)


def _loaded(results: Results, rows: Codes) -> Iterator[_Sampled]:
    """In the order given, so that a preview that stops early has still tried a random sample."""
    row_of = dict(zip(results.pks[rows].tolist(), rows.tolist(), strict=True))
    for pk, chain in chains.stream(list(row_of), chains.load):
        yield _Sampled(row_of[pk], chain, results.value("upload_id", row_of[pk]) is None)
