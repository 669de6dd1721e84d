"""Tells a prompt's instructions from the source that they come with."""

import re
from functools import lru_cache

from scoring.facts.changes import family
from scoring.facts.finding.scan import WORD
from scoring.facts.matching import find
from scoring.facts.passages import Passage, passage
from scoring.facts.vocabulary.english import STOP, stem

_END = re.compile(r"[.!?]\s|\n")
_OPENING = r"^\W{0,8}(?:(?:please|now|then|first|always|only|just|never|do not|don't),? ){0,2}"
# It says who the model is or what to do with the text, so it is no source even if it is echoed.
_ABOUT_THE_TEXT = re.compile(
    rf"{_OPENING}(?:summari[sz]e|re-?(?:write|tell|phrase|state|word|ply|spond)|paraphrase|translate"
    r"|shorten|condense|compress|relay|act as|answer|output|you(?: are|'re| work| will be))\b"
    r"|\byour (?:task|job|role|answer|reply|response|output|summary)\b"
    r"|\b\d+ (?:words|sentences|tokens|characters|bullet)"
)
# An order may as well be the source's: "Keep the cost under $500."
_ORDER = re.compile(
    rf"{_OPENING}(?:write|read|use|keep|make|give|pass|include|return|provide|follow|add|be|avoid"
    r"|explain|list|format|think|solve|consider|assume|ensure|preserve|mention|say|tell|end|begin"
    r"|start|put|state|here|below|today)\b(?!:)|\byour?\b"
)
_HEADING = re.compile(
    r"\b(?:text|message|notes?|input|source|task|question|problem|passage|document|article|story"
    r"|brief|request|user|following)\W{0,4}[:>]\W{0,4}\Z|^(?:#|\W+\Z)"
)


def is_about_the_text(sentence: str) -> bool:
    return bool(_ABOUT_THE_TEXT.search(sentence[:1000].lower()))


def sets_apart(sentence: str) -> bool:
    """Whether it is an order or a heading, so that what is on its two sides is not one text."""
    low = sentence[:1000].lower()
    return any(pattern.search(low) for pattern in (_ABOUT_THE_TEXT, _ORDER, _HEADING))


def has_facts(sentence: str) -> bool:
    return any(not each.is_weak for each in passage(sentence).mentions)


def retells(output: Passage, sentence: str) -> bool:
    """It has most of the values, and of the words in one sentence. Another value counts half."""
    said = passage(sentence)
    words = {
        stem(word[0])
        for word in WORD.finditer(said.low)
        if word[0] not in STOP and not said.taken[word.start()]
    }
    if words.isdisjoint(output.stems):
        return False
    told = max(len(words & each) for each in _stems_by_sentence(output))
    values = [each for each in said.mentions if not each.is_weak]
    kinds = {family(each) for each in output.mentions[:400]} if values else set()
    held = sum(1 if find(each, said, output) else (family(each) in kinds) / 2 for each in values)
    return 2 * (held + told) > len(values) + len(words)


@lru_cache(maxsize=64)
def _stems_by_sentence(text: Passage) -> list[frozenset[str]]:
    return [frozenset(map(stem, WORD.findall(each))) for each in _END.split(text.low)]
