"""One value in the texts of one chain. Where it is a fact of the chain, its steps decide."""

from functools import cached_property

from scoring.facts.follow import follow
from scoring.facts.results import Fact, Followed, State, Step
from scoring.facts.selection import Selected, one_fact
from scoring.facts.sources import MAX_TEXT
from scoring.records import Chain
from scoring.rules.base import Undecidable, quote
from scoring.rules.text import Span
from scoring.score import acting_stages


class Sought:
    def __init__(self, value: str, chain: Chain) -> None:
        self.value, self.chain = value, chain

    @property
    def is_a_fact(self) -> bool:
        """One of this chain's, or one that is plain without any text around it."""
        return bool(self._own or (self._selected and not self._selected.mention.is_weak))

    @cached_property
    def changes(self) -> dict[str, str]:
        """What it has become, by the text that a stage handed on."""
        steps = self._steps.items()
        return {raw: s.text for raw, s in steps if s.state is State.CHANGED and s.text}

    def span_in(self, raw: str) -> Span | None:
        step = self._steps.get(raw)
        if step and step.state in (State.KEPT, State.CHANGED, State.LOST):
            return (
                (step.place.start, step.place.end)
                if step.place and step.state is State.KEPT
                else None
            )
        if not (selected := self._selected or (self._own and one_fact(self._own.text))):
            raise Undecidable(f"{quote(self.value)} is no number, date, time, name or code")
        if span := selected.place_in(raw):
            return span
        if raw in self._foreign or len(raw) > MAX_TEXT:
            raise Undecidable("the text is in another language, or too long to compare")
        return None

    @cached_property
    def _followed(self) -> Followed:
        return follow(self.chain)

    @cached_property
    def _handed_on(self) -> list[str]:
        return [stage.speaker.handed_on for stage in acting_stages(self.chain)]

    @cached_property
    def _foreign(self) -> set[str]:
        hops = zip(self._handed_on, self._followed.hops, strict=True)
        return {raw for raw, hop in hops if hop.is_translated}

    @cached_property
    def _selected(self) -> Selected | None:
        """Read in the first text that has these very words, since those around them count."""
        value = self.value.strip(".,;:!? ")
        texts = (text for c in self.chain.calls for text in (c.input, c.output, c.handoff) if text)
        return one_fact(value, next((text for text in texts if value in text), ""))

    @cached_property
    def _own(self) -> Fact | None:
        """The fact that is written so, at first or at any stage that kept it."""
        asked, facts = {self.value.casefold()}, self._followed.facts
        if self._selected:
            asked.add(self._selected.home.locate(self._selected.mention)[1].casefold())
        wordings = [(fact, fact.text) for fact in facts]
        wordings += [(f, s.text or "") for f in facts for s in f.steps if s.state is State.KEPT]
        return next((fact for fact, text in wordings if text.casefold() in asked), None)

    @cached_property
    def _steps(self) -> dict[str, Step]:
        return dict(zip(self._handed_on, self._own.steps, strict=True)) if self._own else {}
