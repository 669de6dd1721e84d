"""The numbers in a rendered text, each with its sign, fraction or power, as a decimal."""

import re
from collections.abc import Iterator
from decimal import Context, Decimal

from scoring.rules.edits import Span
from scoring.rules.latex import FRACTION_SLASH

EXACT = Context(prec=400, traps=[])
_SEPARATOR = r"(?:[,，\u00a0\u2009\u202f]|\{,\}|\\,)"
_NUMBER = rf"\d(?:\d{{0,2}}(?:{_SEPARATOR}\d{{3}}(?!\d))+|\d*)(?:[.．]\d+)?"
_DIGITS = re.compile(rf"{_NUMBER}(?:[eE][-+−]?\d{{1,4}}(?!\d))?")
_POWER = r"\^(?P<power>[-−+]?\d{1,4})(?!\d)"
# What may follow a number's digits and belong to it.
_TAIL = re.compile(
    rf"(?:[ \u00a0\u2009](?P<above>\d{{1,3}}))?(?P<slash>[/⁄∕／])(?P<below>[-−]?{_NUMBER})"
    rf"|(?P<tens>\s{{0,2}}[×x·*]\s{{0,2}}10)?{_POWER}"
)
_CURRENCY = r"(?:(?:[A-Z]{0,2}[$¢-¥₠-₿＄￥]|USD|EUR|GBP) ?)"
_BEFORE_A_SPACE = "$£¥€₹DRP-−"  # how a sign or a currency ends
# A dash is a minus only where it cannot be a range or a hyphen, as in "10-12" and "type-2".
_LEAD = re.compile(
    rf"(?P<minus>(?<![A-Za-z\d%°)\]-])(?<!\d[€£$])[-−–－‑﹣]\u2009?{_CURRENCY}?)?"
    r"(?P<point>(?<![\w.)\]])\.)?\Z"
)
_LEAD_REACH = 7
# The 1 of "A1" or "x_1" is part of a name, and √1 is not read. But "USD4200" is an amount.
_IN_NAME = re.compile(r"(?<=[A-Za-z])(?<!\b[A-Z]{3})|(?<=[^\W_]_)|(?<=[√⁄])")
_PLAIN = str.maketrans({"−": "-", "．": ".", **dict.fromkeys(",，\u00a0\u2009\u202f{}\\")})
_DATE = re.compile(r"0\d.*|.*/0\d.*|(?:19|20)\d\d/.*|\d\d?/(?:19\d\d|20(?!00)\d\d)")
_DAY = re.compile(r"(?:[12]?\d|3[01])/(?:[12]?\d|3[01])")
_BEFORE_A_DAY = re.compile(
    r"\b(?:on|due|until|dated?|deadline|(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
    r"(?: is)?[:,]? \Z",
    re.IGNORECASE,
)
_BEFORE_A_MARK = re.compile(r"\b(?:scored?|rated|rating|graded?)\b[^\d\n.]{0,12}\Z", re.IGNORECASE)
_RESULT = re.compile(" ?=")
# Of a mixed number. A year is not one.
_WHOLE = re.compile(r"\d{1,3}(?:,\d{3})*")
# A slash is no fraction's in a path, a code, a time, a range or a price.
_JOINED_BEFORE = re.compile(r"(?<=[/$€£¥₹])|(?<=\d[.:])|(?<=[A-Za-z\d]-)")
_JOINED_AFTER = re.compile(r"[/:]\d|[A-Z]")
# Part of an expression, as in x⁄4 or 2√3.
_IN_EXPRESSION = re.compile(f"[{FRACTION_SLASH}√π]")


def numbers_in(text: str, start: int = 0) -> Iterator[tuple[Decimal, Span]]:
    done = start
    for match in _DIGITS.finditer(text, start):
        begin, end = match.span()
        if begin < done:
            continue
        digits, is_negative = match[0].translate(_PLAIN), False
        if begin > start and (not text[begin - 1].isspace() or text[begin - 2] in _BEFORE_A_SPACE):
            lead = _LEAD.search(text, max(start, begin - _LEAD_REACH), begin)
            if lead and lead[0]:
                digits = "." * bool(lead["point"] and "." not in digits) + digits
                begin, is_negative = lead.start(), bool(lead["minus"])
            elif _IN_NAME.match(text, begin):
                continue
        value = Decimal(digits)
        if (tail := _TAIL.match(text, end)) and _is_a_mark(match, tail):
            done = tail.end()
        elif tail:
            whole = _fraction(value, match, tail) if tail["slash"] else _power(value, tail)
            if whole is not None:
                value, done = whole, tail.end()
                end = done
        if _IN_EXPRESSION.match(text, end):
            continue
        yield value.copy_negate() if is_negative else value, (begin, end)


def _is_a_mark(digits: re.Match[str], tail: re.Match[str]) -> bool:
    """As in "Score: 9/10", where the 10 only names the scale."""
    if tail["slash"] != "/" or tail["above"] or _JOINED_AFTER.match(tail.string, tail.end()):
        return False
    return bool(_BEFORE_A_MARK.search(digits.string, max(digits.start() - 20, 0), digits.start()))


def _fraction(first: Decimal, digits: re.Match[str], tail: re.Match[str]) -> Decimal | None:
    """None where the slash makes no fraction, and the numbers stand each for itself."""
    below = Decimal(tail["below"].translate(_PLAIN))
    whole, above = (first, Decimal(tail["above"])) if tail["above"] else (Decimal(0), first)
    if not below or (tail["above"] and not (above < below and _WHOLE.fullmatch(digits[0]))):
        return None
    if tail["slash"] != FRACTION_SLASH:
        is_division = above > below and _RESULT.match(tail.string, tail.end())
        if is_division or _is_no_fraction(digits, tail):
            return None
    return _as_a_float(EXACT.add(whole, EXACT.divide(above, below)))


def _is_no_fraction(digits: re.Match[str], tail: re.Match[str]) -> bool:
    text, start = digits.string, digits.start()
    written = f"{tail['above'] or digits[0]}/{tail['below']}"
    return bool(
        "." in written
        or _JOINED_BEFORE.match(text, start)
        or _JOINED_AFTER.match(text, tail.end())
        or _DATE.fullmatch(written)
        or (_DAY.fullmatch(written) and _BEFORE_A_DAY.search(text, max(start - 20, 0), start))
    )


def _power(first: Decimal, tail: re.Match[str]) -> Decimal | None:
    power = Decimal(tail["power"].translate(_PLAIN))
    if tail["tens"]:
        return first.scaleb(power, EXACT)
    if _RESULT.match(tail.string, tail.end()):
        return None
    # After a long number, a raised one is a footnote's mark.
    return EXACT.power(first, power) if 0 < first < 1000 and abs(power) < 400 else first


def _as_a_float(quotient: Decimal) -> Decimal:
    """So that 1/3 is the 0.3333333333333333 that a program would store for it."""
    return Decimal(repr(float(quotient))) if abs(quotient.adjusted()) < 15 else quotient
