"""Numbers, money and percentages, each with its unit or with what it counts."""

import re
from decimal import Decimal

from scoring.facts.finding.scan import Mention, Scan
from scoring.facts.results import Kind
from scoring.facts.vocabulary.english import NUMBERED, OF_THE_TEXT, STOP, stem
from scoring.facts.vocabulary.units import (
    CURRENCIES,
    PERCENT,
    POUNDS,
    SCALES,
    SHORT_SCALES,
    UNITS,
    Unit,
)
from scoring.rules.numerals import numbers_in

_EASTERN = "|".join(sorted((w for w in (*SCALES, *UNITS) if w >= "\u0900"), key=len, reverse=True))
_NEXT = re.compile(
    rf"\+?([ -]?)({_EASTERN}|[%$£€¥₹₽]|(?:°|degrees? ) ?[cf](?:elsius|ahrenheit)?\b|km/h"
    r"|(?:miles|km|kilomet[er]+s) (?:per|an) hour"
    r"|p(?:er|our|or) ci?ento?\b|[^\W\d_]+2?)"
)
_DEGREES = re.compile(r"(?:°|degrees? ) ?([cf])")
_REST_OF_AN_HOUR = re.compile(r"(?:,? (?:and )?(\d\d?) ?min(?:ute)?s?| and a half)\b")
_SIGN = re.compile(r"(?:(?:\b(?:us|r))?[$£€¥₹₽₩₦]|\b[a-z]{3}|\brs\.?) ?\Z")
_RANGE = re.compile(r"(?: ?- ?| to | and | or )")
_NOUN = re.compile(r"(?: ?x)?[ -]([^\W\d_]+)(?:[ -]([^\W\d_]+))?(?:[ -]([^\W\d_]+))?")
_WEIGHT = re.compile(r"weigh|lift|heav|\blos[et]|gain")
_PAIR = re.compile(r"\d{2,3}/\d+")  # no fraction: 135/85, 50/50, 24/7
_APART = str.maketrans('\n("[', "    ")
_ORDINAL = re.compile(r"(?:st|nd|rd|th|s)\b")
_GROUPED = re.compile(
    r"(?<![\d.,])(?:\d{1,3}(?:\.\d{3}){1,8},\d\d?|\d{1,3}(?:\.\d{3}){2,8}|\d{1,3}(?:'\d{3}){1,8}(?:\.\d+)?"
    r"|\d\d?(?:,\d\d){1,8},\d{3}|\d{1,3}(?: \d{3}){0,8} [05]00|\d+,\d\d(?= ?(?:€|eur)))(?![.,]?\d)"
)
_CONTINENTAL = re.compile(
    r"(?<![\d.,])(?:\d{1,3}(?:[ .]\d{3}){1,8}(?:,\d\d?)?|\d+,\d\d?)(?![.,]?\d)"
)
_DECIMAL_COMMA = frozenset({"fr", "de", "es", "it", "pt", "nl", "CYRILLIC", "GREEK"})
_LONGEST = 40


def grouped_at(scan: Scan, at: int) -> bool:
    """A number with other separators than English has, such as 1.400,50 or 1 400 000."""
    is_continental = scan.language in _DECIMAL_COMMA
    found = _GROUPED.match(scan.low, at) or (is_continental and _CONTINENTAL.match(scan.low, at))
    if not found or len(written := found[0]) > _LONGEST:
        return False
    if "'" in written or re.search(r",\d{3}", written):
        values = [Decimal(re.sub("[',]", "", written))]
    else:
        values = [Decimal(re.sub("[ .]", "", written).replace(",", "."))]
    if written.count(".") == 1 and "," not in written and written.replace(".", "").isdigit():
        values.append(Decimal(written))
    add_quantity(scan, at, found.end(), *values)
    return True


def find_figures(scan: Scan) -> None:
    """Those that no date, time or code has taken."""
    low, taken = scan.low, scan.taken
    earlier: Mention | None = None
    for value, (start, end) in numbers_in(scan.text):
        if end - start > _LONGEST or taken[end - 1] or not value.is_finite():
            continue
        if low[start - 1] == "." and low[start - 2 : start - 1].isdigit():
            continue  # the end of a version's number
        if value >= 1 and (pair := _PAIR.fullmatch(low, start, end)):
            scan.add(Mention(Kind.CODE, start, end, (pair[0],)))
            continue
        if value < 0 and low[start + 1] == " ":
            value, start = -value, start + 2
        mention = add_quantity(scan, start, end, value)
        if (
            earlier
            and start - earlier.end < 7
            and _RANGE.fullmatch(low, earlier.end, mention.start)
        ):
            _share(earlier, mention)
        earlier = mention


def _share(first: Mention, last: Mention) -> None:
    """The 3 of "3-5 kg" is 3 kg, and that of "$3 to 5 million" is $3 million."""
    if Kind.DATE in (first.kind, last.kind) or (last.unit and first.unit not in (None, last.unit)):
        return
    if last.figure and not first.figure and first.amount < last.figure:
        first.figure, first.values = first.amount, (first.amount * last.amount / last.figure,)
    if not first.unit and last.unit:
        first.kind, first.unit, first.noun = last.kind, last.unit, frozenset()
    elif first.kind is Kind.MONEY and not (last.unit or last.noun) and last.start - first.end < 5:
        last.kind, last.unit = first.kind, first.unit


