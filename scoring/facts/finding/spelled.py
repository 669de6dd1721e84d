"""Numbers in words: "six", "half a dozen", "two and a half million", 三百五十."""

import re
from decimal import Decimal

from scoring.facts.finding.quantities import add_quantity
from scoring.facts.finding.scan import Mention, Scan
from scoring.facts.results import Kind
from scoring.facts.vocabulary.languages import NUMBERS, ORDINALS
from scoring.facts.vocabulary.units import SCALES, UNITS

_ENGLISH = NUMBERS["en"]
_SCALES = {word: SCALES[word] for word in ("dozen", "hundred", "thousand", "million", "billion")}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_IMPLIED = {"both": 2, "twice": 2, "double": 2, "pair": 2, "couple": 2, "single": 1, "once": 1}
_IMPLIED |= {"triple": 3, "thrice": 3, "trio": 3, "duo": 2, "doubled": 2, **ORDINALS}
_IMPLYING = frozenset(_IMPLIED)
_PERIODS = {"hour", "day", "week", "fortnight", "month", "year", "decade", "minute", "mile"}
_STARTS = {*_ENGLISH, *_SCALES, "half", "quarter", "third"}
_WORD = re.compile(r"[ -]?([a-z]+)")
_A_HALF = re.compile(r"[ -]and[ -]a[ -]half")
_OF_A = re.compile(r"(?: of)?(?: an?)?(?=[ -]([a-z]+))")
_HAN_DIGITS = dict(zip("〇零一二两三四五六七八九", (0, 0, 1, 2, 2, *range(3, 10)), strict=True))
_HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_HAN = re.compile(
    rf"(?:[{''.join(_HAN_DIGITS)}十]|(?<![\d.])\d{{1,4}}(?=[万億亿]\d))"
    rf"[\d{''.join(_HAN_DIGITS | _HAN_SCALES)}]{{0,20}}"
)


def find_spelled(scan: Scan) -> None:
    if scan.language in ("CJK", "HIRAGANA"):
        for found in _HAN.finditer(scan.low):
            if not scan.taken[found.start()]:
                add_quantity(scan, *found.span(), _han(found[0]), is_weak=len(found[0]) < 2)
    elif scan.language != "en" and (words := NUMBERS.get(scan.language or "")):
        for start, end, word in scan.occurrences(set(words)):
            if not scan.taken[start]:
                add_quantity(scan, start, end, Decimal(words[word]))
    else:
        for start, _, word in scan.occurrences(_STARTS):
            if not scan.taken[start]:
                _english_at(scan, start, word)


def find_implied(scan: Scan) -> None:
    """ "Both" and "a week" keep a 2 and 7 days, but are no facts."""
    for start, end, word in scan.occurrences(_IMPLYING):
        if not scan.taken[start]:
            scan.mentions.append(Mention(Kind.NUMBER, start, end, (Decimal(_IMPLIED[word]),), True))
    for start, end, word in scan.occurrences(_PERIODS):
        if not scan.taken[start]:
            half = _A_HALF.match(scan.low, end)
            value, end = (Decimal("1.5"), half.end()) if half else (Decimal(1), end)
            scan.mentions.append(Mention(Kind.NUMBER, start, end, (value,), True, UNITS[word]))


def _english_at(scan: Scan, start: int, first: str) -> None:
    low = scan.low
    if first in _SCALES and low[start - 2 : start].strip(" -").isdigit():
        return  # the figure before it takes it in
    value, end = (Decimal(1), start) if first in _PARTS else _whole(low, start)
    is_weak = low[start:end] in ("one", "zero", "")
    following = _WORD.match(low, end)
    part = following[1].removesuffix("s") if following else ""
    if half := _A_HALF.match(low, end):
        value, end, is_weak = value + Decimal("0.5"), half.end(), False
    elif (
        following and part in _PARTS and value < _PARTS[part] and (value != 2 or part != "quarter")
    ):
        if first == "third" and not low.endswith("a ", 0, start):
            return
        is_weak = end == start
        value, end = Decimal(repr(float(value) / _PARTS[part])), following.end()
        if (of := _OF_A.match(low, end)) and (of[1] in _SCALES or of[1] in UNITS):
            end, is_weak = of.end(), False
    if first in (*_SCALES, "quarter", "third") and low[max(start - 3, 0) : start].lstrip() == "a ":
        start -= 2
    mention = add_quantity(scan, start, end, value, is_weak=is_weak)
    if first == "one" and value == 1 and low.startswith(("one day", "one second"), start):
        mention.is_weak = True


def _whole(low: str, start: int) -> tuple[Decimal, int]:
    total = group = Decimal(0)
    end = at = start
    room = 100  # the next word must be less: "twenty five" is one number, and "five six" two
    while (found := _WORD.match(low, at)) and at - start < 120:
        word, at = found[1], found.end()
        if word == "and" and room == 100 and end > start:
            continue
        if _ENGLISH.get(word, room) < room:
            group += _ENGLISH[word]
            room = 10 if _ENGLISH[word] >= 20 else 0
        elif word in ORDINALS and room == 10 and word != "second" and ORDINALS[word] < 10:
            return total + group + ORDINALS[word], at
        elif word in _SCALES and (group or end == start):
            group, room = (group or 1) * _SCALES[word], 0 if word == "dozen" else 100
            if _SCALES[word] >= 1000:
                total, group = total + group, Decimal(0)
        elif (
            word == "point" and (digit := _WORD.match(low, at)) and _ENGLISH.get(digit[1], 10) < 10
        ):
            return total + group + Decimal(_ENGLISH[digit[1]]) / 10, digit.end()
        else:
            break
        end = at
    return total + group, end


def _han(written: str) -> Decimal:
    total = group = digits = 0
    for sign in written:
        if (scale := _HAN_SCALES.get(sign)) is None:
            digits = digits * 10 + (int(sign) if sign.isdigit() else _HAN_DIGITS[sign])
        elif scale < 10**4:
            group, digits = group + (digits or 1) * scale, 0
        else:
            total, group, digits = total + (group + digits) * scale, 0, 0
    return Decimal(total + group + digits)
