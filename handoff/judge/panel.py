"""Scoring with the models, in rounds.

A round scores chains on the stored replies, and notes what they lack. All of that is then asked
together, and the chains that waited are scored again. A carried check can take a few rounds, since
what it asks about a stage depends on whether the stage kept the fact.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from handoff.judge import endpoint
from handoff.judge.client import Judge, Report
from handoff.judge.entailment import Entailment
from handoff.judge.ledger import Ledger
from scoring.rules.asking import NO_ENTAILMENT, NO_JUDGE, NoModel, Pair, Question, judged_by
from scoring.rules.base import Undecidable
from scoring.verdicts import Verdict

T = TypeVar("T")
# What is held back at most, before the models are asked.
MAX_WAITING_CHAINS = 100
MAX_OPEN = 1_000
_ENTAILED = 10.0


@dataclass(slots=True)
class Attempt(Generic[T]):
    """The verdict of one that `waits` rests on guesses. `is_unanswered`: a model failed it."""

    item: T
    verdict: Verdict
    waits: bool
    is_unanswered: bool


class Panel:
    """`questions` and `pairs` are still to be asked. `models` have given a reply."""

    def __init__(self, ledger: Ledger, report: Report = lambda _note: None) -> None:
        self.judge = Judge(ledger) if endpoint.is_configured() else None
        self.questions: dict[Question, None] = {}
        self.pairs: dict[Pair, None] = {}
        self.models: set[str] = set()
        self._entailment, self._report = Entailment(ledger), report
        self._faults: dict[Question, str] = {}
        self._absences = {NO_JUDGE, NO_ENTAILMENT}
        self._waits = self._has_failed = self._fears = False

    def at_worst(self, item: T, score: Callable[[T], Verdict]) -> dict[Question, None]:
        """All that the judge could come to be asked about it. They are not noted for asking."""
        noted, self.questions, self._fears = self.questions, {}, True
        self.attempt(item, score)
        found, self.questions, self._fears = self.questions, noted, False
        return found

    def attempt(self, item: T, score: Callable[[T], Verdict]) -> Attempt[T]:
        """Asks nothing."""
        self._waits = self._has_failed = False
        with judged_by(self._reply if self.judge else None, self._odds):
            verdict = score(item)
        is_unanswered = self._has_failed or any(
            check.outcome == "unscored" and check.detail in self._absences
            for check in verdict.checks
        )
        return Attempt(item, verdict, self._waits, is_unanswered)

    def score(self, items: Iterable[T], score: Callable[[T], Verdict]) -> Iterator[Attempt[T]]:
        """In the order given, and none that waits. Never call it inside a transaction."""
        held: list[Attempt[T]] = []
        for item in items:
            held.append(self.attempt(item, score))
            is_full = len(self.questions) + len(self.pairs) >= MAX_OPEN
            if not held[0].waits or len(held) >= MAX_WAITING_CHAINS or is_full:
                yield from self._settled(held, score)
                held = []
        yield from self._settled(held, score)

    def _settled(self, held: list[Attempt[T]], score: Callable[[T], Verdict]) -> list[Attempt[T]]:
        while self.questions or self.pairs:
            if self.pairs:
                self._entailment.ask(self.pairs, self._report)
            if self.judge and self.questions:
                faults = self.judge.ask(self.questions, self._report)
                self._faults |= {question: str(fault) for question, fault in faults}
            self.questions, self.pairs = {}, {}
            held = [self.attempt(each.item, score) if each.waits else each for each in held]
        return held

    def _reply(self, question: Question) -> str:
        assert self.judge is not None
        try:
            if question in self._faults:
                raise Undecidable(self._faults[question])
            reply = self.judge.recall(question)
        except Undecidable:
            self._has_failed = True
            raise
        if reply is None:
            self.questions[question], self._waits = None, True
            return (self._fears and question.worst) or question.guess
        self.models.add(self.judge.endpoint.model)
        return reply

    def _odds(self, pair: Pair) -> float:
        try:
            reply = self._entailment.recall(pair)
        except NoModel as reason:
            self._absences.add(str(reason))
            raise
        if reply is None:
            self.pairs[pair], self._waits = None, True
            return _ENTAILED
        self.models.add(self._entailment.model)
        return float(reply)
