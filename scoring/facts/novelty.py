"""Whether a value has a source: it was there before, or can be worked out from what was."""

import re
from collections.abc import Hashable
from decimal import Decimal
from itertools import islice

from scoring.facts.context import context
from scoring.facts.finding.addresses import code_parts
from scoring.facts.finding.names import distinctive
from scoring.facts.finding.scan import Mention
from scoring.facts.matching import dimension, find
from scoring.facts.passages import (
    NAMES,
    QUANTITIES,
    Passage,
    aliases,
)
from scoring.facts.results import Kind
from scoring.facts.vocabulary.english import ARITHMETIC, RATING, stem
from scoring.facts.vocabulary.proper import GIVEN

_WORKED, _RATING = frozenset(map(stem, ARITHMETIC)), frozenset(map(stem, RATING))
_EXAMPLE = re.compile(r"(?:e\.g\.|for example|for instance|such as),? \W?\Z")
_ARTICLE = re.compile(r"(?:\b(?:the|an?)|s'|'s) \Z")
# After an equals sign, or in brackets after another figure, as a conversion is.
_RESULT = re.compile(r"(?:[=≈] ?|\d[a-z ]{0,8} \((?:about |~)?)\Z")
# A model that signs or introduces itself.
_SIGNATURE = re.compile(
    r"(?:\b(?:regards|sincerely|best|wishes|thanks|thank you|cheers|yours|i am|i'm|as)|[-—])\W{0,4}"
    r"(?=(?:claude|chatgpt|gpt|gemini|gemma|llama|mistral|qwen|deepseek|grok|copilot)\b)"
)
_OPERANDS = 40
# Among more numbers than this, some two give almost any other by chance.
_FEW = 12
_RECENT = 6