def add_quantity(
    scan: Scan,
    start: int,
    end: int,
    *values: Decimal,
    is_weak: bool = False,
) -> Mention:
    """Takes in the currency, scale and unit around a number."""
    low, unit = scan.low, None
    lead = low[max(start - 14, 0) : start]
    if low[start] == "-":
        unit = CURRENCIES.get(low[start + 1 : start + 2])
    elif (sign := _SIGN.search(lead, max(len(lead) - 4, 0))) and not scan.taken[start - 2]:
        unit = CURRENCIES.get(sign[0].rstrip(". "))
        start -= len(sign[0]) if unit else 0
    elif lead[-1:] in CURRENCIES:
        unit, start = CURRENCIES[lead[-1]], start - 1
    elif lead.endswith((" minus ", " negative ")) and not lead[-9:-6].strip(" %").isdigit():
        values, start = (-values[0],), start - len(lead.split()[-1]) - 1
    written, after = values[0], _NEXT.match(low, end)
    while after and (scale := _scale(scan, after, unit)):
        values, end = tuple(value * scale for value in values), after.end()
        after = _NEXT.match(low, end) if scale < 1000 or after[2] >= "\u0900" else None
        after = after or _unscaled(low, end)
    if after and (named := _unit(scan, after, lead)) and (not unit or named.measures.isupper()):
        unit, end, is_weak = unit or named, after.end(), False if values[0] else is_weak
        if unit == UNITS["hour"] and (rest := _REST_OF_AN_HOUR.match(low, end)):
            values, unit, end = (values[0] * 60 + int(rest[1] or 30),), UNITS["min"], rest.end()
            written = values[0]
    elif after and _ORDINAL.match(low, end):
        end = after.end()
    figure = written if written != values[0] else None
    mention = Mention(_kind(unit), start, end, values, is_weak, unit, figure=figure)
    if not unit:
        _describe(scan, mention, lead, after[2] if after else "")
    scan.add(mention)
    return mention


def _unscaled(low: str, end: int) -> re.Match[str] | None:
    after = _NEXT.match(low, end)
    return after if after and after[2] not in SCALES and after[2] not in SHORT_SCALES else None


def _scale(scan: Scan, after: re.Match[str], unit: Unit | None) -> Decimal | None:
    word = after[2]
    if word in SHORT_SCALES and not after[1]:
        following = _NEXT.match(scan.low, after.end())
        counts = following and following[2] not in STOP and following[2].endswith(("s", "people"))
        is_decimal = "." in scan.low[max(after.start() - 3, 0) : after.start()]
        if unit or word == "k" or counts or (scan.text[after.start(2)] == "M" and is_decimal):
            return SHORT_SCALES[word]
    return SCALES.get(word) if (after.start() < len(scan.low) and word != "tn") or unit else None


def _unit(scan: Scan, after: re.Match[str], lead: str) -> Unit | None:
    word = after[2]
    if degrees := _DEGREES.match(word):
        word = f"°{degrees[1]}"
    elif word.endswith(" hour"):
        word = "mph" if word[0] == "m" else "km/h"
    unit = UNITS.get(word)
    if unit is None or scan.taken[after.start(2)]:
        return None
    if unit is POUNDS:
        is_weight = scan.low.startswith(" of ", after.end()) or _WEIGHT.search(lead)
        return UNITS["lb"] if is_weight else POUNDS
    is_next_price = not word.isalpha() and scan.low[after.end() : after.end() + 1].isdigit()
    return None if is_next_price and unit is not PERCENT else unit


def _kind(unit: Unit | None) -> Kind:
    if unit is PERCENT:
        return Kind.PERCENT
    return Kind.MONEY if unit and (unit is POUNDS or unit.measures.isupper()) else Kind.NUMBER


def _describe(scan: Scan, mention: Mention, lead: str, following: str) -> None:
    """Gives a number with no unit what it counts, and tells a year and a label from a count."""
    words = []
    if following and (found := _NOUN.match(scan.low, mention.end)):
        for index, word in enumerate(found.groups(), 1):
            if not word or word in STOP or scan.taken[found.start(index)]:
                break
            words.append(word)
    written = scan.low[mention.start : mention.end]
    is_plural = any(word.endswith("s") or word == "people" for word in words[:2])
    if len(written) == 4 and "1800" < written < "2100" and written.isdigit():
        before = lead.split()[-1:]
        if before in (["in"], ["since"], ["the"]) or not (is_plural or lead.endswith(": ")):
            mention.kind, mention.values = Kind.DATE, ((int(written), 0, 0),)
            return
    mention.noun = frozenset(map(stem, words))
    is_idle = not words and written in ("0", "1") and not lead.endswith(": ")
    if (
        is_idle
        or following in OF_THE_TEXT
        or (mention.amount < 100 and _numbers_a_part(scan, mention, lead))
    ):
        mention.is_weak = True


def _numbers_a_part(scan: Scan, mention: Mention, lead: str) -> bool:
    """As in "step 2", "[2]", and "Relay 2" where the text also has a Relay 1 and a Relay 3."""
    label = lead.rstrip(" #_").translate(_APART).rpartition(" ")[2]
    if label in NUMBERED or lead.endswith(("#", "[")):
        return True
    is_labelled = label.isalpha() and scan.text[mention.start - len(label) - 1].isupper()
    return is_labelled and all(scan.low.find(f"{label} {n}", 0, 20_000) >= 0 for n in (1, 2, 3))
