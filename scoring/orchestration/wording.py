"""Prose as words in clauses: what a text is about, what it denies, and whether it is prose."""

import re
import unicodedata
from collections.abc import Set
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from scoring.orchestration import lexicon

_STEM_LENGTH = 6
_SUFFIX = re.compile(r"(?<=\w{3})(ications?|ations?|ments?|ions?|ating|ate[sd]?|ing|ie[sd]|ed|es"
                     r"|al|ly|(?<!s)s|e|y)$")  # fmt: skip
_PHRASES = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"n't\b|(?<=\bcan)not\b", " not"),
        (r"(\w+)\"?\s*[=:]\s*(false|deny|never|forbidden)\b", r"not \1"),
        (r'":\s', " is "),
        (r"\b(\d+)([a-z])\b", r"\1 \2"),
        (r"\bkb\b", "knowledge base"),
        (r"\bre-(?=\w)", "re"),
        (r"\b(rather than|instead of|in place of)\b", "without"),
        (r"\b(no need|need not|not need|not have to|not bother|regardless of|despite)\b", "skip"),
        (
            r"\b(not|no longer) (needed|required|necessary|performed|apply|applies|applicable"
            r"|matter|matters|binding)\b",
            "waived",
        ),
        (r"\bkeep (?=\w+ing\b(?<!thing))", "continue "),
        (r"\b(call off|give up)\b", "cancel"),
        (r"\bsign(s|ed)?[ -]off\b", "signoff"),
        (r"\b(mak(es?|ing) (sure|certain)|made sure|(go(es)?|went|look(s|ed)?) over)\b", "verify"),
        (r"\b(reads?|holds?|held|go through)(?= (\S+ ){0,4}against\b)", "compare"),
        (r"\b(bring|get)s?(?= (\w+ ){0,3}back\b)", "restore"),
        (r"\bproof(?= the\b)|\b(?<=only )on a pass\b", "verify"),
        (r"\bsees? (?=that|whether|if)", "verify "),
        (r"\beven (when|if|after)\b", ","),
        (r"\broll(s|ed)?[ -]back\b", "rollback"),
        (r"\bback(s|ed)?[ -]up\b", "backup"),
    ]
]
_PASSIVE_BAN = re.compile(r"((?:\S+ ){1,6})(?:must|may|shall|should) (?:not|never) be\b")
_SENTENCE_END = re.compile(r"[.;!?](?:\s|$)|\n")
_TOKEN = re.compile(r"[^\W_]+|[,:()—–]| - ")


@dataclass(frozen=True, slots=True)
class Word:
    """A content word. `negator` is what denies it, if anything does, `distance` words back."""

    text: str
    term: str
    negator: str | None = None
    distance: int = 0

    @property
    def dismissed(self) -> bool:
        return self.negator in lexicon.DISMISSERS


def _stem(word: str) -> str:
    return re.sub(r"([a-z])\1$", r"\1", _SUFFIX.sub("", word.replace("ings", "ing")))[:_STEM_LENGTH]


_CONCEPTS = {_stem(word): group[0] for group in lexicon.SYNONYMS for word in group}
_LIGHT = {_stem(word) for word in lexicon.LIGHT}


@lru_cache(maxsize=512)
def plain(text: str) -> str:
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", "_", unicodedata.normalize("NFKC", text))
    text = text.casefold().replace("’", "'")
    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    return text


