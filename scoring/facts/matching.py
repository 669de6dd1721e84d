"""Whether a text holds a fact, by value."""

import re
from decimal import Decimal

from scoring.facts.context import context
from scoring.facts.finding.addresses import code_parts
from scoring.facts.finding.scan import Mention
from scoring.facts.namesakes import find_name
from scoring.facts.passages import (
    NAMES,
    QUANTITIES,
    Passage,
)
from scoring.facts.results import Kind
from scoring.facts.vocabulary.english import stem
from scoring.facts.vocabulary.languages import ORDINALS
from scoring.facts.vocabulary.units import PERCENT, POUNDS, UNITS, Unit

# Up to here a number is often written in words, and often there by chance.
SMALL = 12
# Of a text's mentions of one value, or in one dimension, so many are looked at.
_MOST = 40
_COUNTS = frozenset(map(stem, ("quantity", "qty", "count", "number", "amount", "total")))
_QUARTERS = {"q1": "first", "q2": "second", "q3": "third", "q4": "fourth"}


def find(fact: Mention, home: Passage, text: Passage, is_foreign: bool = False) -> Mention | None:
    """Where `text` has the value that `fact` has in `home`."""
    if (same := text.by_signature.get(fact.signature)) and not same.is_weak:
        return same
    if fact.kind in QUANTITIES:
        return _quantity(fact, home, text, is_foreign)
    if fact.kind in NAMES:
        return find_name(fact, home, text)
    found = (each for key in fact.keys for each in text.by_key.get(key, ())[:_MOST])
    if fact.kind is Kind.DATE:
        return next((each for each in found if _gives_date(each, fact)), None)
    return next(found, None) or _written_otherwise(fact, home, text)


def is_same(one: Mention, other: Mention) -> bool:
    """Whether two mentions that share a key, in one text, are of one fact."""
    if one.kind in NAMES:
        a, b = set(one.words), set(other.words)
        return a <= b or b <= a
    if one.kind is Kind.DATE or other.kind is Kind.DATE:
        return one.kind is other.kind and (_gives_date(one, other) or _gives_date(other, one))
    if one.kind not in QUANTITIES:
        return True
    if one.unit and other.unit:
        return _are_equal(one, other)
    if one.amount != other.amount:
        return False
    if one.unit or other.unit:
        return not (one.noun or other.noun) and one.amount > SMALL
    return not one.noun or not other.noun or bool(one.noun & other.noun)


def dimension(unit: Unit | None) -> str:
    """What two amounts must share for one to take the other's place."""
    if unit is None:
        return ""
    if unit is POUNDS or unit.measures.isupper():
        return "money"
    return {"months": "duration", "fahrenheit": "celsius"}.get(unit.measures, unit.measures)


def _quantity(fact: Mention, home: Passage, text: Passage, is_foreign: bool) -> Mention | None:
    fallback = None
    for key in fact.keys:
        for each in text.by_key.get(key, ())[:_MOST]:
            if each.kind is Kind.DATE:
                if each.values == ((key, 0, 0),):
                    fallback = fallback or each
            elif fact.unit and each.unit:
                if _are_equal(fact, each) and not _is_by_chance(fact, home, each, text):
                    return each
            elif not is_foreign and {*each.values}.isdisjoint(fact.values):
                continue
            elif fact.noun & each.noun:
                return each
            elif not fallback and (is_foreign or _may_stand_for(fact, home, each, text)):
                fallback = each
    return fallback or _converted(fact, text)


def _are_equal(one: Mention, other: Mention) -> bool:
    assert one.unit and other.unit
    if POUNDS in (one.unit, other.unit):
        pounds = (POUNDS, UNITS["gbp"], UNITS["lb"])
        return one.unit in pounds and other.unit in pounds and one.amount == other.amount
    return one.unit.measures == other.unit.measures and one.size == other.size


def _may_stand_for(fact: Mention, home: Passage, found: Mention, text: Passage) -> bool:
    """For the same figure, where one of the two has no unit and they do not count the same."""
    if found.unit and fact.noun:
        return False  # $35 is not 35 saplings
    if fact.unit and found.noun and not (found.noun & context(home, fact).words):
        return fact.amount > 100 and not _counted_elsewhere(fact, home, found)
    return not _counted_elsewhere(fact, home, found) and not _is_by_chance(fact, home, found, text)


