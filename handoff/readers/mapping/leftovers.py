"""The fields of a record that its mapping did not store: they stay on the chain as they are."""

from collections.abc import Collection
from typing import Any

from handoff.readers.mapping.scope import Slot
from scoring.values import MAX_DEPTH, InvalidValue

# Shorter texts may be equal by chance, as a gold answer and a right output are.
_COPY_LENGTH = 40


class Ledger:
    """What one chain has taken from its record."""

    def __init__(self, slots: Collection[Slot]) -> None:
        self.slots = set(slots)
        self.items: set[int] = set()
        self._texts: set[str] = set()
        # Ids are only unique among living objects.
        self.alive: list[Any] = []

    def add_stored(self, value: Any, reads: list[tuple[Slot, Any]]) -> None:
        """Of the fields that were read to make `value`, those that it holds unchanged."""
        parts = [value]
        for part in parts:
            if isinstance(part, dict | list):
                parts += part.values() if isinstance(part, dict) else part
        held = set(map(id, parts))
        self.slots.update(slot for slot, read in reads if id(read) in held)

    def add_text(self, value: Any) -> None:
        if isinstance(value, str) and len(value) >= _COPY_LENGTH:
            self._texts.add(value)

    def leftovers(self, value: Any, depth: int = 0) -> Any:
        """The value without what was taken, or None where nothing is left."""
        if isinstance(value, str):
            return None if value in self._texts else value
        if not isinstance(value, dict | list):
            return value
        if depth > MAX_DEPTH:
            raise InvalidValue(f"nested deeper than the limit of {MAX_DEPTH} levels")
        owner = id(value)
        left = {
            key: rest
            for key, item in (value.items() if isinstance(value, dict) else enumerate(value))
            if (owner, key) not in self.slots
            and id(item) not in self.items
            and (rest := self.leftovers(item, depth + 1)) is not None
        }
        if not left:
            return None
        return left if isinstance(value, dict) else [left.get(i) for i in range(max(left) + 1)]

    def share(self, group: dict[str, Any], rows: list[Any]) -> None:
        """What all rows of a group have alike belongs to the chain; the rest, to each row."""
        for name, value in group.items():
            on_chain = (id(group), name) in self.slots
            on_rows = any((id(row), name) in self.slots for row in rows)
            alike = [row for row in rows if row.get(name) == value]
            if on_chain or len(alike) == len(rows):
                self.slots.update((id(row), name) for row in alike)
            if on_rows or len(alike) < len(rows):
                self.slots.add((id(group), name))


def keep(fields: Any, target: dict[str, Any], reserved: Collection[str]) -> None:
    """Adds leftover fields to a chain or call, under names that the format does not read."""
    if fields is not None:
        for name, value in (fields if isinstance(fields, dict) else {"value": fields}).items():
            while name in reserved or name in target:
                name = f"source_{name}"
            target[name] = value
