"""What a reader can follow through a chain: a carried check, a fact that was found, any phrase."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Protocol

from handoff.views.transcript.passages import Mark
from handoff.views.transcript.places import Place
from scoring.records import Stage
from scoring.rules.text import Span

SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
REACH = 240
CHANGE = "It has changed: at {} it is {}."
# "lost" is the stage that lost it, and "gone" any after that. "open" says nothing either way.
State = Literal["kept", "changed", "invented", "lost", "gone", "open"]


@dataclass(frozen=True)
class Step:
    """A thread at one stage. `place` is the text that shows it."""

    stage: Stage
    name: str
    state: State
    story: str
    place: Place

    @property
    def is_held(self) -> bool | None:
        return None if self.state == "open" else self.state in ("kept", "invented")


class Thread(Protocol):
    stages: list[Stage]

    @property
    def name(self) -> str: ...

    @property
    def lost_at(self) -> int | None:
        """The first call of the stage that first lost or changed it."""

    def step(self, index: int) -> Step: ...

    def mark(self, place: Place) -> Mark | None: ...

    def turns(self) -> Iterator[tuple[Place, str, bool]]:
        """Each text at which it went or came back, what happened, and whether it is held."""


def steps_of(thread: Thread) -> list[Step]:
    return [thread.step(index) for index in range(len(thread.stages))]


def anchor(place: Place) -> str:
    return "fact-answer" if place[0] is None else f"fact-{place[0]}-{place[1]}"


def sentence_around(text: str, mark: Mark) -> tuple[Span, bool, bool]:
    """Its span, and whether it was cut at its start and at its end because it runs on."""
    earliest = max(mark.start - REACH, 0)
    breaks = [found.end() for found in SENTENCE_BREAK.finditer(text, earliest, mark.start)]
    latest = min(mark.end, mark.start + REACH) + REACH
    closing = SENTENCE_BREAK.search(text, mark.end, latest)
    start = breaks[-1] if breaks else earliest
    end = closing.start() if closing else min(latest, len(text))
    return (start, end), bool(start and not breaks), not closing and end < len(text)
