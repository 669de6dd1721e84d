"""The few sentences of a text that bear on a statement, and how far their words agree with it."""

import math
import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import pairwise

from scoring.rules.base import quote
from scoring.rules.edits import Span
from scoring.rules.states.sentences import sentence_spans
from scoring.rules.states.terms import Clause, Term, clauses_in
from scoring.rules.states.vocabulary import LIGHT

MAX_SENTENCES = 3
# In terms. Beyond these, a text's length says no more about a chance match.
_SHORT, _LONG = 12, 300
_LOG_LENGTH_OF_A_NOTE = 4
_LIGHT_WEIGHT = 0.2
_LEAST_SHARE = 0.4
_NAMED_WORDS = 4
_NAME = re.compile(r"(?<!\w)[A-ZÀ-Þ][\w'-]+(?: [A-ZÀ-Þ][\w'-]+)*")
# A tokeniser leaves "36, 000" and "98. 7", which may as well be two numbers.
_GAP_IN_A_NUMBER = re.compile(r"(?<=\d,) (?=\d{3}\b)|(?<=\d\.) (?=\d)")


class Sentence:
    def __init__(self, text: str, span: Span = (0, 0)) -> None:
        self.text, self.span = text, span
        self.clauses = clauses_in(text)
        self.terms = [term for clause in self.clauses for term in clause.terms]
        if (closed := _GAP_IN_A_NUMBER.sub("", text)) != text:
            self.clauses += clauses_in(closed)
        self.keys = frozenset(key for clause in self.clauses for key in clause.keys)
        self.denied = frozenset(key for clause in self.clauses for key in clause.denied)

    @cached_property
    def in_a_row(self) -> str:
        return f" {' '.join(term.key for term in self.terms)} "

    @cached_property
    def names(self) -> dict[frozenset[str], set[tuple[str, str]]]:
        """The keys of each run of capitalised words, with the keys before and after it."""
        names = {Sentence(found).keys for found in _NAME.findall(self.text)} - {frozenset()}
        pairs = [(a.key, b.key) for a, b in pairwise(self.terms)]
        return {
            name: {("after", a) for a, b in pairs if b in name}
            | {("before", b) for a, b in pairs if a in name}
            for name in names
        }


class Statement(Sentence):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        # As written: its numbers are not read in a second way.
        self.keys = frozenset(term.key for term in self.terms)
        self.weighty = self.keys - _light_keys() or self.keys
        self.weights = {t.key: 1 if t.key in self.weighty else _LIGHT_WEIGHT for t in self.terms}
        # A name of three words is not three things that the text has to say.
        for name in sorted(self.names, key=len):
            self.weights |= dict.fromkeys(name & self.keys, len(name) ** -0.5)
        first = frozenset(term.key for term in self.terms[:1])
        is_named = (opening := _NAME.match(text)) and Sentence(opening[0]).keys
        self.subject = is_named or first

    def share_in(self, keys: frozenset[str]) -> float:
        weights = self.weights
        return sum(weights[key] for key in weights if key in keys) / sum(weights.values())


@cache
def _light_keys() -> frozenset[str]:
    return Sentence(" ".join(LIGHT)).keys


@lru_cache(maxsize=16)
def sentences_of(text: str) -> list[Sentence]:
    found = (Sentence(text[slice(*span)], span) for span in sentence_spans(text))
    return [sentence for sentence in found if sentence.terms]


