"""The number rule. Numbers are compared as decimals, so 0.1 + 0.2 and 2^53 + 1 are exact."""

from decimal import Decimal
from typing import Any

from scoring.records import Chain
from scoring.rules.base import Decide, Finding, Undecidable, choice, quote
from scoring.rules.latex import FRACTION_SLASH
from scoring.rules.numerals import EXACT, numbers_in
from scoring.rules.text import Text, forms
from scoring.values import as_text, excerpt


def number(spec: dict[str, Any], _chain: Chain) -> Decide:
    wanted = _decimal(spec.get("value"), "value")
    tolerance = _decimal(spec.get("tolerance") or 0, "tolerance")
    if tolerance < 0:
        raise Undecidable("`tolerance` must not be negative")
    low, high = EXACT.subtract(wanted, tolerance), EXACT.add(wanted, tolerance)
    pick = choice(spec, "pick", ("any", "first", "last"))
    marker = as_text(spec.get("after")) or ""
    shown, written = Text(marker, whole=True).shown, forms(marker)[1]
    target = excerpt(str(spec["value"])) + (f" ± {tolerance}" if tolerance else "")

    def decide(text: Text) -> Finding:
        start = _past_marker(text, shown, written)
        place = "" if start is None else f" after {quote(marker)}"
        candidates = list(numbers_in(text.shown, start or 0))
        if not candidates:
            return Finding(False, f"no number{place or ' in the text'}; wanted {target}")
        if pick != "any":
            candidates = [candidates[0 if pick == "first" else -1]]
        value, span = min(candidates, key=lambda c: EXACT.subtract(c[0], wanted).copy_abs())
        found = excerpt(text.shown[slice(*span)]).replace(FRACTION_SLASH, "/")
        span = text.from_shown(span)
        if low <= value <= high or value == wanted:
            return Finding(True, f"found {found}{place}", span)
        which = "nearest" if pick == "any" else pick
        return Finding(False, f"the {which} number{place} is {found}, not {target}", span)

    return decide


def _past_marker(text: Text, shown: str, written: str | None) -> int | None:
    """Where the last marker ends in the shown text. One such as "####" is sought as written."""
    if written:
        source = text.as_written(written)
        if (at := source.shown.rfind(written)) >= 0:
            return text.to_shown(source.from_shown((at, at + len(written)))[1])
    at = text.shown.rfind(shown) if shown.strip() or not written else -1
    return at + len(shown) if shown and at >= 0 else None


def _decimal(value: Any, option: str) -> Decimal:
    """A JSON number, or a text that holds exactly one, such as "$4,200"."""
    text = as_text(value)
    if text is None:
        raise Undecidable(f"the rule has no `{option}`")
    found = [] if isinstance(value, dict | list) else list(numbers_in(Text(text).shown))
    if len(found) != 1:
        raise Undecidable(f"`{option}` must be one number, not {quote(text)}")
    return found[0][0]
