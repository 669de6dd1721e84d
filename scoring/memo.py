"""Work remembered by its input. Inputs are users' and of any size, so the bound is in bytes."""

from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")
_MAX_KEY_BYTES = 2**20


class Memo(Generic[Value]):
    """It begins afresh when its keys fill the bound. A value is taken to grow with its key."""

    def __init__(self) -> None:
        self.known: dict[bytes | str, Value] = {}
        self._size = 0

    def get(self, key: bytes | str, make: Callable[[], Value]) -> Value:
        value = self.known.get(key)
        return self.keep(key, make()) if value is None else value

    def keep(self, key: bytes | str, value: Value) -> Value:
        self._size += len(key)
        if self._size > _MAX_KEY_BYTES:
            self.known.clear()
            self._size = len(key)
        self.known[key] = value
        return value
