"""A sentence as clauses of the terms that carry its meaning: word stems, numbers and days."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from scoring.rules.folding import fold
from scoring.rules.numerals import EXACT, numbers_in
from scoring.rules.states import vocabulary
from scoring.rules.states.vocabulary import CALENDAR, DENIALS, EMPTY, MONTHS, SCALES, SPELLED
from scoring.rules.text import words

_ONES = "|".join(word for word, value in SPELLED.items() if 0 < value < 10)
_TENS = "|".join(word for word, value in SPELLED.items() if value >= 20)
_SPELLED = re.compile(
    rf"\b(?:({_TENS})[- ](?=(?:{_ONES})\b))?(?!one of\b|(?<=\bno[- ])one)({'|'.join(SPELLED)})\b"
)
_A_SCALE = re.compile(r"\b(half )?a (?=(?:dozen|hundred|thousand|million|billion)\b)")
_SCALE = re.compile(rf"[ -]?({'|'.join(SCALES)})\b|(?:st|nd|rd|th)\b")
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)(?!\d)")
_CLOCK = re.compile(r"\b(1[0-2]|0?\d)(?::([0-5]\d))? ?([ap])\.?m\b")
_FULL_HOUR = re.compile(r"(?<=\d):00\b")
_MAY = re.compile(r"(?<!\d )(?<!\bin )(?<!\bof )\bmay\b(?! \d)")
_NO_DENIAL = re.compile(r"\bnot (?:only|just)\b|\bno (?=(?:more|less|fewer|later) than|\d)|\bno\. ")
_NOT = re.compile(rf"\b(?:ca|wo|sha)n't|n't\b|\bfail(?:s|ed)? to\b|{vocabulary.JOINED_DENIAL}")
_CLAUSE_BREAK = re.compile(r"[;()—，、]|,(?!\d)| - |\b(?:and|but|while|although|though|because)\b")
_JOINER = re.compile(r"[-/'|:=]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_DENIED_TERMS = 2
# Few enough that "Australia" meets "Australian", which the stemmer keeps apart.
_STEM_LETTERS = 5
_MAX_WORD = 40


class Term(NamedTuple):
    """A value is a number, a weekday or a month: no other word can stand for it."""

    key: str
    written: str
    is_value: bool = False


@dataclass(frozen=True)
class Clause:
    """`denied` has the keys that a negation bears on."""

    terms: tuple[Term, ...]
    keys: frozenset[str]
    denied: frozenset[str]


def clauses_in(sentence: str) -> list[Clause]:
    clauses = map(_clause, _CLAUSE_BREAK.split(_spelt_alike(fold(sentence))))
    return [clause for clause in clauses if clause.terms]


def _spelt_alike(text: str) -> str:
    text = _NOT.sub(" not ", _NO_DENIAL.sub(" ", _MAY.sub(" ", text)))
    text = _SPELLED.sub(lambda m: str(SPELLED.get(m[1], 0) + SPELLED[m[2]]), text)
    text = _A_SCALE.sub(lambda m: "0.5 " if m[1] else "1 ", text)
    text = _ISO_DATE.sub(lambda m: f"{m[3]} {MONTHS[int(m[2]) - 1]} {m[1]} ", text)
    text = _CLOCK.sub(lambda m: f"{int(m[1]) % 12 + 12 * (m[3] == 'p')}:{m[2] or '00'}", text)
    return _FULL_HOUR.sub("", text).replace("%", " percent ").replace("per cent", "percent")


def _clause(text: str) -> Clause:
    terms: list[Term] = []
    denied: set[str] = set()
    to_deny, is_bare = 0, False
    for term in _terms(text):
        if term.written in DENIALS:
            # "No objection to Friday" does not deny Friday, but "not held on Friday" does.
            to_deny, is_bare = 1 if term.written in ("no", "without") else _DENIED_TERMS, True
            continue
        is_bare = False
        terms.append(term)
        if to_deny or vocabulary.NEGATIVE_PREFIX.match(term.written):
            denied.add(term.key)
        to_deny = max(to_deny - 1, 0)
    if is_bare:  # As in "Parking: no".
        denied.update(term.key for term in terms[-_DENIED_TERMS:])
    return Clause(tuple(terms), frozenset(term.key for term in terms), frozenset(denied))


def _terms(text: str) -> Iterator[Term]:
    done = 0
    for value, (start, end) in numbers_in(text):
        yield from _words(text[done:start])
        if scale := _SCALE.match(text, end):
            value, end = EXACT.multiply(value, SCALES.get(scale[1], 1)), scale.end()
        yield Term(str(value.normalize(EXACT)), text[start:end], True)
        done = end
    yield from _words(text[done:])


def _words(text: str) -> Iterator[Term]:
    return (_word(w[:_MAX_WORD]) for w in words(_JOINER.sub(" ", text)) if w not in EMPTY)


@lru_cache(maxsize=50_000)
def _word(word: str) -> Term:
    import snowballstemmer

    if word in CALENDAR:
        return Term(CALENDAR[word], word, True)
    bare = vocabulary.NEGATIVE_PREFIX.sub("", word)
    plain = _ACCENTS.sub("", unicodedata.normalize("NFD", vocabulary.IRREGULAR.get(bare, bare)))
    stem = unicodedata.normalize("NFC", snowballstemmer.stemmer("english").stemWord(plain))
    return Term(stem[:_STEM_LETTERS] if stem.isalpha() else stem, word)