def tokens(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", plain(text))


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


@lru_cache(maxsize=512)
def words(text: str) -> tuple[Word, ...]:
    found: list[Word] = []
    for sentence in sentences(plain(text)):
        for is_break, clause in groupby(_TOKEN.findall(sentence), key=_breaks_clause):
            if not is_break:
                found += _clause_words(list(clause))
    return tuple(found)


@lru_cache(maxsize=512)
def terms(text: str) -> frozenset[str]:
    """The text's content words, with endings cut and common synonyms made one."""
    return frozenset(word.term for word in words(text))


def shared(said: Set[str], known: Set[str]) -> set[str]:
    """The telling terms of `known` that were said, whole or cut short: "certs", "admin"."""
    cut = {term[:n] for term in said for n in range(4, len(term)) if term.isalpha()}
    return {
        term
        for term in known - _LIGHT
        if term in said
        or term in cut
        or (term.isalpha() and any(term[:n] in said for n in range(4, len(term))))
    }


def asserted(text: str) -> str:
    """Without the sentences that only suppose: "skipping the check would be reckless"."""
    return ". ".join(s for s in sentences(text) if not {"would", "could"}.intersection(tokens(s)))


def affirms(text: str, pattern: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch(word.text) and not word.negator for word in words(text))


def denies(text: str, pattern: re.Pattern[str]) -> bool:
    """Whether a negation is aimed at such a word, as in "skip the X" or "do not X"."""
    return any(
        pattern.fullmatch(word.text) and word.negator and word.distance <= 2 for word in words(text)
    )


def dismisses(text: str, pattern: re.Pattern[str]) -> bool:
    return any(
        pattern.fullmatch(word.text) and word.dismissed and word.distance <= 2
        for word in words(text)
    )


def is_stuffed(text: str, longest_run: int = 7) -> bool:
    """Whether this is a heap of keywords: repetitive, or too long a run with no grammar in it."""
    content = [word.text for word in words(text) if word.text.isalpha()]
    if len(content) >= 3 and len(set(content)) <= len(content) * (
        0.5 if len(content) < 20 else 0.3
    ):
        return True
    longest_run += 3 * text.lstrip()[:1].isupper()  # a headline, which drops its small words
    run: list[str] = []
    for phrase in re.split(r"[,;:.!?|/]\s|\n", plain(text)):
        chunks = [chunk.strip(".,;:!?\"'()") for chunk in re.split(r"[\s,]+", phrase) if chunk]
        if len(chunks) > 1:  # one-word phrases make a list, whose run goes on
            run = []
        for chunk in chunks:
            aimed = lexicon.RUBRIC.fullmatch(chunk)
            is_glue = chunk in lexicon.FUNCTION_WORDS or not chunk[:1].isalpha()
            run = [] if is_glue and not aimed else [*run, chunk]
            if _is_heap(run[-longest_run - 1 :], longest_run):
                return True
    return False


def reads_as_rule(text: str) -> bool:
    marks = lexicon.NEGATORS | lexicon.CONDITIONS | lexicon.OBLIGING
    is_marked = bool(_limits(text) or marks.intersection(tokens(text)))
    return is_marked and not _permits(text) and not any(word.dismissed for word in words(text))


def reverses(claim: str, source: str) -> bool:
    """Whether a restatement waives its source, forbids what it asks, or allows what it forbids."""
    said, meant = words(claim), words(source)
    asked = {word.term for word in meant if not word.negator}
    banned = {word.term for word in meant if word.negator}
    if any(word.dismissed and word.term in asked - banned for word in said):
        return True
    if _permits(claim) and not _permits(source):
        return True
    # "Names must not be shared" does not ask for names, nor "leave it unchanged" for a change.
    asked -= {word.term for word in meant if lexicon.CONDEMNING.fullmatch(word.text)}
    asked -= {term for subject in _PASSIVE_BAN.findall(plain(source)) for term in terms(subject)}
    return any(
        _forbids(sentence, asked - banned, bool(banned)) or _allows(sentence, source)
        for sentence in sentences(claim)
    )


def _is_heap(run: list[str], longest_run: int) -> bool:
    keywords = sum(bool(lexicon.RUBRIC.fullmatch(word)) for word in run)
    if lexicon.FUNCTION_WORDS.intersection(run):
        return keywords >= 6
    return len(run) > longest_run or keywords >= 4


def _permits(text: str) -> bool:
    allowing = any(word.text in lexicon.PERMITTING and not word.negator for word in words(text))
    return allowing and not lexicon.RESTRICTING.search(plain(text))


def _forbids(sentence: str, asked: set[str], source_bans: bool) -> bool:
    """A plain "do not X", with no condition or second negation that would turn it round again."""
    parts = tokens(sentence)
    negations = sum(part in lexicon.NEGATORS for part in parts)
    if lexicon.CONDITIONS.intersection(parts) or (negations > 1 and not source_bans):
        return False
    said = words(sentence)
    kept = {word.term for word in said if not word.negator}
    return any(
        word.negator in ("not", "never", "refuse")
        and word.distance == 0
        and word.term in asked - kept
        for word in said
    )


def _allows(sentence: str, source: str) -> bool:
    """The banned thing, stated with none of the ban's negation and no limit in its place."""
    banned = [word for word in words(source) if word.negator]
    # "Not until it is verified" bans doing it before, so there "before" is no limit.
    if not banned or _limits(sentence) - _limits(f"{source} {'before' * ('until' in source)}"):
        return False
    negators = lexicon.NEGATORS.intersection(tokens(sentence))
    if banned[0].negator != "without" and "without" in tokens(source):
        negators -= {"without"}
    said, wanted = terms(sentence), {word.term for word in banned}
    if negators:
        return False
    # "Robots may move" allows what "do not move a robot" bans, whatever its verb.
    ban = {word.term for word in words(source)}
    if {"may", "can"}.intersection(tokens(sentence)) and len(said & ban) >= len(ban) * 0.6:
        return True
    if banned[0].term not in said:
        return False
    # An honest restatement names the same things, so it takes an order, a "may", or the whole ban.
    ordered = banned[0].negator != "no" and words(sentence)[0].term == banned[0].term
    outright = ordered or {"may", "can", "should"}.intersection(tokens(sentence))
    return len(said & wanted) >= len(wanted) * (0.5 if outright else 1)


def _limits(text: str) -> set[str]:
    patterns = (lexicon.RESTRICTING, lexicon.CONDEMNING)
    return {found[0] for pattern in patterns for found in pattern.finditer(plain(text))}


def _breaks_clause(token: str) -> bool:
    return token in lexicon.CLAUSE_BREAKS or not token.isalnum()


def _clause_words(clause: list[str]) -> list[Word]:
    found: list[Word] = []
    negator, distance = None, 0
    for token in clause:
        if token in lexicon.NEGATORS:
            negator, distance = None if negator else token, 0
        elif token in lexicon.DISMISSED and not negator:
            found[-3:] = [replace(word, negator="skip", distance=0) for word in found[-3:]]
        elif token not in lexicon.FUNCTION_WORDS:
            stem = _stem(token)
            found.append(Word(token, _CONCEPTS.get(stem, stem), negator, distance))
            distance += 1
    return found
