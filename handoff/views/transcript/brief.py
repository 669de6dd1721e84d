"""A chain without the controls of its page, for a report or a finding."""

from typing import Any

from django.http import QueryDict

from handoff.queries.chains import labels
from handoff.queries.results import Results, is_derived
from handoff.views.common.forms import cleaned
from handoff.views.common.scope import Scope
from handoff.views.transcript import hops, stages
from handoff.views.transcript.annotations import Annotations
from handoff.views.transcript.carried import facts_of
from handoff.views.transcript.forms import TranscriptForm
from handoff.views.transcript.page import annotated
from handoff.views.transcript.places import ANSWER
from scoring.facts.results import Work
from scoring.overrides import Override
from scoring.records import Chain
from scoring.verdicts import Verdict


def from_the_start(
    results: Results, chain: Chain, verdict: Verdict, added: list[Override]
) -> dict[str, Any]:
    notes = Annotations(verdict, facts_of(chain, verdict, added))
    return _shown(results, chain, verdict, notes, 0)


def as_on_view(scope: Scope, chain: Chain, verdict: Verdict, query: QueryDict) -> dict[str, Any]:
    """With the stages, the followed fact and the diff that its page has for this query."""
    asked = cleaned(TranscriptForm, query)
    followed, notes, _ = annotated(scope, chain, verdict, asked)
    opening = stages.opening_call(asked, chain, notes)
    return _shown(scope.results, chain, verdict, notes, opening) | {
        "is_solving": followed.work == Work.SOLVING and bool(followed.facts),
        "as_markdown": asked["text"] != "plain",
        "followed": notes.chosen and (asked["phrase"] or asked["follow"]),
        "compared": hops.comparison(chain, asked["before"], asked["after"], "", notes.found),
    }


def _shown(
    results: Results, chain: Chain, verdict: Verdict, notes: Annotations, opening: int
) -> dict[str, Any]:
    factors = chain.all_factors()
    window = next((w for w in stages.windows(chain.stages()) if opening in w), range(0))
    return {
        "name": chain.task or chain.id or "A chain",
        "levels": labels(results, factors, [name for name in factors if not is_derived(name)]),
        "verdict": verdict,
        "as_markdown": True,
        "error": chain.error,
        "unscored_because": chain.unscored_because,
        "stages": stages.lay_out(chain, window, notes, results.preferences),
        "more_calls": len(chain.calls) - len(window),
        "answer": chain.answer and notes.shown(chain.answer, ANSWER),
    }
