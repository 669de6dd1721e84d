"""The facts that were found in one chain by themselves, as threads to follow."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

from handoff.views.transcript.carried import Fact
from handoff.views.transcript.passages import Mark
from handoff.views.transcript.places import Place, texts_of
from handoff.views.transcript.threads import CHANGE, State, Step, steps_of
from scoring.facts import results
from scoring.facts.results import Followed
from scoring.records import Chain, Stage
from scoring.score import acting_stages
from scoring.values import excerpt

_LOSSES = {
    "dropped": "The model dropped it at {}.",
    "cut": "It was cut on the way, at {}.",
    None: "It was not handed on at {}.",
}
_CONTEXT = 50
_ORDER = ("changed", "lost", "invented", "kept", "uncompared")


@dataclass(eq=False)
class Found:
    name: str
    fact: results.Fact
    stages: list[Stage]
    first_text: str
    # A carried check follows this very fact, and tells the same story.
    is_checked: bool = False

    @property
    def context(self) -> str:
        """The words around it, where it was first written."""
        (_, _, start, end), text = self.fact.place, self.first_text
        left = max(start - _CONTEXT, 0)
        words = text[left : end + _CONTEXT].split()
        if left and len(text[left:start].split()) > 1:
            words[0] = "…"
        if end + _CONTEXT < len(text) and len(text[end : end + _CONTEXT].split()) > 1:
            words[-1] = "…"
        return " ".join(words)

    @property
    def fate(self) -> str:
        return "invented" if self.fact.is_invented else self.fact.fate.value

    @property
    def summary(self) -> str:
        fact = self.fact
        ending = {
            "changed": f"became {fact.became} at {fact.stage}",
            "lost": f"{fact.cause or 'lost'} at {fact.stage}",
            "uncompared": f"not compared at {fact.stage}",
        }.get(fact.fate, "")
        start = f"first written by {fact.origin}" if fact.is_invented else ""
        return ", ".join(filter(None, [start, ending]))

    @property
    def lost_at(self) -> int | None:
        at = self.fact.at if self.fate in ("changed", "lost") else None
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
            return "not compared", "open", f"The text at {label} is in another language."
        if step.state == results.State.CHANGED:
            return step.text or "changed", "changed", CHANGE.format(label, step.text)
        if fact.is_invented and index == fact.entered:
            return "invented", "invented", f"It is new at {label}: no earlier text has it."
        if step.state == results.State.KEPT:
            return "kept", "kept", f"It was handed on at {label}."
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
        # The stage that lost it shows where it stood in what that stage received.
        for step, (stage, after) in zip(fact.steps, pairwise(self.stages), strict=False):
            is_received = after.calls[0].input == stage.speaker.handed_on
            if is_received and step.place and step.state != results.State.LOST:
                mark = Mark(step.place.start, step.place.end, "fact", title)
                marks.setdefault((after.start, "input"), mark)
        return marks


def found_in(chain: Chain, followed: Followed, carried: dict[str, Fact]) -> dict[str, Found]:
    """By name, those with something to show first. The carried checks learn what theirs became."""
    stages = acting_stages(chain)[: len(followed.hops)]
    named: dict[str, Found] = {}
    texts = texts_of(chain)
    for fact in followed.facts:
        name, count = fact.text, 1
        while name in named or name in carried:
            name = f"{fact.text} ({(count := count + 1)})"
        named[name] = Found(name, fact, stages, texts[fact.place.call, fact.place.field] or "")
    for check in carried.values():
        _pair_up(check, list(named.values()))
    ranked = sorted(named.values(), key=lambda f: (_ORDER.index(f.fate), f.fact.at or 0))
    return {each.name: each for each in ranked}


def _pair_up(check: Fact, found: list[Found]) -> None:
    """Joins a check to the one fact that stands where its own words do."""
    mark_in = cache(check.mark)
    twins = [
        each
        for each in found
        if (mark := mark_in((each.fact.place.call, each.fact.place.field)))
        and mark.start < each.fact.place.end
        and each.fact.place.start < mark.end
    ]
    if check.forbidding or len(twins) != 1:
        return
    steps = list(zip(steps_of(check), steps_of(twins[0]), strict=False))
    for index, (own, other) in enumerate(steps):
        if other.state == "changed" and own.is_held is False:
            check.became[index] = other.name
    is_alike = all(own.is_held == other.is_held for own, other in steps)
    twins[0].is_checked = is_alike and len(steps) == len(twins[0].stages)
