"""One value in the texts of one chain. Where it is a fact of the chain, its steps decide."""

from functools import cached_property

from scoring.facts.finding.scan import Mention
from scoring.facts.follow import follow
from scoring.facts.matching import find
from scoring.facts.passages import Passage, passage
from scoring.facts.results import Fact, Followed, Kind, State, Step
from scoring.facts.sources import MAX_TEXT
from scoring.records import Chain
from scoring.rules.base import Undecidable, quote
from scoring.rules.text import Span, Text
from scoring.score import acting_stages


class Sought:
    def __init__(self, value: str, chain: Chain) -> None:
        self.value, self.chain = value, chain

    @property
    def is_a_fact(self) -> bool:
        """One of this chain's, or one that is plain without any text around it."""
        return bool(self._own or (self._alone and not self._alone[0].is_weak))

    @cached_property
    def changes(self) -> dict[str, str]:
        """What it has become, by the text that a stage handed on."""
        steps = self._steps.items()
        return {raw: s.text for raw, s in steps if s.state is State.CHANGED and s.text}

    def span_in(self, raw: str) -> Span | None:
        step = self._steps.get(raw)
        if step and step.state in (State.KEPT, State.CHANGED, State.LOST):
            return step.place[2:] if step.place and step.state is State.KEPT else None
        if not (first := self._first or self._alone):
            raise Undecidable(f"{quote(self.value)} is no number, date, time, name or code")
        text = passage(raw[:MAX_TEXT])
        if found := find(*first, text):
            return text.locate(found)[0]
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
    def _own(self) -> Fact | None:
        """The fact that is written so, at first or at any stage that kept it."""
        asked, facts = _plain(self.value), self._followed.facts
        wordings = [(fact, fact.text) for fact in facts]
        wordings += [(f, s.text or "") for f in facts for s in f.steps if s.state is State.KEPT]
        # "40 saplings" and "Dr Lopez" are the facts 40 and Lopez.
        shorter = {Kind.NUMBER: asked[:-1], Kind.NAME: asked[1:]}
        plain = [(fact, _plain(text)) for fact, text in wordings]
        exact = (fact for fact, text in plain if text == asked)
        near = (fact for fact, text in plain if text and text == shorter.get(fact.kind))
        # In "5 km" and "Ann Lopez" the further word is part of the value.
        return next(exact, None) or (None if self._alone else next(near, None))

    @cached_property
    def _steps(self) -> dict[str, Step]:
        return dict(zip(self._handed_on, self._own.steps, strict=True)) if self._own else {}

    @cached_property
    def _first(self) -> tuple[Mention, Passage] | None:
        """Where the chain first has it, since the words around it tell it from another."""
        if not self._own:
            return None
        position, field, *span = self._own.place
        call, (name, _, index) = self.chain.calls[position], field.partition(".")
        home = passage(
            (call.activity[int(index)].text if index else getattr(call, name))[:MAX_TEXT]
        )
        return next(((m, home) for m in home.mentions if [*home.locate(m)[0]] == span), None)

    @cached_property
    def _alone(self) -> tuple[Mention, Passage] | None:
        """The value read with no text around it, if the whole of it is one mention."""
        home, asked = passage(self.value), _plain(self.value)
        return next(((m, home) for m in home.mentions if _plain(home.locate(m)[1]) == asked), None)


def _plain(text: str) -> list[str]:
    """Its words, without markup, case and the punctuation around them. Signs such as £ stay."""
    return [word for each in Text(text).folded.split() if (word := each.strip(".,;:!?()[]\"'"))]
