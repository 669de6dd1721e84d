"""What following the facts of one chain gives."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

Cause = Literal["dropped", "cut"]
SOURCE = "source"


class Kind(StrEnum):
    NUMBER = "number"
    MONEY = "money"
    PERCENT = "percent"
    DATE = "date"
    WEEKDAY = "weekday"
    TIME = "time"
    NAME = "name"
    PLACE = "place"
    CODE = "code"
    PATH = "path"
    URL = "url"
    EMAIL = "email"


class State(StrEnum):
    KEPT = "kept"
    CHANGED = "changed"
    LOST = "lost"
    NOT_YET = "not yet"  # a later stage is given it, or invents it
    UNCOMPARED = "uncompared"  # the stage writes in another language, or more than is read


class Work(StrEnum):
    """What the stages do with the source, which decides what can be said of its facts."""

    RELAY = "relay"
    TRANSLATION = "translation"
    SOLVING = "solving"


class Place(NamedTuple):
    """A span of `chain.calls[call]`'s field: input, output, handoff or activity.N."""

    call: int
    field: str
    start: int
    end: int


class Step(NamedTuple):
    """A fact at one stage. `place` and `text` are of the fact, or of what it has become.

    `cause` is set where this stage lost it. One that was written and then cut keeps its place.
    """

    state: State
    place: Place | None = None
    text: str | None = None
    cause: Cause | None = None


@dataclass(slots=True)
class Fact:
    """`steps` has one for each hop, and `entered` and `at` are indexes of hops."""

    text: str
    kind: Kind
    origin: str  # SOURCE, or the label of the stage that invented it
    is_invented: bool
    place: Place  # where it was first written
    entered: int  # the hop that was first given it, or invented it
    steps: list[Step]
    # As at the last hop if that is KEPT or UNCOMPARED, else CHANGED if it ever changed, else LOST.
    fate: State
    at: int | None = None  # where it first met that fate; None if kept
    stage: str | None = None  # the label of that hop
    became: str | None = None
    cause: Cause | None = None


@dataclass(slots=True)
class Hop:
    """One of `acting_stages`, and what it handed on."""

    label: str
    call: int
    words: int
    overlap: float | None  # the share of the source's distinct words; None across languages
    is_translated: bool = False


@dataclass(slots=True)
class Followed:
    """A chain's facts: the source's in the order written, then the invented ones."""

    hops: list[Hop]
    facts: list[Fact]
    work: Work = Work.RELAY
    source_is_output: bool = False  # no first input was recorded
    source_words: int = 0
    is_capped: bool = False  # there were more facts than are followed, or more text than is read
    uncompared: int = 0  # facts that cannot be compared at the last hop