@dataclass
class Overlap:
    """`nearest` has the text's sentences that hold most of the statement, the best first."""

    statement: Statement
    nearest: list[Sentence]
    length: int

    @classmethod
    def of(cls, statement: Statement, text: str) -> "Overlap":
        sentences = sentences_of(text)
        others, missing = list(sentences), set(statement.keys)
        nearest: list[Sentence] = []

        def worth(sentence: Sentence) -> tuple[int, bool, int]:
            agrees = bool(sentence.denied) == bool(statement.denied)
            shared = len(statement.keys & sentence.keys)
            return len(missing & sentence.keys), agrees and shared > 0, shared

        while others and len(nearest) < MAX_SENTENCES:
            nearest.append(max(others, key=worth))
            others.remove(nearest[-1])
            missing -= nearest[-1].keys
        return cls(statement, nearest, sum(len(sentence.terms) for sentence in sentences))

    @property
    def premise(self) -> str:
        """What an entailment model reads in place of the whole text: no more than it needs."""
        needed, missing = [], set(self.statement.keys)
        for sentence in self.nearest:
            if missing:
                needed.append(sentence)
                missing -= sentence.keys
        in_order = sorted(needed, key=lambda sentence: sentence.span)
        return " ".join(sentence.text + "." * sentence.text[-1].isalnum() for sentence in in_order)

    @cached_property
    def held(self) -> frozenset[str]:
        return self.statement.keys & {key for sentence in self.nearest for key in sentence.keys}

    @property
    def missing(self) -> list[Term]:
        return list({t.key: t for t in self.statement.terms if t.key not in self.held}.values())

    @property
    def features(self) -> dict[str, float]:
        """What the weights apply to. The longer a text, the more of it matches by chance."""
        statement, length = self.statement, math.log(min(max(self.length, _SHORT), _LONG))
        return {
            "base": 1,
            "share": statement.share_in(self.held),
            "best": max((statement.share_in(each.keys) for each in self.nearest), default=0),
            "no_name": any(not name & self.held for name in statement.names),
            "length": length,
            "article": min(max(length - _LOG_LENGTH_OF_A_NOTE, 0), 1),
        }

    def is_copied(self) -> bool:
        return any(self.statement.in_a_row in each.in_a_row for each in self.nearest)

    def lacking(self) -> str | None:
        words = [quote(term.written) for term in self.missing[:_NAMED_WORDS]]
        return f"without {', '.join(words)}" if words else None

    def objection(self) -> str | None:
        """Why the words do not say it, however many of them there are."""
        if self.is_slight():
            return self.lacking()
        return self.wrong_value() or self.wrong_name() or self.wrong_sense()

    def is_slight(self) -> bool:
        """Whether the text has little of the statement, or only what it is about."""
        statement = self.statement
        found = self.held & statement.weighty
        is_only_subject = found <= statement.subject and found != statement.weighty
        return is_only_subject or statement.share_in(self.held) < _LEAST_SHARE

    def wrong_value(self) -> str | None:
        """A number or day of the statement that is missing, or said only of something else."""
        values = {term.key: term for term in self.statement.terms if term.is_value}
        if absent := [term for term in self.missing if term.is_value]:
            return f"without {quote(absent[0].written)}"
        topic = self.statement.keys - values.keys()
        closest = max(self._clauses, key=lambda clause: len(clause.keys & topic), default=None)
        if closest is None or not closest.keys & topic:
            return None
        rivals = [term for term in closest.terms if term.is_value and term.key not in values]
        for key, term in values.items():
            holders = [clause.keys for clause in self._clauses if key in clause.keys]
            is_apart = not any(keys & topic or keys <= values.keys() for keys in holders)
            if rivals and is_apart:
                return f"with {quote(rivals[0].written)} for {quote(term.written)}"
        return None

    def wrong_name(self) -> str | None:
        """A name of the statement that is missing, where another stands beside the same word."""
        for name, neighbours in self.statement.names.items():
            if not name & self.held:
                for rival, beside in self.nearest[0].names.items():
                    if beside & neighbours and not rival & self.statement.keys:
                        return self.lacking()
        return None

    def wrong_sense(self) -> str | None:
        """Whether one of the two denies what the other affirms."""
        wanted, denied = self.statement.keys, self.statement.denied
        most = max((len(clause.keys & wanted) for clause in self._clauses), default=0)
        if denied:
            about = [c for c in self._clauses if c.keys & denied or len(c.keys & wanted) == most]
            return None if any(clause.denied for clause in about) else "without the negation"
        affirmed = {
            key
            for clause in self._clauses
            if not clause.denied & wanted and len(clause.keys & wanted) >= most
            for key in clause.keys
        }
        negated = {key for clause in self._clauses for key in clause.denied & wanted}
        return "with a negation" if negated - affirmed else None

    @cached_property
    def _clauses(self) -> list[Clause]:
        """Of the sentences that add a word of the statement."""
        clauses, missing = [], set(self.statement.keys)
        for sentence in self.nearest:
            if missing & sentence.keys:
                clauses += sentence.clauses
                missing -= sentence.keys
        return clauses
