"""A chain without the controls of its page, for a report or a finding."""

from typing import Any

from django.http import QueryDict

from handoff.queries.chains import labels
from handoff.queries.facts import stored as facts
from handoff.queries.results import Results, is_derived
from handoff.views.common.forms import cleaned
from handoff.views.common.scope import Scope
from handoff.views.transcript import hops, phrases, stages
from handoff.views.transcript.annotations import Annotations
from handoff.views.transcript.facts import facts_of
from handoff.views.transcript.forms import TranscriptForm
from handoff.views.transcript.found import found_in
from handoff.views.transcript.page import laid_out_stages
from handoff.views.transcript.places import ANSWER
from scoring.overrides import Override
from scoring.records import Chain
from scoring.verdicts import Verdict


def from_the_start(
    results: Results, chain: Chain, verdict: Verdict, added: list[Override]
) -> dict[str, Any]:
    notes = Annotations(verdict, facts_of(chain, verdict, added))
    return _shown(results, chain, verdict, notes, stages.windows(chain.stages())[0])


def as_on_view(scope: Scope, chain: Chain, verdict: Verdict, query: QueryDict) -> dict[str, Any]:
    """With the stages, the followed fact and the diff that its page has for this query."""
    asked = cleaned(TranscriptForm, query)
    carried = facts_of(chain, verdict, scope.experiment.current_run.overrides)
    is_followed = not (verdict.report or chain.error)
    found = found_in(chain, facts.followed(scope.results, chain), carried) if is_followed else {}
    phrase, name = phrases.Phrase.of(asked["phrase"], asked["way"], chain), asked["follow"]
    chosen = phrase.through(chain) if phrase else carried.get(name) or found.get(name)
    notes = Annotations(verdict, carried, found, chosen)
    window = laid_out_stages(asked, chain, notes, "")["window"]
    return _shown(scope.results, chain, verdict, notes, window) | {
        "followed": chosen and (asked["phrase"] or name),
        "compared": hops.comparison(chain, asked["before"], asked["after"], "", found),
    }


def _shown(
    results: Results, chain: Chain, verdict: Verdict, notes: Annotations, window: range
) -> dict[str, Any]:
    factors = chain.all_factors()
    laid_out = stages.lay_out(chain, window, notes, "")
    stages.name_models(laid_out, results.preferences)
    return {
        "name": chain.task or chain.id or "A chain",
        "levels": labels(results, factors, [name for name in factors if not is_derived(name)]),
        "verdict": verdict,
        "stages": laid_out,
        "more_calls": len(chain.calls) - len(window),
        "answer": chain.answer and notes.shown(chain.answer, ANSWER),
    }