class Known:
    """All that a chain has been given or has written so far."""

    def __init__(self) -> None:
        self.words: set[str] = set()
        self._texts: list[Passage] = []
        self._signatures: set[Hashable] = set()
        self._operands: dict[tuple[Kind, ...], list[Mention]] = {}
        self._keys: set[Hashable] = set()

    def add(self, text: Passage) -> None:
        if text not in self._texts:
            self._texts.append(text)
            self.words |= text.words
            self._keys.update(text.by_key)
            self._signatures.update(text.by_signature)
            self._operands.clear()

    def has(self, mention: Mention, home: Passage) -> bool:
        """As that fact, and not only as the same figure."""
        if mention.signature in self._signatures:
            return True
        own = mention.keys
        if mention.kind not in (*QUANTITIES, *NAMES, Kind.DATE) and own[0] in self._keys:
            return True
        texts = self._texts
        likely = (t for t in reversed(texts) if not t.by_key.keys().isdisjoint(own))
        tried = dict.fromkeys((*islice(likely, _RECENT), *texts[:1], *texts[-1:]))
        return any(find(mention, home, text) for text in tried)

    def explains(self, mention: Mention, home: Passage) -> bool:
        """Whether there is any reason not to call a value that it lacks invented."""
        kind = mention.kind
        if _EXAMPLE.search(home.low, max(mention.start - 20, 0), mention.start):
            return True
        signed = _SIGNATURE.finditer(home.low, max(mention.start - 16, 0), mention.end)
        if any(each.end() == mention.start for each in signed):
            return True
        if kind in NAMES:
            return self._explains_name(mention, home)
        if kind in QUANTITIES:
            return self._explains_quantity(mention, home)
        if kind is Kind.WEEKDAY:
            return any(each.values[0][2] for each in self._of_kind(Kind.DATE))
        if kind in (Kind.DATE, Kind.TIME):
            return self._explains_moment(mention)
        written = home.text[mention.start : mention.end]
        parts = code_parts(written.lower())
        if kind is not Kind.CODE:
            return False
        is_shorthand = len(written) < 5 and "-" not in written  # Q3, T5, q24h
        return is_shorthand or self.words.issuperset(parts)

    def _is_worked_out(self, mention: Mention, home: Passage, is_said: bool = False) -> bool:
        """By one step from two known values, or as the sum of all of its dimension.

        Unless the text `is_said` to calculate, the operands' units must fit the result's.
        """
        target, measures = float(mention.size), dimension(mention.unit)
        earlier = (each for each in home.mentions if each.start < mention.start)
        pool = [*self._of_kind(*QUANTITIES), *islice(earlier, _OPERANDS * is_said)]
        pool = [each for each in pool if each.kind in QUANTITIES and (is_said or not each.is_weak)]
        alike = {
            float(each.size)
            for each in pool
            if dimension(each.unit) == measures
            and (is_said or measures or not mention.noun or each.noun & mention.noun or target > 30)
        }
        factors = {float(each.size if each.kind is Kind.PERCENT else each.amount) for each in pool}
        factors |= {1 + sign * f for f in factors if 0 < f < 1 for sign in (1, -1)}
        if is_said:
            factors |= {2, 7, 12, 52, 60}
        results = [sum(alike)] if len(alike) > 1 else []
        for a in alike if is_said or len(alike) < _FEW else ():
            results += [abs(a + sign * b) for b in alike if b != a for sign in (1, -1)]
        if is_said or (target > 30 and len(pool) < _FEW):
            bases = alike if measures not in ("", "percent") else factors
            results += [r for a in bases for f in factors if f for r in (a * f, a / f)]
        slack = 0.0051 if target % 1 or not is_said else 0.5
        if mention.kind is Kind.PERCENT:
            results += [abs(1 - r) for r in results] if is_said else []
            slack /= 100
        return any(abs(result - target) <= slack for result in results)

    def _of_kind(self, *kinds: Kind) -> list[Mention]:
        """The distinct ones of the first texts and the latest."""
        if kinds not in self._operands:
            texts = dict.fromkeys((*self._texts[:2], *self._texts[-2:]))
            found = {key: m for t in texts for key, m in t.by_signature.items() if m.kind in kinds}
            self._operands[kinds] = list(found.values())[:_OPERANDS]
        return self._operands[kinds]

    def _explains_name(self, mention: Mention, home: Passage) -> bool:
        words = mention.words
        own = distinctive(words)
        if not own or home.text[mention.start].islower() or home.language == "de":
            return True
        if any(word in self.words or stem(word) in self.words for word in own):
            return True
        if not self.words.isdisjoint(aliases(words)):
            return True
        is_noun = _ARTICLE.search(home.low, max(mention.start - 4, 0), mention.start)
        if is_noun and len(words) == 1 and mention.kind is Kind.NAME:
            return True  # "the Monarch"
        is_acronym = home.text[mention.start : mention.end].isupper()
        return is_acronym or (own[0] not in GIVEN and any(w[:5] == own[0][:5] for w in self.words))

    def _explains_quantity(self, mention: Mention, home: Passage) -> bool:
        around, value = context(home, mention), mention.amount
        if value in self._keys or not _RATING.isdisjoint(around.before[:3]):
            return True
        if home.low.endswith(("st", "nd", "rd", "th"), 0, mention.end) and not mention.unit:
            return any(each.values[0][2] == value for each in self._of_kind(Kind.DATE))
        is_spelled = home.low[mention.start].isalpha()
        least = 1 if mention.noun else 10
        if not mention.unit and abs(value) <= (4 * least if is_spelled else least):
            return True  # it counts or numbers what is there
        if _RESULT.search(home.low, max(mention.start - 16, 0), mention.start):
            return True
        # What is called a total is worked out, rightly or not.
        if not _WORKED.isdisjoint(around.before[:2] + around.after[:1]) or "all" in around.frame[1]:
            return True
        is_said = not ARITHMETIC.isdisjoint(around.frame[0] + around.frame[1])
        return (
            self._rounds(mention)
            or self._is_time_between(mention)
            or self._is_worked_out(mention, home, is_said)
        )

    def _rounds(self, mention: Mention) -> bool:
        """Whether it is a known value to fewer places."""
        value = mention.size
        exponent = value.normalize().as_tuple().exponent
        step = Decimal(10) ** (exponent if isinstance(exponent, int) else 0)
        return any(
            0 < abs(each.size - value) < min(step, abs(value) / 10)
            for each in self._of_kind(mention.kind)
            if dimension(each.unit) == dimension(mention.unit)
        )

    def _is_time_between(self, mention: Mention) -> bool:
        """Whether it is how long it is from one known time or date to another."""
        if dimension(mention.unit) != "duration":
            return False
        minutes = {value for each in self._of_kind(Kind.TIME) for value in each.values}
        days = {_day(*each.values[0]) for each in self._of_kind(Kind.DATE)}
        length = _days_in(mention)
        return any(
            abs((a - b) % 1440 - length * 1440) < 1 for a in minutes for b in minutes
        ) or any(abs(a - b - length) < max(2, length / 20) for a in days for b in days if a > b)

    def _explains_moment(self, mention: Mention) -> bool:
        """A known date or time, moved by a known length of time or told more fully."""
        others = list(self._of_kind(mention.kind))
        spans = [
            sign * _days_in(each)
            for each in self._of_kind(Kind.NUMBER)
            if dimension(each.unit) == "duration"
            for sign in (1, -1)
        ]
        if mention.kind is Kind.TIME:
            known = {value for each in others for value in each.values}
            moved = {
                round(at + 1440 * span) % 1440 for at in known for span in spans if abs(span) < 1
            }
            return not moved.isdisjoint(mention.values)
        year, month, day = mention.values[0]
        for y, m, d in (each.values[0] for each in others):
            apart = _day(y and year, month, day) - _day(year and y, m, d)
            if (m == month and m and not d) or any(abs(apart - span) < 2 for span in spans):
                return True
        return False


def _day(year: int, month: int, day: int) -> float:
    """Near enough to subtract from another."""
    return year * 365.25 + month * 30.44 + day


def _days_in(duration: Mention) -> float:
    is_months = duration.unit and duration.unit.measures == "months"
    return float(duration.size) * 30.44 if is_months else float(duration.size) / 86400
