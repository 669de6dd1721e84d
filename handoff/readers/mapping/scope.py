"""What an expression can see besides its own value, what it has read, and what it may spend."""

from dataclasses import dataclass, field
from typing import Any

MAX_STEPS = 2_000_000
CHARACTERS_A_STEP = 64

# A field of the source: the id() of its object or list, and its key there.
Slot = tuple[int, Any]


class TooCostly(Exception):
    """A mapping multiplies its input. Reading stops, since every record would do the same."""


@dataclass(slots=True)
class Record:
    """The source of one chain, with the keys and the objects that lead to it in its file."""

    value: Any
    path: list[str]
    where: str = ""
    keys: tuple[Any, ...] = ()
    parents: tuple[Any, ...] = ()
    rows: list[Any] | None = None
    children: frozenset[Slot] = frozenset()
    file: str = ""
    header: Any = None
    # Why the chain cannot be scored: one of its rows may have been refused.
    lacks: str | None = None


@dataclass(slots=True)
class Scope:
    record: Record
    steps_left: int = MAX_STEPS
    key: Any = None
    index: int | None = None
    previous: Any = None
    # The items of the `each` entries that the running one is inside, outermost first.
    outer: list[Any] = field(default_factory=list)
    joined: dict[str, Any] = field(default_factory=dict)
    # The fields that the running expression has read, with their values.
    reads: list[tuple[Slot, Any]] = field(default_factory=list)
    # For a field of an object that a function built: the source fields that it stands for.
    origins: dict[Slot, list[Slot]] = field(default_factory=dict)

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise TooCostly(f"takes more than the limit of {MAX_STEPS:,} steps for one record")

    def spend_on(self, value: Any) -> None:
        """Pays for a value's whole size: a part that it holds twice costs twice."""
        pending = [value]
        while pending:
            item = pending.pop()
            if isinstance(item, str):
                self.spend(len(item) // CHARACTERS_A_STEP)
            elif isinstance(item, dict):
                self.spend(len(item))
                pending += item
                pending += item.values()
            elif isinstance(item, list):
                self.spend(len(item))
                pending += item

    def read(self, container: Any, key: Any) -> Any:
        if isinstance(container, dict) and key in container:
            value = container[key]
            self.reads.append(((id(container), key), value))
            return value
        return None


def scope_of(record: Record, steps: int = MAX_STEPS) -> Scope:
    return Scope(record, steps, record.keys[-1] if record.keys else None)
