"""What a reader can follow through a chain: a carried check, a fact that was found, any phrase."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Protocol

from handoff.views.transcript.passages import Mark
from handoff.views.transcript.places import Place
from scoring.records import Stage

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
