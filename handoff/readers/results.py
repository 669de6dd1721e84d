"""What reading gives: chains, and problems that say where and why."""

from dataclasses import dataclass
from typing import Any, Literal

from scoring.records import Chain
from scoring.values import storable

# refused: input was lost. unknown: a file needs a mapping. ignored: a file holds no results.
# note: everything was read, but the user should know something.
ProblemKind = Literal["refused", "unknown", "ignored", "note"]


class Unreadable(Exception):
    """A file cannot be read any further. The message names the cause."""

    def __init__(self, message: str, where: str = "") -> None:
        super().__init__(message)
        self.where = where


@dataclass(frozen=True, slots=True)
class Problem:
    file: str
    where: str
    message: str
    kind: ProblemKind = "refused"

    @property
    def is_refusal(self) -> bool:
        return self.kind in ("refused", "unknown")

    def __str__(self) -> str:
        return ": ".join(part for part in (self.file, self.where, self.message) if part)


def problem_of(file: str, error: Unreadable) -> Problem:
    return Problem(file, error.where, storable(str(error)))


@dataclass(slots=True)
class Entry:
    """One JSON value and its place in its file, such as "line 7" or "chains[2]".

    Readers yield entries whose `data` is a `handoff/1` chain; it may name its `experiment`.
    """

    data: Any
    where: str = ""
    # The name of the built-in reader that gave it, which `reading` fills in.
    format: str = "mapping"

    def inner(self, data: Any, place: str) -> "Entry":
        return Entry(data, f"{self.where}, {place}" if self.where else place)

    def items(self) -> list["Entry"]:
        """Those of an array. Any other value is its own one item."""
        if not isinstance(self.data, list):
            return [self]
        return [self.inner(item, f"[{index}]") for index, item in enumerate(self.data)]


@dataclass(slots=True)
class Reading:
    chain: Chain
    file: str
    where: str
    experiment: str | None
    format: str = "mapping"


@dataclass(slots=True)
class Header:
    """What a `handoff/1` object says beside its chains: the experiment's own checks and fields."""

    experiment: str | None
    checks: list[dict[str, Any]]
    extra: dict[str, Any]
