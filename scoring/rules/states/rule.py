"""The `states` rule, in its three ways of deciding."""

from typing import Any

from scoring.records import Chain
from scoring.rules.asking import Pair, entailment_of
from scoring.rules.base import Decide, Finding, Undecidable, choice, quote
from scoring.rules.judged import verdict_on
from scoring.rules.states.overlap import Overlap, Statement
from scoring.rules.text import Text
from scoring.values import as_text

MAX_STATEMENT_CHARACTERS = 1_000
# Log odds that people find the statement in the text. `python -m benchmarks.statements` fits them.
WORD_WEIGHTS = {"base": -0.06, "share": 2.39, "best": 1.77, "length": -0.52, "no_name": -0.84}
MODEL_WEIGHTS = {
    **{"base": -0.32, "entailed": 0.2, "sure": 0.89},
    **{"best": 1.09, "copied": 1.62, "article": -1.39},
}
# The model gives high odds freely where the words match, so the very highest count for more.
_SURE_LOG_ODDS = 5
_QUESTION = (
    "Does the text say what the statement says, in any words? Another number, name or date is a "
    "no. If it does, quote the sentence that says it in your reason."
)


def states(spec: dict[str, Any], _chain: Chain) -> Decide:
    way = WAYS[choice(spec, "by", tuple(WAYS))]
    statement = statement_of(spec.get("value"))
    return lambda text: way(statement, text)


def statement_of(value: Any) -> Statement:
    if isinstance(value, dict | list):
        raise Undecidable("`value` must be one statement; give each a check of its own")
    written = Text(as_text(value) or "", whole=True).shown.strip()
    if not written:
        raise Undecidable("the rule has no `value`")
    if len(written) > MAX_STATEMENT_CHARACTERS:
        raise Undecidable(f"`value` is over the limit of {MAX_STATEMENT_CHARACTERS:,} characters")
    statement = Statement(written)
    if not statement.terms:
        raise Undecidable(f"{quote(written)} has no word that carries a meaning")
    return statement


def by_words(statement: Statement, text: Text) -> Finding:
    overlap = Overlap.of(statement, text.shown)
    if not overlap.held:
        return Finding(False, "no sentence has any of its words")
    nearest = overlap.nearest[0]
    span = text.from_shown(nearest.span)
    objection = overlap.objection()
    if not objection and weighed(WORD_WEIGHTS, overlap.features) > 0:
        lacking = f", but {overlap.lacking()}" if overlap.missing else ""
        return Finding(True, f"said in {quote(nearest.text)}{lacking}", span)
    why = objection or overlap.lacking() or "with its words in several sentences"
    return Finding(False, f"the nearest is {quote(nearest.text)}, {why}", span)


def by_model(statement: Statement, text: Text) -> Finding:
    """The model reads the few nearest sentences, and its opinion is weighed with their words."""
    overlap = Overlap.of(statement, text.shown)
    if not overlap.nearest:
        return Finding(False, "the text says nothing", basis="model-labelled")
    odds = weighed(MODEL_WEIGHTS, model_features(overlap))
    sentence = overlap.nearest[0]
    if odds > 0 and len(overlap.nearest) > 1 and overlap.is_slight():
        # The words do not show which sentence says it.
        sentence = max(overlap.nearest, key=lambda s: entailment_of(Pair(s.text, statement.text)))
    detail = f"{'said in' if odds > 0 else 'not said; the nearest is'} {quote(sentence.text)}"
    span = text.from_shown(sentence.span) if odds > 0 or overlap.held else None
    return Finding(odds > 0, detail, span, "model-labelled")


def by_judge(statement: Statement, text: Text) -> Finding:
    found = verdict_on(_QUESTION, statement=statement.text, text=text.answer)
    if found.passed and (cited := Statement(f"{statement.text}; {found.detail}")).terms:
        for sentence in Overlap.of(cited, text.shown).nearest[:1]:
            found.span = text.from_shown(sentence.span) if sentence.keys & cited.keys else None
    return found


def model_features(overlap: Overlap) -> dict[str, float]:
    odds = entailment_of(Pair(overlap.premise, overlap.statement.text))
    # A sentence can hold all the words in a row and yet deny them.
    copied = odds > 0 and overlap.is_copied()
    sure = max(odds - _SURE_LOG_ODDS, 0)
    return overlap.features | {"entailed": odds, "sure": sure, "copied": copied}


def weighed(weights: dict[str, float], features: dict[str, float]) -> float:
    return sum(weight * features[name] for name, weight in weights.items())


WAYS = {"words": by_words, "model": by_model, "judge": by_judge}
