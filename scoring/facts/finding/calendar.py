"""Dates, weekdays and times of day.

A date's value is (year, month, day), with 0 for a part not given. A time's is its minute.
"""

import re

from scoring.facts.finding.scan import Mention, Scan
from scoring.facts.results import Kind
from scoring.facts.vocabulary import languages
from scoring.facts.vocabulary.languages import MONTHS, ORDINALS, SHORT_WEEKDAYS, WEEKDAYS

_ALL_MONTHS = languages.OTHER_MONTHS | MONTHS
_SHORT_WORDS = frozenset(SHORT_WEEKDAYS)
_MONTH_WORDS, _WEEKDAY_WORDS = frozenset(_ALL_MONTHS), frozenset(WEEKDAYS)
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|er)?"
_DAY_WORD = rf"(?:twenty[- ]|thirty[- ])?(?:{'|'.join(ORDINALS)})"
_TO = r"(?: ?- ?| to | and | through )"
_DAY_BEFORE = re.compile(
    rf"(?<![\w.,:$£€])(?:({_DAY}){_TO})?({_DAY}|{_DAY_WORD}(?= of))(?:\.? | of | de |-)?\Z"
)
_DAY_AFTER = re.compile(
    rf"\.? (?:the )?({_DAY}|{_DAY_WORD})(?:(?: ?- ?| to )({_DAY}))?"
    r"(?![\w%]|[.,:]\d{1,3}\b| ?[ap]m\b)"
)
_YEAR_AFTER = re.compile(r"(?:\.?,? |,|-| of | de )((?:1[5-9]|2[01])\d\d)(?!\w|[.,]\d)")
_BEFORE_A_MONTH = re.compile(r"\b(?:in|by|until|since|of|from|to|last|next|early|late|mid)[ -]\Z")
_NUMERIC = re.compile(
    r"(?<![\w./-])(?:(?P<y>[12]\d{3})(?P<s>[-/.])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)(?:t(?=\d)|\b)"
    r"|(?P<a>\d\d?)(?P<t>[-/.])(?P<b>\d\d?)(?P=t)(?P<year>[12]\d{3}|(?<=/)\d\d)\b)(?![/-]\d)"
    r"|(?:(?P<cy>\d{4}) ?[年년] ?)?(?P<cm>\d\d?) ?[月월] ?(?P<cd>\d\d?) ?[日号일]"
)
_SHORT = re.compile(r"(?P<a>\d\d?)/(?P<b>\d\d?)(?![\w/]| of)")
_BEFORE_SHORT = re.compile(r"(?:\bon|\bby|due|until|date|deadline|day)[:,]? \Z")
_HALF_DAY = (
    r"(?: ?(?P<half>[ap])(?:m\b|\.m\b\.?)"
    r"|(?: o'clock)? (?:in the|at) (?P<part>morning|afternoon|evening|night))"
)
_CLOCK = re.compile(
    r"(?P<hour>2[0-4]|[01]?\d)(?:(?P<mark>[:.h])(?P<minute>[0-5]\d)(?::[0-5]\d(?:\.\d+)?z?)?)?"
    rf"(?:{_HALF_DAY}|(?P<word> o'clock| uhr\b|[時点]|(?<=:\d\d) ?(?:hrs|h)\b)"
    r"(?:(?P<past>\d\d?)分)?"
    r"|(?=(?: ?- ?| to | and )\d\d?(?:[:.]\d\d)? ?(?P<later>[ap])\.?m\b))?(?![\d間]|:\d)"
)
_HOURS = {word: hour for word, hour in languages.NUMBERS["en"].items() if 0 < hour < 13}
_SPOKEN = re.compile(
    rf"(?:(?P<lead>half past|quarter past|quarter to) )?(?P<hour>{'|'.join(_HOURS)}|\d\d?)\b"
    rf"(?:[ -](?P<minute>fifteen|thirty|forty-five))?(?:{_HALF_DAY}|(?P<word> o'clock))?"
)
_MINUTES = {"half past": 30, "quarter past": 15, "quarter to": -15}
_MINUTES |= {"fifteen": 15, "thirty": 30, "forty-five": 45}
_NAMED_TIMES = {"noon": 720, "midday": 720, "midnight": 0}
_TIME_WORDS = {*_HOURS, *_NAMED_TIMES, "half", "quarter"}
_EASTERN_WEEKDAY = re.compile("(?:星期|周)([一二三四五六日])|([月火水木金土日])曜日?")


def find_calendar_words(scan: Scan) -> None:
    for start, end, word in scan.occurrences(_MONTH_WORDS):
        if not scan.taken[start]:
            _date_around(scan, start, end, word)
    for start, end, word in scan.occurrences(_WEEKDAY_WORDS):
        if not scan.taken[start]:
            scan.add(Mention(Kind.WEEKDAY, start, end, (WEEKDAYS[word],)))
    for start, end, word in scan.occurrences(_SHORT_WORDS):
        if scan.text[start].isupper() and not scan.taken[start]:
            is_weak = word in ("sun", "sat", "mon", "wed")
            scan.add(Mention(Kind.WEEKDAY, start, end, (SHORT_WEEKDAYS[word],), is_weak))
    for start, end, word in scan.occurrences(_TIME_WORDS):
        if not scan.taken[start]:
            _spoken_time(scan, start, end, word)
    if scan.language in ("CJK", "HIRAGANA"):
        for day in _EASTERN_WEEKDAY.finditer(scan.low):
            index = "一二三四五六日".find(day[1]) if day[1] else "月火水木金土日".find(day[2])
            scan.add(Mention(Kind.WEEKDAY, *day.span(), (index + 1,)))


