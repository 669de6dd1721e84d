"""What the editor shows of a rescore before it starts: its flips and its cost."""

from typing import Any

from handoff.jobs import trial
from handoff.queries import flips, history
from handoff.views.checks import changes
from handoff.views.common.scope import Scope
from scoring.overrides import Override

MAX_REASONS = 3


def context(scope: Scope, checks: list[Override], posted: dict[str, str]) -> dict[str, Any]:
    """`posted` goes into the buttons' addresses."""
    found, chains = flips.preview(scope.results, scope.rows, checks), scope.whole.chains
    rescore = f"Rescore {chains:,} chain{'s' * (chains != 1)}"
    buttons = [(rescore, scope.url("check-editor", **posted), True)]
    if found.asking:
        text = f"Try on {min(len(found.asking), trial.CHAINS)}"
        buttons.append((text, scope.url("check-editor", **posted, trial="yes"), False))
    page = scope.paged(found.changes)
    return {
        "preview": found,
        "decided": found.tried - len(found.waiting),
        "flips": changes.in_words(found.changes),
        "flipped": history.transitions(found.changes).total(),
        "unscored": found.unscored.most_common(MAX_REASONS),
        "buttons": buttons,
        "table": changes.table(scope, "What would change", list(page), found.evidence),
        "page": page,
    }
