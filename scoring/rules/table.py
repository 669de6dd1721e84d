"""The rules, by the `type` that a check names."""

from difflib import get_close_matches
from typing import Any

from scoring.records import Chain
from scoring.rules import matching, numbers
from scoring.rules.base import Decide, Rule, Undecidable, quote

RULES = {
    "contains": Rule(matching.contains, ("value", "values", "match")),
    "absent": Rule(matching.absent, ("value", "values", "match")),
    "equals": Rule(matching.equals, ("value", "values")),
    "number": Rule(numbers.number, ("value", "tolerance", "pick", "after")),
    "regex": Rule(matching.regex, ("pattern",)),
}


def prepare(spec: dict[str, Any], chain: Chain) -> Decide:
    """Raises Undecidable for an unknown rule, and for a misspelt option rather than ignore it."""
    kind = str(spec.get("type") or "").strip().lower()
    rule = RULES.get(kind)
    if rule is None:
        raise Undecidable(f"unknown rule {quote(kind)}; the rules are {', '.join(RULES)}")
    for option in spec.keys() - {"type", *rule.options}:
        for meant in get_close_matches(option.lower(), rule.options, n=1, cutoff=0.8):
            raise Undecidable(f"unknown option {quote(option)}; did you mean `{meant}`?")
    return rule.prepare(spec, chain)
