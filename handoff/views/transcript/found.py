"""The facts that were found in one chain by themselves, as threads to follow."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property

from handoff.views.transcript.passages import Mark
from handoff.views.transcript.places import Place
from handoff.views.transcript.threads import State, Step
from scoring.facts import results
from scoring.facts.results import Followed
from scoring.records import Chain, Stage
from scoring.score import acting_stages
from scoring.values import excerpt

_LOSSES = {
    "dropped": "The model dropped it: {} did not write it.",
    "cut": "It was cut on the way, at {}.",
    None: "It is not in what {} handed on.",
}
_ORDER = ("changed", "lost", "invented", "kept")


@dataclass(eq=False)
class Found:
    name: str
    fact: results.Fact
    stages: list[Stage]

    @property
    def fate(self) -> str:
        return "invented" if self.fact.is_invented else self.fact.fate.value

    @property
    def summary(self) -> str:
        fact = self.fact
        ending = {
            "changed": f"became {fact.became} at {fact.stage}",
            "lost": f"{fact.cause or 'lost'} at {fact.stage}",
        }.get(fact.fate, "")
        start = f"first written by {fact.origin}" if fact.is_invented else ""
        return ", ".join(filter(None, [start, ending]))

    @property
    def lost_at(self) -> int | None:
        at = None if self.fact.is_invented else self.fact.at
        return None if at is None else self.stages[at].start

    def step(self, index: int) -> Step:
        stage, step = self.stages[index], self.fact.steps[index]
        name, state, story = self._told(index)
        is_cut = step.cause == "cut" and stage.speaker.handoff is not None and step.place
        place: Place = stage.last, "handoff" if is_cut else "output"
        if step.place and not is_cut and (stage.last, "output") not in self._marks:
            place = step.place.call, step.place.field
        return Step(stage, name, state, story, place)

    def mark(self, place: Place) -> Mark | None:
        return self._marks.get(place)

    def turns(self) -> Iterator[tuple[Place, str, bool]]:
        for index in range(len(self.stages)):
            if self._told(index)[1] == "lost":
                step = self.step(index)
                yield step.place, step.story, False

    def _told(self, index: int) -> tuple[str, State, str]:
        fact, step, label = self.fact, self.fact.steps[index], self.stages[index].label
        if step.state == results.State.NOT_YET:
            return "", "open", f"It comes in only after {label}."
        if step.state == results.State.UNCOMPARED:
            return "not compared", "open", f"{label} writes in another language."
        if step.state == results.State.CHANGED:
            return step.text or "changed", "changed", f"{label} has {step.text} in its place."
        if fact.is_invented and index == fact.entered:
            return "invented", "invented", f"{label} wrote it, and no earlier text has it."
        if step.state == results.State.KEPT:
            return "held", "kept", f"{label} handed it on."
        if index and fact.steps[index - 1].state == results.State.LOST and not step.cause:
            return "missing", "gone", f"It is still missing at {label}."
        return step.cause or "lost", "lost", _LOSSES[step.cause].format(label)

    @cached_property
    def _marks(self) -> dict[Place, Mark]:
        fact, first = self.fact, self.fact.place
        kind = "invented" if fact.is_invented else "fact"
        title = f"{fact.text}: {self.summary or 'kept'}"
        seen = [(first, kind, "new" * fact.is_invented)]
        for step in fact.steps:
            if step.place and step.state == results.State.CHANGED:
                seen.append((step.place, "changed", f"was {excerpt(fact.text, 40)}"))
            elif step.place:
                seen.append((step.place, kind, ""))
        speakers = {stage.last: stage.speaker for stage in self.stages}
        marks: dict[Place, Mark] = {}
        for (call, field, start, end), kind, note in seen:
            marks.setdefault((call, field), Mark(start, end, kind, title, note=note))
            # The page shows what was written, and of a handoff only how it differs from that.
            if field == "handoff" and (speaker := speakers.get(call)):
                words = speaker.handed_on[start:end]
                is_in_place = speaker.output.startswith(words, start)
                if (at := start if is_in_place else speaker.output.rfind(words)) >= 0:
                    mark = Mark(at, at + len(words), kind, title, note=note)
                    marks.setdefault((call, "output"), mark)
        return marks


def found_in(chain: Chain, followed: Followed, taken: Container[str]) -> dict[str, Found]:
    """By name, those with something to show first. A name that is `taken` gets a number."""
    stages = acting_stages(chain)[: len(followed.hops)]
    named: dict[str, Found] = {}
    for fact in followed.facts:
        name, count = fact.text, 1
        while name in named or name in taken:
            name = f"{fact.text} ({(count := count + 1)})"
        named[name] = Found(name, fact, stages)
    ranked = sorted(named.values(), key=lambda f: (_ORDER.index(f.fate), f.fact.at or 0))
    return {each.name: each for each in ranked}
