"""What the editor shows of a rescore before it starts: flips, cost, and a trial of the judge."""

from typing import Any

from handoff.output.table import Cell, Table
from handoff.queries import flips, history
from handoff.views.checks import changes
from handoff.views.common.scope import Scope
from handoff.views.experiment.chains import chain_cells
from scoring.overrides import Override
from scoring.verdicts import CheckResult

MAX_REASONS = 3


def context(
    scope: Scope, checks: list[Override], posted: dict[str, str], is_trial: bool
) -> dict[str, Any]:
    """`posted` goes into the buttons' addresses. A trial spends calls, so it needs a POST."""
    found, tried = flips.preview(scope.results, scope.rows, checks), []
    if is_trial and (tried := flips.trial(scope.results, found.waiting, checks)):
        found = flips.preview(scope.results, scope.rows, checks)
    chains = scope.whole.chains
    rescore = f"Rescore {chains:,} chain{'s' * (chains != 1)}"
    buttons = [(rescore, scope.url("check-editor", **posted), True)]
    if found.forecast.calls:
        text = f"Try on {min(len(found.waiting), flips.TRIAL_CHAINS)}"
        buttons.append((text, scope.url("check-editor", **posted, trial="yes") + "#preview", False))
    page = None if tried else scope.paged(found.changes)
    return {
        "preview": found,
        "decided": found.tried - len(found.waiting),
        "flips": changes.in_words(found.changes),
        "flipped": history.transitions(found.changes).total(),
        "unscored": found.unscored.most_common(MAX_REASONS),
        "buttons": buttons,
        "table": _trial_table(scope, tried)
        if page is None
        else changes.table(scope, "What would change", list(page), found.evidence),
        "page": page,
    }


def _trial_table(scope: Scope, tried: list[tuple[int, CheckResult]]) -> Table:
    rows = [
        [
            *chain_cells(scope, row, []),
            Cell(check.name, kind="text"),
            Cell(check.outcome, kind="text" + " warn" * (check.outcome == "unscored")),
            Cell(check.detail, kind="text note"),
        ]
        for row, check in tried
    ]
    headings = ["Chain", "Check", "Verdict", "Reasoning"]
    notes = ["No verdict has changed yet. The rescore reuses these replies."]
    return Table("What the judge says", headings, rows, len(headings), notes, "model-labelled")
