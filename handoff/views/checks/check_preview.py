"""What the editor shows of a rescore before it starts: its flips and its cost."""

from typing import Any

from handoff.jobs import trial
from handoff.queries import flips, history, unscored
from handoff.views.checks import changes
from handoff.views.common.scope import Scope
from scoring.overrides import Override
from scoring.values import many

MAX_REASONS = 3


def context(scope: Scope, checks: list[Override], posted: dict[str, str]) -> dict[str, Any]:
    """`posted` goes into the buttons' addresses."""
    found, chains = flips.preview(scope.results, scope.rows, checks), scope.whole.chains
    is_again = posted.get("action") == "again"
    retried = unscored.to_retry(scope.results, scope.rows) if is_again else set()
    answered = retried & found.answered
    # A sample may have missed the few that wait. Where none does, there is no model to ask.
    if not (found.waiting or answered or found.tried < chains):
        retried = set()
    rescore = (
        f"Retry {many(len(retried), 'chain')}" if retried else f"Rescore {many(chains, 'chain')}"
    )
    buttons = [(rescore, scope.url("check-editor", **posted), True)]
    if found.asking:
        text = f"Try on {min(len(found.asking), trial.CHAINS)}"
        buttons.append((text, scope.url("check-editor", **posted, trial="yes"), False))
    page = scope.paged(found.changes)
    return {
        "preview": found,
        "retried": len(retried),
        "answered": len(answered),
        "asks_of_others": bool(retried) and not retried.issuperset(found.waiting),
        "waiting": round(len(found.waiting) * chains / max(found.tried, 1)),
        "decided": found.tried - len(found.waiting),
        "flips": changes.in_words(found.changes),
        "flipped": history.transitions(found.changes).total(),
        "unscored": found.unscored.most_common(MAX_REASONS),
        "buttons": buttons,
        "table": changes.table(scope, "What would change", list(page), found.evidence),
        "page": page,
    }
