"""What the words beside a value make of it: a rounding, a rate, a denial, or another's value."""

import re
import string
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import permutations

from scoring.facts.changes import family
from scoring.facts.context import context
from scoring.facts.finding.scan import Mention
from scoring.facts.passages import QUANTITIES, Passage
from scoring.facts.results import Kind
from scoring.facts.vocabulary.english import STOP, stem

Seen = tuple[Mention, Passage]
Words = frozenset[str]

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
_CLAUSE = re.compile(r"[,;.!?](?:\s|\Z)|\n| (?:and|but|while|whereas) ")
_FIGURE = re.compile(r"\b\d")
_SIGNS = str.maketrans(string.punctuation, " " * len(string.punctuation))
_SWAPPABLE = (*QUANTITIES, Kind.DATE, Kind.WEEKDAY, Kind.TIME)
_REACH, _MOST = 40, 30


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
    return bool(_DENIAL.search(text.low, max(mention.start - 24, 0), mention.start))


def _alike(mention: Mention, text: Passage) -> list[Mention]:
    same = text.by_key.get(mention.keys[0], ())[:_MOST] if mention.keys else ()
    return [each for each in same if each.values == mention.values] or [mention]


def swapped(kept: list[tuple[Seen, Mention]], text: Passage) -> dict[int, Mention]:
    """Of facts with where `text` has them, by index, those that now have each other's value.

    Each value must stand once in each text, after the other's words and with none of its own.
    """
    sorts: dict[object, list[int]] = {}
    for index, ((fact, home), _) in enumerate(kept):
        if fact.kind in _SWAPPABLE:
            sorts.setdefault((family(fact), fact.noun, home), []).append(index)
    swaps: dict[int, Mention] = {}
    for indexes in (each[:_MOST] for each in sorts.values() if len(each) > 1):
        moved = {at: move for at in indexes if (move := _move(*kept[at], text))}
        for (at, (was, now)), (other, (it_was, it_is)) in permutations(moved.items(), 2):
            if was.isdisjoint(it_is):
                continue
            own, its_own = was - it_was, it_was - was
            if own & it_is and its_own & now:
                found, its = kept[at][1], kept[other][1]
                rest, its_rest = (
                    _clause(text.low[e.end : e.end + _REACH], 0) for e in (found, its)
                )
                if own.isdisjoint(now | rest) and its_own.isdisjoint(it_is | its_rest):
                    swaps[at] = its
    return swaps


def _move(seen: Seen, found: Mention, text: Passage) -> tuple[Words, Words] | None:
    """The words that a value stood after and those that it stands after, if they differ."""
    lead, new_lead = _lead(*seen), _lead(found, text)
    if lead == new_lead or len(_alike(*seen)) > 1 or len(_alike(found, text)) > 1:
        return None
    was, now = _clause(lead, -1), _clause(new_lead, -1)
    return (was, now) if was - now and now - was else None


def _lead(mention: Mention, text: Passage) -> str:
    return text.low[max(mention.start - _REACH, 0) : mention.start]


@lru_cache(maxsize=1024)
def _clause(side: str, nearest: int) -> Words:
    """The telling words of the clause at one end. One with another figure in it tells nothing."""
    clause = _CLAUSE.split(side)[nearest]
    if nearest and _FIGURE.search(clause):
        return frozenset()
    return frozenset(map(stem, {*clause.translate(_SIGNS).split()} - STOP))
