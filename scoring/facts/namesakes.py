"""Whether a text has a name or a place, whole, in part or under another name."""

import re
from itertools import islice

from scoring.facts.context import context
from scoring.facts.finding.names import distinctive
from scoring.facts.finding.scan import Mention
from scoring.facts.passages import (
    Passage,
    aliases,
)
from scoring.facts.results import Kind
from scoring.facts.vocabulary.english import COMMON, stem
from scoring.facts.vocabulary.proper import PLACES, SAME_PLACE, SITES

# Of a text's mentions of one word, so many are looked at.
_MOST = 40


def find_name(fact: Mention, home: Passage, text: Passage) -> Mention | None:
    """All of it in any case, or a telling part of it that is not part of another name."""
    words = fact.words
    for each in text.by_key.get(words[-1], ())[:_MOST]:
        if each.values == fact.values:
            return each
    if text.words.issuperset(words) and (found := _phrase(fact, text)):
        return found
    if home.text[fact.start].islower() and words[-1] in SITES:
        return _site(fact, text)
    own = distinctive(words)
    for word in reversed(own):
        for each in text.by_key.get(word, ())[:_MOST]:
            if not is_rival(words, each.words) and not _is_another(each, fact, home):
                return each
    if own and own[-1] in text.words and own[-1] not in text.by_key and len(own[-1]) > 3:
        is_plain_word = home.text[fact.start].islower() or f" {own[-1]}" in text.text
        if not is_plain_word and (at := next(text.places_of(own[-1]), None)) is not None:
            return Mention(fact.kind, at, at + len(own[-1]), fact.values)
    return _other_name(fact, text)


def _site(fact: Mention, text: Passage) -> Mention | None:
    """The school gym as "the gym of the school" or "the school's gymnasium"."""
    *others, head = fact.words
    for found in islice(re.finditer(rf"{head}[a-z]*", text.low), _MOST):
        mention = Mention(fact.kind, *found.span(), fact.values)
        around = context(text, mention)
        if {*around.before[:2], *around.after[:2]}.issuperset(map(stem, others)):
            return mention
    return None


def is_rival(words: tuple[str, ...], others: tuple[str, ...]) -> bool:
    """Each has a word that the other lacks, as Maria Lopez and Maria Gomez do."""
    mine = [word for word in words if word not in others]
    theirs = [word for word in others if word not in words]
    if any(len(word) == 1 and any(w.startswith(word) for w in mine) for word in theirs):
        return False
    if any(a.startswith(b) or b.startswith(a) for a in mine for b in theirs):
        return False  # Sam for Samuel, Corp for Corporation
    if words[-1] in SITES and others[-1] == words[-1]:
        return bool(mine and theirs)
    return bool(distinctive(tuple(mine)) and distinctive(tuple(theirs)))


def _is_another(found: Mention, fact: Mention, home: Passage) -> bool:
    """Leeds is not Leeds Town Hall, and is Ann Lee only if no other Lee has been named."""
    words, others = fact.words, found.words
    if fact.kind is Kind.PLACE and words[-1] in SITES and words[-1] not in others:
        return "".join(others) in SAME_PLACE or found.kind is Kind.PLACE
    same = home.by_key.get(others[-1], ())[:_MOST]
    is_own_fact = any(each.values == found.values and not each.is_weak for each in same)
    return is_own_fact and not set(others) <= set(words) and not set(words) <= set(others)


def _phrase(fact: Mention, text: Passage) -> Mention | None:
    words = fact.words
    if len(words) == 1 and words[0] in COMMON:
        return None
    rest = re.compile("".join(rf"(?:'s)?[\W_]{{1,3}}{re.escape(word)}" for word in words[1:]))
    for at in text.places_of(words[0]):
        if found := rest.match(text.low, at + len(words[0])):
            return Mention(fact.kind, at, found.end(), fact.values)
    return None


def _other_name(fact: Mention, text: Passage) -> Mention | None:
    """By its initials, or as a country's other name or adjective."""
    for alias in sorted(aliases(fact.words)):
        for each in text.by_alias.get(alias, ())[:_MOST]:
            if alias in PLACES or alias in ("".join(fact.words), "".join(each.words)):
                return each
    return None
