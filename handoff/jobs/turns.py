"""Whose turn it is. A family is an import or a rescore, with its batches."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

# A turn that lasts longer no longer keeps other families waiting.
PATIENCE_SECONDS = 1.0


class Turn(NamedTuple):
    job: int
    family: int
    seconds: float = 0

    @property
    def is_batch(self) -> bool:
        return self.job != self.family


@dataclass
class Line:
    """Families take turns in a ring, on `cores` processes and on more beside slow turns."""

    cores: int
    most: int
    _families: list[int] = field(default_factory=list)

    def next(self, waiting: Iterable[Turn], running: Collection[Turn]) -> Turn | None:
        """`waiting` has the first free job of each family that has one."""
        first = {turn.family: turn for turn in waiting}
        known = [family for family in self._families if family in first]
        self._families = known + sorted(first.keys() - set(known))
        for family in self._families:
            if self._has_room_for(first[family], running):
                self._families.remove(family)
                self._families.append(family)
                return first[family]
        return None

    def _has_room_for(self, turn: Turn, running: Collection[Turn]) -> bool:
        recent = [other for other in running if other.seconds < PATIENCE_SECONDS]
        if len(running) >= self.most:
            return False
        # So that small uploads are read in the order in which they came.
        if not turn.is_batch and not all(other.is_batch for other in recent):
            return False
        if len(running) < self.cores:
            return True
        return not recent and all(other.family != turn.family for other in running)