def date_at(scan: Scan, at: int) -> bool:
    """One such as 03/04/2026 has both readings."""
    low = scan.low
    if found := _NUMERIC.match(low, at):
        year = int(found["y"] or found["year"] or found["cy"] or 0)
        year += 2000 * (0 < year < 100)
        month = int(found["m"] or found["b"] or found["cm"])
        day = int(found["d"] or found["a"] or found["cd"])
    elif (found := _SHORT.match(low, at)) and _BEFORE_SHORT.search(low, max(at - 12, 0), at):
        year, month, day = 0, int(found["b"]), int(found["a"])
    else:
        return False
    readings = [(month, day), (day, month)] if found["a"] else [(month, day)]
    values = tuple((year, m, d) for m, d in readings if 0 < m < 13 and 0 < d < 32)
    if values:
        scan.add(Mention(Kind.DATE, at, at + len(found[0].rstrip("t")), values))
        scan.take(*found.span())
    return bool(values)


def time_at(scan: Scan, at: int) -> bool:
    low = scan.low
    found = _CLOCK.match(low, at)
    if not found or (low[at - 1 : at].isalnum() and low[at - 1] < "\x80" and low[at - 1] != "t"):
        return False
    half = _half_of_day(found) or found["later"]
    if not (half or found["word"] or found["mark"] in (":", "h")):
        return False
    hour, minute = int(found["hour"]), int(found["minute"] or found["past"] or 0)
    lead = low[max(at - 2, 0) : at]
    half = half or (
        "p" if lead in ("午後", "下午", "晚上") else "a" if found[0][0] == "0" else None
    )
    values = _readings(hour, minute, None if found["later"] else half)
    scan.add(Mention(Kind.TIME, at, found.end(), values))
    return True


def _readings(hour: int, minute: int, half: str | None) -> tuple[int, ...]:
    if hour > 12:
        return ((hour * 60 + minute) % 1440,)
    morning = (hour % 12 * 60 + minute) % 1440
    both = morning, (morning + 720) % 1440
    return (both[half == "p"],) if half else both


def _half_of_day(found: re.Match[str]) -> str | None:
    return found["half"] or (found["part"] and ("a" if found["part"] == "morning" else "p"))


def _spoken_time(scan: Scan, start: int, end: int, word: str) -> None:
    if word in _NAMED_TIMES:
        start -= 3 * scan.low.endswith("12 ", 0, start)
        scan.add(Mention(Kind.TIME, start, end, (_NAMED_TIMES[word],)))
    elif found := _SPOKEN.match(scan.low, start):
        half = _half_of_day(found)
        if half or found["lead"] or found["word"]:
            hour = _HOURS.get(found["hour"]) or int(found["hour"])
            minute = _MINUTES.get(found["lead"] or found["minute"], 0)
            scan.add(Mention(Kind.TIME, *found.span(), _readings(hour, minute, half)))


def _date_around(scan: Scan, start: int, end: int, word: str) -> None:
    low, month = scan.low, _ALL_MONTHS[word]
    is_capital = scan.text[start].isupper()
    if word in MONTHS:
        if not is_capital and word in ("may", "march", "mar", "sept"):
            return
    elif scan.language == "en":
        return
    lead = low[max(start - 5, 0) : start]
    reach = 26 if lead.endswith(" of ") else 0 if lead.rstrip().isalpha() else 16
    before = _DAY_BEFORE.search(low, max(start - reach, 0), start)
    after = _DAY_AFTER.match(low, end)
    days: list[tuple[int, int, str]] = []
    if found := (before if before and not scan.taken[before.start(2)] else after):
        days = [(*found.span(group), found[group]) for group in (1, 2) if found[group]]
        start, end = min(start, found.start()), max(end, found.end())
    year = 0
    if following := _YEAR_AFTER.match(low, end):
        year, end = int(following[1]), following.end()
    if len(days) == 2:  # a range is its two ends
        scan.add(Mention(Kind.DATE, start, end, ((year, month, _day(days[0][2])),)))
        scan.add(Mention(Kind.DATE, days[1][0], end, ((year, month, _day(days[1][2])),)))
    elif days or year:
        scan.add(Mention(Kind.DATE, start, end, ((year, month, _day(days[0][2]) if days else 0),)))
    elif is_capital and word in MONTHS and (len(word) > 3 or word == "may"):
        is_sure = bool(_BEFORE_A_MONTH.search(low, max(start - 8, 0), start))
        if is_sure or month not in (4, 5, 6, 8):  # those are also people's names
            scan.add(Mention(Kind.DATE, start, end, ((0, month, 0),), not is_sure))


def _day(written: str) -> int:
    if written[0].isdigit():
        return int(written.rstrip("stndrhe"))
    *tens, last = re.split("[- ]", written)
    return ORDINALS[last] + sum(languages.NUMBERS["en"][word] for word in tens)
