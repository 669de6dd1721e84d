"""What can be said of a fact where a stage writes in another language than the source."""

from decimal import Decimal

from scoring.facts.changes import dates_differ
from scoring.facts.context import context
from scoring.facts.finding.scan import Mention
from scoring.facts.matching import SMALL
from scoring.facts.passages import NAMES, QUANTITIES, Passage
from scoring.facts.results import Kind
from scoring.facts.vocabulary.languages import FUNCTION_WORDS
from scoring.facts.vocabulary.proper import GIVEN

_SAME_IN_ANY_LANGUAGE = (Kind.CODE, Kind.PATH, Kind.URL, Kind.EMAIL)


def are_listed(*texts: Passage) -> bool:
    """Whether the months, weekdays and small numbers of their languages are known."""
    return all(text.language in FUNCTION_WORDS for text in texts)


def crosses(mention: Mention, home: Passage, is_listed: bool) -> bool:
    """Figures and codes do. Between listed languages, so do dates, times and people's names."""
    written = home.low[mention.start : mention.end]
    if mention.kind in QUANTITIES or (is_listed and mention.kind is Kind.TIME):
        return any(map(str.isdigit, written))
    if mention.kind is Kind.DATE:
        return is_listed or written.isdigit()
    if mention.kind is Kind.NAME:
        return is_listed and len(mention.words) > 1 and mention.words[0] in GIVEN
    return mention.kind in _SAME_IN_ANY_LANGUAGE or (is_listed and mention.kind is Kind.WEEKDAY)


def may_be_unread(fact: Mention, text: Passage) -> bool:
    """Whether a fact that was not found may be there in words, or in a form that is not known."""
    if fact.kind in QUANTITIES:
        return abs(fact.amount) <= SMALL
    if fact.kind is Kind.TIME:
        hour = fact.values[0] // 60
        return any(Decimal(h) in text.by_key or f"{h}" in text.words for h in (hour, hour % 12))
    if fact.kind is Kind.DATE:
        _, month, day = fact.values[0]
        return bool(month) and (day <= 1 or f"{day}" in text.words)
    return fact.kind is Kind.WEEKDAY


def is_mistranslated(old: Mention, new: Mention, text: Passage, is_listed: bool) -> bool:
    """For the only value gone and the only one come, where no words can be compared.

    A day of the month, a conversion and a scale word not known all give other figures too.
    """
    if old.kind not in QUANTITIES:
        is_another = old.kind is new.kind and old.kind not in NAMES
        return is_another and (old.kind is not Kind.DATE or dates_differ(old, new))
    if new.unit:
        return new.unit == old.unit
    digits = [f"{each.amount:f}".replace(".", "").strip("0") for each in (old, new)]
    following = context(text, new).frame[1][:1]
    counts = is_listed and FUNCTION_WORDS[text.language or ""].isdisjoint(following)
    is_no_day = new.amount > 31 or (counts and bool(old.noun and new.noun))
    return is_no_day and digits[0] != digits[1] and len(str(new.amount)) == len(str(old.amount))
