"""The rules, by the `type` that a check names."""

from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from functools import cache, partial
from typing import Any, TypeVar

from scoring import plugins
from scoring.memo import Memo
from scoring.records import Chain
from scoring.rules import fact, judged, matching, measures, numbers, paths, structured
from scoring.rules.base import Decide, Finding, Option, Rule, Undecidable, quote
from scoring.rules.states import rule as states
from scoring.rules.text import Text
from scoring.values import key_of, storable

T = TypeVar("T")
PLUGINS = "handoff.rules"
_prepared: Memo[Decide] = Memo()
_TextRule = partial(Rule, reads_chain=False)

_VALUES = (Option("value", "One a line.", "lines"), Option("values", kind="alias"))
_PHRASES = (*_VALUES, Option("match", "Of several values.", choices=("any", "all")))

RULES = {
    "contains": _TextRule(
        matching.contains, _PHRASES, "The text holds the value as whole words, in any case."
    ),
    "absent": _TextRule(matching.absent, _PHRASES, "The text does not hold the value."),
    "equals": _TextRule(matching.equals, _VALUES, "The whole text is the value, in any case."),
    "number": _TextRule(
        numbers.number,
        (
            Option("value", kind="number"),
            Option("tolerance", "0 if empty.", "number"),
            Option("pick", "Which number of the text counts.", choices=("any", "first", "last")),
            Option("after", "Read only what follows the last such marker."),
        ),
        "A number in the text is within the tolerance of the value.",
    ),
    "fact": Rule(
        fact.fact,
        (Option("value", "A number, sum, date, time, name or code, such as £1.4m."),),
        "The text has this value in any of its forms, as the Facts tab follows it.",
    ),
    "regex": _TextRule(
        matching.regex,
        (Option("pattern", "RE2 syntax. Begin with (?i) to ignore case."),),
        "The pattern is found in the text.",
    ),
    "json": _TextRule(
        structured.json_field,
        (
            Option("path", "JMESPath to a field, such as order.total. All the JSON if empty."),
            Option("value", "What it must be. Anything if empty.", "json"),
            Option("schema", "A JSON Schema that it must fit.", "json"),
        ),
        "The text holds JSON, with a field, a value or a shape.",
    ),
    "similarity": Rule(
        measures.similarity,
        (
            Option("to", choices=measures.REFERENCES),
            Option("value", "The reference, unless it is the first input.", "text"),
            Option("measure", "What the two texts share.", choices=measures.MEASURES),
            Option("min", "From 0 to 1.", "number"),
            Option("max", "From 0 to 1.", "number"),
        ),
        "The text's overlap with a reference, or with the chain's first input, is within bounds.",
    ),
    "length": _TextRule(
        measures.length,
        (
            Option("unit", choices=tuple(measures.UNITS)),
            Option("min", kind="number"),
            Option("max", kind="number"),
        ),
        "The text's length is within bounds.",
    ),
    "states": _TextRule(
        states.states,
        (
            Option("value", "One short statement, such as: The hall seats 90.", "text"),
            Option(
                "by",
                "Shared words, a small local model, or the judge.",
                choices=tuple(states.WAYS),
            ),
        ),
        "The text says this, in any words. A model's or judge's verdicts are model-labelled.",
    ),
    "judge": Rule(
        judged.judge,
        (
            Option("question", "Ask it so that yes is a pass.", "text"),
            Option("reference", "Optional: a right answer to show the judge.", "text"),
            Option(
                "context",
                "With first_input, the judge also sees the task.",
                choices=judged.CONTEXTS,
            ),
        ),
        "A model answers your question about the text. Its verdicts are marked model-labelled.",
    ),
}


def prepare(spec: dict[str, Any], chain: Chain) -> Decide:
    """Raises Undecidable for an unknown rule, and for a misspelt option rather than ignore it."""
    if (decide := _prepared.known.get(key := key_of(spec))) is not None:
        return decide
    rule = _rule_of(spec)
    if "from" in spec:
        return rule.prepare(paths.filled(spec, chain), chain)
    decide = rule.prepare(spec, chain)
    return decide if rule.reads_chain else _prepared.keep(key, decide)


def fault_of(spec: dict[str, Any]) -> str | None:
    """Why the rule could decide no chain at all, as far as that shows without one."""
    try:
        rule = _rule_of(spec)
        if not paths.sources(spec) and kind_of(spec) in RULES:
            rule.prepare(spec, Chain([]))
    except Undecidable as reason:
        return str(reason)
    return None


def kind_of(spec: dict[str, Any]) -> str:
    return str(spec.get("type") or "").strip().lower()


def is_by_a_model(spec: dict[str, Any]) -> bool:
    way = spec.get("by") if kind_of(spec) == "states" else kind_of(spec)
    return str(way).strip().lower() in ("judge", "model")


@cache
def all_rules() -> dict[str, Rule]:
    """With those of installed packages, which cannot take a built-in rule's name."""
    added = plugins.load(PLUGINS, Rule)[0]
    return RULES | {name: _guarded(name, rule) for name, rule in added.items() if name not in RULES}


def broken_plugins() -> dict[str, str]:
    return plugins.load(PLUGINS, Rule)[1]


def _rule_of(spec: dict[str, Any]) -> Rule:
    kind = kind_of(spec)
    rule = RULES.get(kind) or all_rules().get(kind)
    if rule is None:
        unknown = f"unknown rule {quote(kind)}; the rules are {', '.join(all_rules())}"
        raise Undecidable(broken_plugins().get(kind, unknown))
    for option in spec.keys() - rule.keys:
        for meant in get_close_matches(option.lower(), rule.keys, n=1, cutoff=0.8):
            raise Undecidable(f"unknown option {quote(option)}; did you mean `{meant}`?")
    if "from" in spec:
        for option in paths.sources(spec).keys() - (rule.keys - {"type", "from"}):
            raise Undecidable(f"`from` names {quote(option)}, which is no option of this rule")
    return rule


def _guarded(name: str, rule: Rule) -> Rule:
    """Whatever goes wrong in a plug-in leaves its check unscored, and the run goes on."""

    def attempt(step: Callable[[], T]) -> T:
        try:
            return step()
        except Undecidable:
            raise
        except Exception as error:
            raise Undecidable(plugins.failure(name, error)) from None

    def checked(found: Finding, text: Text) -> Finding:
        if not isinstance(found, Finding):
            raise TypeError(f"it gave a {type(found).__name__}, not a Finding")
        start, end = map(int, found.span or (0, 0))
        span = (start, end) if 0 <= start < end <= len(text.raw) else None
        basis: Any = found.basis if found.basis == "model-labelled" else "recomputed"
        return Finding(bool(found.passed), storable(found.detail), span, basis)

    def guarded(spec: dict[str, Any], chain: Chain) -> Decide:
        decide = attempt(lambda: rule.prepare(spec, chain))
        return lambda text: attempt(lambda: checked(decide(text), text))

    return replace(rule, prepare=guarded)
