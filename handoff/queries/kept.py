"""What is kept in memory between requests, within a limit in bytes."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

T = TypeVar("T")
Arguments = ParamSpec("Arguments")


class Kept:
    """Drops what was used longest ago, but never the latest. Values are weighed as they come."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self.nbytes = 0
        self._items: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            if key in self._items:
                self._items.move_to_end(key)
                found: T = self._items[key][0]
                return found
        return self.put(key, make())

    def put(self, key: Hashable, value: T) -> T:
        """Returns the one that is kept, which is another thread's if that was quicker."""
        with self._lock:
            value, before = self._items.pop(key, (value, 0))
            # The rest is for the key and its place.
            size = size_of(value) + 200
            self.nbytes += size - before
            self._items[key] = value, size
            while self.nbytes > self.most_bytes and len(self._items) > 1:
                self.nbytes -= self._items.popitem(last=False)[1][1]
        return value


def size_of(value: object) -> int:
    """Whatever is large says so in `nbytes`, as an array does, or is a collection of such."""
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    items = value.values() if isinstance(value, dict) else value
    inside = sum(map(size_of, items)) if isinstance(value, dict | list | tuple) else 0  # type: ignore[call-overload]
    return sys.getsizeof(value) + inside


class _Keeper(Protocol):
    kept: Kept


Owner = TypeVar("Owner", bound=_Keeper)


def kept(
    work_out: Callable[Concatenate[Owner, Arguments], T],
) -> Callable[Concatenate[Owner, Arguments], T]:
    """Keeps a function's answers with its first argument, such as a `Results`.

    An answer must not refer to that, or the two would stay in memory until a full collection.
    """

    @wraps(work_out)
    def remembered(owner: Owner, /, *args: Arguments.args, **named: Arguments.kwargs) -> T:
        key = (work_out, *args, *named.items())
        return owner.kept.get(key, lambda: work_out(owner, *args, **named))

    return remembered
