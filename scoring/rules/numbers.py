"""The number rule. Numbers are compared as decimals, so 0.1 + 0.2 and 2^53 + 1 are exact."""

import re
from collections.abc import Iterator
from decimal import Context, Decimal
from typing import Any

from scoring.records import Chain
from scoring.rules.base import Decide, Finding, Undecidable, choice, quote
from scoring.rules.text import Span, Text
from scoring.values import as_text, excerpt

_SEPARATOR = r"(?:[,，\u00a0\u2009\u202f]|\{,\}|\\,)"
_DIGITS = re.compile(
    rf"\d(?:\d{{0,2}}(?:{_SEPARATOR}\d{{3}}(?!\d))+|\d*)(?:[.．]\d+)?(?:[eE][-+−]?\d{{1,4}}(?!\d))?"
)
# A dash is a minus only where it cannot be a range or a hyphen, as in "10-12" and "type-2".
_LEAD = re.compile(r"(?P<minus>(?<![A-Za-z\d%)\]-])[-−–－][$€£¥]?)?(?P<point>(?<![\w.)\]])\.)?\Z")
# The 1 of "A1" is part of a name, but "USD4200" is an amount.
_IN_NAME = re.compile(r"(?<=[A-Za-z])(?<!\b[A-Z]{3})")
_PLAIN = str.maketrans({"−": "-", "．": ".", **dict.fromkeys(",，\u00a0\u2009\u202f{}\\")})
_EXACT = Context(prec=400, traps=[])


def number(spec: dict[str, Any], _chain: Chain) -> Decide:
    wanted = _decimal(spec.get("value"), "value")
    tolerance = _decimal(spec.get("tolerance") or 0, "tolerance")
    if tolerance < 0:
        raise Undecidable("`tolerance` must not be negative")
    low, high = _EXACT.subtract(wanted, tolerance), _EXACT.add(wanted, tolerance)
    pick = choice(spec, "pick", ("any", "first", "last"))
    marker = as_text(spec.get("after"))
    target = excerpt(str(spec["value"])) + (f" ± {tolerance}" if tolerance else "")

    def decide(text: Text) -> Finding:
        marked = text.raw.rfind(marker) if marker else -1
        start = marked + len(marker) if marker and marked >= 0 else 0
        place = f" after {quote(marker)}" if marker and start else ""
        candidates = list(numbers_in(text.raw, start))
        if not candidates:
            return Finding(False, f"no number{place or ' in the text'}; wanted {target}")
        if pick != "any":
            candidates = [candidates[0 if pick == "first" else -1]]
        value, span = min(candidates, key=lambda c: _EXACT.subtract(c[0], wanted).copy_abs())
        written = excerpt(text.raw[slice(*span)])
        if low <= value <= high or value == wanted:
            return Finding(True, f"found {written}{place}", span)
        which = "nearest" if pick == "any" else pick
        return Finding(False, f"the {which} number{place} is {written}, not {target}", span)

    return decide


def numbers_in(text: str, start: int = 0) -> Iterator[tuple[Decimal, Span]]:
    for match in _DIGITS.finditer(text, start):
        begin, end = match.span()
        digits = match[0].translate(_PLAIN)
        if begin > start and not text[begin - 1].isspace():
            if _IN_NAME.match(text, begin):
                continue
            lead = _LEAD.search(text, max(start, begin - 3), begin)
            if lead and lead[0]:
                point = "." if lead["point"] and "." not in digits else ""
                digits = ("-" if lead["minus"] else "") + point + digits
                begin = lead.start()
        yield Decimal(digits), (begin, end)


def _decimal(value: Any, option: str) -> Decimal:
    """A JSON number, or a text that holds exactly one, such as "$4,200"."""
    text = as_text(value)
    if text is None:
        raise Undecidable(f"the rule has no `{option}`")
    found = [] if isinstance(value, dict | list) else list(numbers_in(text))
    if len(found) != 1:
        raise Undecidable(f"`{option}` must be one number, not {quote(text)}")
    return found[0][0]
