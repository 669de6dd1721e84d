"""The `fact` rule: a text has a value in any of its forms, as the facts of a chain are followed."""

from typing import Any

from scoring.records import Chain
from scoring.rules.base import Decide, Finding, Undecidable, quote
from scoring.rules.text import Text
from scoring.values import as_name


def fact(spec: dict[str, Any], chain: Chain) -> Decide:
    # The finder is slow to import, and most checks never need it.
    from scoring.rules.sought import Sought

    if not (value := as_name(spec.get("value"))):
        raise Undecidable("the rule has no `value`")
    sought = Sought(value, chain)

    def decide(text: Text) -> Finding:
        if span := sought.span_in(text.raw):
            return Finding(True, f"found {quote(text.raw[slice(*span)])}", span)
        if became := sought.changes.get(text.raw):
            return Finding(False, f"{quote(value)} has become {quote(became)}")
        return Finding(False, f"{quote(value)} is not there in any form")

    return decide
