"""Rules that would hold a run's text to its answer key, tried against the stored verdicts."""

from functools import cache
from typing import Any

from handoff.readers.mapping.columns import Column
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.compose import Shape, merged
from handoff.readers.mapping.draft.trial import Trial
from handoff.readers.mapping.language import Mapping, readings_of, several
from scoring.overrides import Override
from scoring.score import score_chain

Rule = dict[str, Any]

CHECK_NAME = "answer"
# Holding a rule to more verdicts than this would keep the user waiting, so it is only offered.
_MAX_CONFIRMED = 2_500
_MARKS = ("=", "Answer:", "####")
_BESIDE = v.words("answer answers ground value output result final number solution")


def key_of(shape: Shape) -> Column | None:
    """The right answer: a short value that no model wrote."""
    stages = shape.stages
    fields = [*shape.runs.fields, *shape.runs.joined, *shape.runs.context]
    free = [c for c in fields if c not in stages.sources and c is not stages.answer]
    free = [c for c in free if v.is_label(c) or (c.kind == "list" and c.inner.is_label)]
    if not stages.entries:
        return None
    named = v.best(free, v.KEY, bool, _BESIDE)
    right = v.best(free, ("correct",), lambda c: v.named(c, ("answer", "answers")), _BESIDE)
    return named or right or v.best(free, ("answer", "answers"), bool, beside=())


def rules_for(key: Column) -> list[Rule]:
    """The usual ways of holding a text to such an answer, most common first."""
    if v.is_number(key):
        anywhere = [{"type": "number", "pick": pick} for pick in ("last", "first", "any")]
        return anywhere + [{"type": "number", "pick": "first", "after": mark} for mark in _MARKS]
    return [{"type": "contains"}, {"type": "equals"}]


def with_rule(trial: Trial, keys: list[Column], rule: Rule | None) -> Mapping:
    """`keys` go with the trial's readings. The answer check is replaced, and other checks stay."""
    readings = []
    for reading in readings_of(trial.mapping):
        own = (k for k, (read, _, _) in zip(keys, trial.readings, strict=False) if read == reading)
        key = next(own, None)
        checks = [c for c in several(reading.get("checks")) if c and c.get("name") != CHECK_NAME]
        if rule and key:
            claimed = (reading.get("claimed") or {}).get("passed")
            check = {"name": CHECK_NAME, "rule": rule, "expected": key.expression}
            checks.append(check | ({"claimed": claimed} if claimed else {}))
        readings.append(reading | {"checks": checks})
    return merged(readings)


def repeating_rule(trial: Trial, keys: list[Column]) -> Rule | None:
    """One that repeats every stored verdict. Most are ruled out by the first few runs."""
    values = [value for key in keys for value in key.values]
    stored = [(place, claim) for place, claim in enumerate(trial.claims) if claim is not None]
    chain_at = cache(trial.texts_at)

    def repeats(rule: Rule, place: int, claim: bool) -> bool:
        chain, value = chain_at(place), values[place]
        if chain is None or chain.error:
            return True
        option = "values" if isinstance(value, list) else "value"
        check = Override(CHECK_NAME, rule | {option: value})
        return score_chain(chain, [check]).outcome == ("pass" if claim else "fail")

    rules = rules_for(keys[0]) if 0 < len(stored) <= _MAX_CONFIRMED else []
    return next((rule for rule in rules if all(repeats(rule, *each) for each in stored)), None)


def in_words(rule: Rule, key: str) -> str:
    if rule.get("type") != "number":
        return f"the text {'is' if rule.get('type') == 'equals' else 'contains'} {key}"
    pick = rule.get("pick", "any")
    after = f" after “{rule['after']}”" if rule.get("after") else ""
    return f"{'any' if pick == 'any' else f'the {pick}'} number{after} equals {key}"
