"""What the words beside a value make of it: a rounding, a rate, a denial, or another's value."""

import re
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

from scoring.facts.changes import family
from scoring.facts.context import context
from scoring.facts.finding.scan import WORD, Mention
from scoring.facts.passages import NAMES, QUANTITIES, Passage
from scoring.facts.vocabulary.english import STOP, stem

Seen = tuple[Mention, Passage]

_HEDGE = re.compile(
    r"(?:\b(?:(?P<below>nearly|almost|under|less than)|(?P<above>over|more than)"
    r"|about|around|roughly|approximately|approx\.?|some|circa|close to|an estimated) |[~≈] ?)\Z"
)
_PERIOD = re.compile(
    r"(?: [a-z]+)??(?:(?: (?:per|an?|each|every) | ?/ ?)"
    r"(hour|hr|day|week|wk|month|mo|year|yr|annum)| (hour|dai|week|month|year|annual)ly)\b"
)
_PERIODS = {"hr": "hour", "dai": "day", "wk": "week", "mo": "month"}
_PERIODS |= dict.fromkeys(("yr", "annum", "annual"), "year")
_DENIAL = re.compile(
    r"(?:\b(?:not|previously|formerly|originally|no longer|instead of|rather than"
    r"|(?:up|down|changed|moved|raised|revised|rescheduled) from)(?: (?:on|at|in|the))?|\(was):? \Z"
)
_CLAUSE = re.compile(r"[,;.!?](?:\s|\Z)|\n|\b(?:and|but|while|whereas)\b")
_REACH, _MOST = 60, 30


def rounded(fact: Mention, home: Passage, text: Passage) -> Mention | None:
    """$2,480,000 as "about $2.5M": said to be rough, rightly rounded, and within a tenth."""
    if fact.kind not in QUANTITIES:
        return None
    size, name = fact.size, family(fact)
    for each in text.figures:
        if each.kind is not fact.kind or not 0 < abs(each.size - size) <= abs(size) / 10:
            continue
        hedge = _HEDGE.search(text.low, max(each.start - 16, 0), each.start)
        if not hedge or family(each) != name or each.signature in home.by_signature:
            continue
        if fact.unit and each.unit:
            if fact.unit.measures != each.unit.measures:
                continue
        elif context(home, fact).words.isdisjoint(context(text, each).words):
            continue
        step = Decimal(10) ** int(each.amount.normalize().as_tuple().exponent)
        off = (size - each.size) / (each.unit.size if each.unit else 1) / step
        if -1 < off < 0 if hedge["below"] else 0 < off < 1 if hedge["above"] else 2 * abs(off) <= 1:
            return each
    return None


def other_rate(fact: Mention, home: Passage, found: Mention, text: Passage) -> Mention | None:
    """The "$500 per week" of a text that only has that for $500 per month."""
    if fact.kind not in QUANTITIES or not _period(fact, home):
        return None
    was = {_period(each, home) for each in _alike(fact, home)}
    now = {_period(each, text) for each in _alike(found, text)}
    return with_period(found, text) if None not in now and was.isdisjoint(now) else None


def with_period(mention: Mention, text: Passage) -> Mention:
    period = _PERIOD.match(text.low, mention.end)
    return replace(mention, end=period.end()) if period else mention


def _period(mention: Mention, text: Passage) -> str | None:
    found = _PERIOD.match(text.low, mention.end)
    return _PERIODS.get(word := found[1] or found[2], word) if found else None


def is_denied(fact: Mention, home: Passage, found: Mention, text: Passage) -> bool:
    """The text only has it as "not Tuesday" or "previously $500", and the source did not."""
    return (
        _follows_denial(found, text)
        and all(_follows_denial(each, text) for each in _alike(found, text))
        and not _follows_denial(fact, home)
    )


def _follows_denial(mention: Mention, text: Passage) -> bool:
    return _is_denial(text.low[max(mention.start - 24, 0) : mention.start])


@lru_cache(maxsize=1024)
def _is_denial(lead: str) -> bool:
    return bool(_DENIAL.search(lead))


def _alike(mention: Mention, text: Passage) -> list[Mention]:
    same = text.by_key.get(mention.keys[0], ())[:_MOST] if mention.keys else ()
    return [each for each in same if each.values == mention.values] or [mention]


def swapped(kept: list[tuple[Seen, Mention]], text: Passage) -> dict[int, Mention]:
    """Of facts with where `text` has them, by index, those that now have each other's value.

    Each value must stand once in each text, after the other's words and with none of its own.
    """
    moved = []
    for index, ((fact, home), found) in enumerate(kept):
        if fact.kind in NAMES or (lead := _lead(fact, home)) == _lead(found, text):
            continue
        if len(_alike(fact, home)) == 1 == len(_alike(found, text)):
            was, now = _clause(lead, -1), _clause(_lead(found, text), -1)
            if was - now and now - was:
                rest = _clause(text.low[found.end : found.end + _REACH], 0)
                moved.append((index, (family(fact), fact.noun, home), was, now, now | rest))
    swaps: dict[int, Mention] = {}
    for index, sort, was, now, whole in moved[:_MOST]:
        for other, its_sort, it_was, it_is, its_whole in moved[:_MOST]:
            own, its_own = was - it_was, it_was - was
            is_crossed = sort == its_sort and own & it_is and its_own & now
            if is_crossed and own.isdisjoint(whole) and its_own.isdisjoint(its_whole):
                swaps[index] = kept[other][1]
    return swaps


def _lead(mention: Mention, text: Passage) -> str:
    return text.low[max(mention.start - _REACH, 0) : mention.start]


@lru_cache(maxsize=1024)
def _clause(side: str, nearest: int) -> frozenset[str]:
    """The telling words of the clause at one end. One with another figure in it tells nothing."""
    words = WORD.findall(_CLAUSE.split(side)[nearest])
    if nearest and any(word[0].isdigit() for word in words):
        return frozenset()
    return frozenset(stem(word) for word in words if word not in STOP)