def _counted_elsewhere(fact: Mention, home: Passage, found: Mention) -> bool:
    """Whether what was found is another number of the fact's own text."""
    same_figure = home.by_key.get(fact.amount, ())[:_MOST]
    if fact.unit or found.unit:
        alike = (e for e in same_figure if e.unit == found.unit and not e.is_weak)
        return any(e is not fact and not is_same(fact, e) for e in alike)
    rivals = (each.noun - fact.noun for each in home.mentions[:400] if each.noun)
    return bool(found.noun and fact.noun) and any(found.noun & noun for noun in rivals)


def _is_by_chance(fact: Mention, home: Passage, found: Mention, text: Passage) -> bool:
    """A small number is only the same one where the words around it say so."""
    if fact.unit and found.unit:
        if not found.is_weak or found.amount != 1:
            return False
    elif abs(fact.amount) > SMALL or not any(e.is_weak or e.noun or e.unit for e in (fact, found)):
        return False
    around = context(text, found)
    shared = context(home, fact).words & around.words
    if not found.is_weak or fact.unit:
        return not shared and _COUNTS.isdisjoint(around.before[:2])
    if text.low[found.start : found.end] in ORDINALS and fact.noun:
        return not home.low.endswith(("st", "nd", "rd", "th"), 0, fact.end)
    beside = around.before[:2] + around.after[:2]
    return fact.noun.isdisjoint(beside) if fact.noun else len(shared) < 2


def _converted(fact: Mention, text: Passage) -> Mention | None:
    """10 miles as 16 km, 25% as a quarter, 20 °C as 68 °F."""
    if fact.unit is PERCENT:
        shares = text.by_key.get(fact.size, ())
        plain = (each for each in shares if each.kind is Kind.NUMBER and not each.unit)
        return next(plain, None) if fact.size < 1 else None
    if fact.unit is None:
        return next(iter(text.by_key.get(("percent", fact.amount), ())), None)
    if fact.kind is Kind.MONEY:
        return None
    wanted, measures = _comparable(fact), dimension(fact.unit)
    for each in text.measured:
        if each.unit and each.unit != fact.unit and dimension(each.unit) == measures:
            is_rounded = each.unit.measures != fact.unit.measures or not _is_round(each, fact)
            if (
                is_rounded
                and not each.is_weak
                and abs(_comparable(each) - wanted) <= abs(wanted) * Decimal("0.02")
            ):
                return each
    return None


def _is_round(one: Mention, other: Mention) -> bool:
    """Whether one unit is a whole number of the other, so that no rounding is called for."""
    assert one.unit and other.unit
    small, large = sorted((one.unit.size, other.unit.size))
    return large % small == 0


def _comparable(mention: Mention) -> Decimal:
    assert mention.unit
    if mention.unit.measures == "fahrenheit":
        return (mention.amount - 32) * 5 / 9
    return mention.size * (2_629_800 if mention.unit.measures == "months" else 1)


def _gives_date(found: Mention, fact: Mention) -> bool:
    """A date may lose its year and still be kept, but not its day."""
    if found.kind is not Kind.DATE:
        return not fact.values[0][1] and not found.unit
    for year, month, day in fact.values:
        for y, m, d in found.values:
            if day in (0, d) and month in (0, m) and (y == year or not (year and y)):
                return True
    return False


def _written_otherwise(fact: Mention, home: Passage, text: Passage) -> Mention | None:
    """KT-47 as "KT 47", #4521 as 4521, a file without its folder, 3 pm as "at 3"."""
    value = fact.values[0]
    if fact.kind is Kind.CODE:
        if value in _QUARTERS and (found := re.search(f"{_QUARTERS[value]}[- ]quarter", text.low)):
            return Mention(fact.kind, *found.span(), fact.values)
        parts = code_parts(home.low[fact.start : fact.end])
        if parts and parts[0] in text.low and len(parts) < 8:
            pattern = r"(?<![a-z\d])" + r"[-_ .#]{0,2}".join(parts) + r"(?![a-z\d]|[-.]\d)"
            found = re.search(pattern, text.low)
            return found and Mention(fact.kind, *found.span(), fact.values)
    elif fact.kind is Kind.PATH:
        for each in text.mentions[:400]:
            if each.kind is Kind.PATH:
                short, long = sorted((f"/{each.values[0]}", f"/{value}"), key=len)
                if long.endswith(short):
                    return each
    elif fact.kind is Kind.TIME and isinstance(value, int) and value % 60 == 0:
        for each in text.by_key.get(Decimal(value // 60 % 12 or 12), ()):
            if not (each.unit or each.noun) and text.low.endswith(("at ", "by "), 0, each.start):
                return each
    return None
