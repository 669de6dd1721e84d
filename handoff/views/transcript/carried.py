"""One carried fact in one chain: where it stands in the texts, and where it vanished."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from handoff.views.transcript.passages import Mark
from handoff.views.transcript.places import ANSWER, Place, texts_of
from handoff.views.transcript.quotes import VERBS, Quote, nearest, sentence
from handoff.views.transcript.threads import CHANGE, State, Step
from scoring.overrides import Override
from scoring.records import Chain, Check, Stage
from scoring.rules.base import Decide, Undecidable
from scoring.rules.table import kind_of, prepare
from scoring.rules.text import Span, Text
from scoring.score import acting_stages, checks_in_force
from scoring.survival import HOLDING, Fate, supplied
from scoring.survival_words import fate_name, is_forbidding, story
from scoring.verdicts import CheckResult, Verdict

# These point at words and ask no one. A judge or an installed rule is never run to draw a page.
_LOCATING_RULES = frozenset({"contains", "absent", "equals", "number", "fact", "regex", "states"})

_STATES: dict[str, State] = {Fate.NOT_YET: "open", Fate.STILL_MISSING: "gone"}


@dataclass(eq=False)
class Fact:
    chain: Chain
    check: Check
    result: CheckResult
    trail: str
    stages: list[Stage]
    # By stage, the value that stands in its place. A rule only sees that it is not there.
    became: dict[int, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.check.name

    @property
    def forbidding(self) -> bool:
        return is_forbidding(self.check.rule)

    @property
    def lost_at(self) -> int | None:
        """The first call of the stage that first lost it."""
        steps = zip(self.stages, self.trail, strict=True)
        lost = (stage for stage, fate in steps if fate not in HOLDING and fate != Fate.NOT_YET)
        return next((stage.start for stage in lost), None)

    def story(self, index: int) -> str:
        if index in self.became:
            return CHANGE.format(self.stages[index].label, self.became[index])
        return story(self.trail[index], self.stages[index].label, self.forbidding)

    def step(self, index: int) -> Step:
        fate = self.trail[index]
        # Checks and found facts share the transcript, and so its word for what is still there.
        is_kept = fate == Fate.HELD and not self.forbidding
        name = "kept" if is_kept else fate_name(fate, self.forbidding)
        state: State = _STATES.get(fate, "kept" if fate in HOLDING else "lost")
        if index in self.became:
            name, state = self.became[index], "changed"
        return Step(self.stages[index], name, state, self.story(index), self._turning_place(index))

    def mark(self, place: Place) -> Mark | None:
        if (span := self._span(place)) is None:
            return None
        kind = "fail" if self.forbidding else "fact"
        return Mark(*span, kind, self.check.name)

    def turns(self) -> Iterator[tuple[Place, str, bool]]:
        for index in self._turning_stages():
            yield self._turning_place(index), self.story(index), self.trail[index] in HOLDING

    def quote(self, index: int) -> Quote | None:
        """The sentence where it last stood by this stage or, if forbidden, came into the stage."""
        if not self.forbidding:
            places = (p for i in range(index, -1, -1) for p in reversed(self._places(i)))
        elif self.trail[index] not in HOLDING:
            places = (place for place in self._places(index))
        else:
            return None
        for place in places:
            if mark := self.mark(place):
                return Quote(self._source(place), sentence(self._text(place), mark), place)
        return None

    def instead(self, index: int, stood: Quote) -> Quote | None:
        """The sentence most like the one that held the fact, in the text that no longer does."""
        lost_here = (Fate.DROPPED, Fate.CUT_LEAVING, Fate.CUT_ARRIVING)
        if self.forbidding or self.trail[index] not in lost_here:
            return None
        place = self._turning_place(index)
        return Quote(self._source(place), nearest(self._text(place), stood.passage), place)

    @cached_property
    def _texts(self) -> dict[Place, str | None]:
        return texts_of(self.chain)

    @cached_property
    def _decide(self) -> Decide:
        return prepare(self.check.rule or {}, self.chain)

    @cached_property
    def _followed(self) -> set[Place]:
        return {place for index in range(len(self.trail)) for place in self._places(index)}

    def _turning_stages(self) -> list[int]:
        return [
            index
            for index, fate in enumerate(self.trail)
            if fate not in (Fate.HELD, Fate.STILL_MISSING, Fate.NOT_YET)
            and (fate != Fate.NEVER_SUPPLIED or index == 0)
        ]

    def _text(self, place: Place) -> str:
        return self._texts[place] or ""

    def _span(self, place: Place) -> Span | None:
        rule = self.check.rule or {}
        asks_no_one = kind_of(rule) in _LOCATING_RULES and rule.get("by") in (None, "words")
        if not asks_no_one or place not in self._followed:
            return None
        try:
            text = Text(self._text(place), whole=place[1].startswith(("input", "activity")))
            finding = self._decide(text)
        except Undecidable:
            return None
        return finding.span if finding.passed != self.forbidding else None

    def _places(self, index: int) -> list[Place]:
        """The texts that the trail's letter for this stage rests on, in order."""
        stage = self.stages[index]
        inputs: list[Place] = [(position, name) for position, name, _ in supplied(stage)]
        return list(dict.fromkeys([*inputs, (stage.last, "output"), self._handed_place(index)]))

    def _handed_place(self, index: int) -> Place:
        """At the end of the trail, it is the text that the check itself read."""
        stage = self.stages[index]
        is_end = index == len(self.trail) - 1
        if is_end and self.check.stage is None and self.chain.answer is not None:
            return ANSWER
        is_read = is_end and self.result.call == stage.last
        return stage.last, "output" if is_read or stage.speaker.handoff is None else "handoff"

    def _turning_place(self, index: int) -> Place:
        fate = self.trail[index]
        places = self._places(index)
        if fate in (Fate.CUT_ARRIVING, Fate.NEVER_SUPPLIED, Fate.SUPPLIED_AGAIN):
            received = ((position, name) for position, name, _ in supplied(self.stages[index]))
            return next(filter(self._span, received), places[0])
        if fate == Fate.CUT_LEAVING:
            return self._handed_place(index)
        return self.stages[index].last, "output"

    def _source(self, place: Place) -> str:
        position, name = place
        if position is None:
            return "The answer"
        stage = next((each for each in self.stages if position <= each.last), self.stages[-1])
        is_written = name in VERBS and position == stage.last
        return f"{stage.label} {VERBS[name] if is_written else 'received'}"


def facts_of(chain: Chain, verdict: Verdict, added_checks: Sequence[Override]) -> dict[str, Fact]:
    checks = {check.name: check for check in checks_in_force(chain, added_checks)}
    stages = acting_stages(chain)
    return {
        result.name: Fact(chain, checks[result.name], result, trail, stages[: len(trail)])
        for result in verdict.checks
        if result.name in checks and (trail := verdict.trails.get(result.name))
    }
