"""A mapping for unknown files: whole readings are proposed, and the data chooses among them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import inf
from operator import itemgetter

from handoff.readers.mapping.draft import rivals, rules
from handoff.readers.mapping.draft.answers import QUESTIONS, Answer, Question, answer_to
from handoff.readers.mapping.draft.compose import compose
from handoff.readers.mapping.draft.profile import profile_of
from handoff.readers.mapping.draft.rivals import Rival
from handoff.readers.mapping.draft.search import Search
from handoff.readers.mapping.draft.signs import Doubt, doubts_about
from handoff.readers.mapping.draft.totals import Total, totals_of
from handoff.readers.mapping.draft.trial import Trial
from handoff.readers.mapping.language import Mapping, without_doubts
from handoff.readers.reading import unpacked
from handoff.readers.sources import Source
from scoring.values import clean, to_json

__all__ = ["QUESTIONS", "Answer", "Doubt", "Draft", "Question", "Review", "Total"]

MAX_CHOICES = 5
# A rival that trails by less than this is worth a question.
_CLOSE: dict[Question, float] = {"run": 1.5, "pass": 0.7}
_OTHERS = {"varied": [rivals.other_designs], "pass": [rivals.other_claims, rivals.other_checks]}
_MAX_RIVALS = 8
_KEPT_TRIALS = 60


@dataclass(frozen=True)
class Review:
    answers: dict[Question, Answer]
    doubts: list[Doubt]
    # The authors' own figures. There are none for an upload of which only a sample was read.
    totals: list[Total]


class Draft:
    """Holds a sample of the files, so that any number of mappings can be tried on them.

    Methods that take a mapping raise InvalidMapping.
    """

    def __init__(self, sources: Iterable[Source]) -> None:
        with unpacked(sources) as (files, _):
            self.profile = profile_of(files)
        self._trials: dict[str, Trial] = {}

    @cached_property
    def best(self) -> Mapping:
        """Always valid. It has `doubts` where it is unsure."""
        mapping: Mapping = {}
        if proposal := next(self._search.proposals(), None):
            mapping = self._with_rule(self._by_totals(self._search.mapping_of(proposal)))
        doubts = [doubt.text for doubt in self.doubts(mapping)]
        return ({"doubts": doubts} if doubts else {}) | mapping

    def choices(self) -> list[Mapping]:
        """The best, then the likeliest that give another table."""
        doubted = {doubt.question for doubt in self.doubts(self.best)}
        found = [
            (behind - 1.5 * (question in doubted), answer.mapping)
            for question in QUESTIONS
            for answer, behind in self._distinct(question, self.best)
        ]
        ranked = [mapping for _, mapping in sorted(found, key=itemgetter(0))]
        return [self.best, *ranked][:MAX_CHOICES]

    def review(self, mapping: Mapping) -> Review:
        trial = self._trial(mapping)
        answers = {question: answer_to(question, trial) for question in QUESTIONS}
        return Review(answers, self.doubts(mapping), self._totals(trial))

    def rivals(self, question: Question, mapping: Mapping) -> list[Answer]:
        """Other answers to one question, likeliest first. Each has its whole mapping."""
        return [answer for answer, _ in self._distinct(question, mapping)]

    def doubts(self, mapping: Mapping) -> list[Doubt]:
        trial = self._trial(mapping)
        totals = self._totals(trial)
        found = list(doubts_about(trial, self._search, totals))
        is_confirmed = any(total.is_pass_rate and total.matches for total in totals)
        for question, margin in _CLOSE.items():
            is_asked = any(doubt.question == question for doubt in found)
            if trial.count and not is_asked and not (is_confirmed and question == "pass"):
                for rival, _ in islice(self._distinct(question, mapping, margin), 1):
                    own = answer_to(question, trial)
                    either = f"{own.beside(rival)}, or {rival.beside(own)}"
                    text = f"{QUESTIONS[question][:-1]}: {either}?"
                    found.append(Doubt(question, text, is_a_choice=True))
        return found

    def guessed_again(self, mapping: Mapping) -> Mapping:
        """Keeps how the mapping finds its runs, and guesses the rest afresh."""
        trial = self._trial(mapping)
        if not trial.count:
            return mapping
        files = [reading.get("files", []) for reading, _, _ in trial.readings]
        kept = {key: mapping[key] for key in ("experiment",) if mapping.get(key)}
        return kept | self._with_rule(clean(compose(self._search.pool_of(trial.shapes), files)))

    @cached_property
    def _search(self) -> Search:
        return Search(self.profile)

    def _trial(self, mapping: Mapping) -> Trial:
        plain = without_doubts(mapping)
        if (trial := self._trials.get(key := to_json(plain))) is None:
            if len(self._trials) > _KEPT_TRIALS:
                self._trials.clear()
            piles = [pile for pile in self._search.piles if pile.holds_runs]
            with_runs = [*(d for pile in piles for d in pile.documents), *self._search.copies]
            trial = self._trials[key] = Trial(self.profile, plain, with_runs)
        return trial

    def _totals(self, trial: Trial) -> list[Total]:
        return totals_of(self.profile, trial) if trial.count and trial.is_whole else []

    def _by_totals(self, mapping: Mapping) -> Mapping:
        """A rival wins if it gives the authors' own figures where the likeliest does not."""

        def matches(candidate: Mapping) -> list[bool]:
            return [
                t.matches for t in self._totals(self._trial(candidate)) if t.stored not in (0, 1)
            ]

        own = matches(mapping)
        has_claim = any(claim is not None for claim in self._trial(mapping).claims)
        if any(own) or (not own and has_claim):
            return mapping
        trial = self._trial(mapping)
        others = [*self._rivals("pass", trial, 2), *(self._rivals("run", trial, 3) if own else ())]
        fitting = (other for other, _ in others if (found := matches(other)) and all(found))
        return next(fitting, mapping)

    def _with_rule(self, mapping: Mapping) -> Mapping:
        trial = self._trial(mapping)
        if not (trial.count and trial.is_whole):
            return mapping
        keys = rivals.keys_of(self._search.pool_of(trial.shapes))
        rule = rules.repeating_rule(trial, keys) if keys else None
        return clean(rules.with_rule(trial, keys, rule)) if rule else mapping

    def _distinct(
        self, question: Question, mapping: Mapping, margin: float = inf
    ) -> Iterator[tuple[Answer, float]]:
        trial = self._trial(mapping)
        seen = None
        for other, behind in islice(self._rivals(question, trial, margin), 2 * _MAX_RIVALS):
            seen = seen or {_effect(question, trial)}
            rival = self._trial(clean(other))
            if (
                rival.count
                and len(seen) <= _MAX_RIVALS
                and (effect := _effect(question, rival)) not in seen
            ):
                seen.add(effect)
                yield answer_to(question, rival), behind

    def _rivals(self, question: Question, trial: Trial, margin: float) -> Iterator[Rival]:
        """Those that trail by less than the margin, likeliest first."""
        if question == "run":
            yield from rivals.other_runs(trial, self._search, margin)
        elif trial.count:
            pool = self._search.pool_of(trial.shapes)
            found = (pair for others in _OTHERS[question] for pair in others(trial, pool))
            yield from sorted((pair for pair in found if pair[1] < margin), key=itemgetter(1))


def _effect(question: Question, trial: Trial) -> object:
    """What two answers to the question share if they give the same table."""
    if question == "run":
        return trial.count, len(trial.joined)
    if question == "varied":
        return tuple(sorted(tuple(_numbered(column.labels)) for column in trial.varied))
    return tuple(trial.outcomes.values()), trial.has_checks


def _numbered(labels: list[str | None]) -> Iterator[int]:
    numbers: dict[str | None, int] = {}
    return (numbers.setdefault(label, len(numbers)) for label in labels)
