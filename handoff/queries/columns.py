"""The columns of `Results` that are more than an array: levels, factors, scores and marks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, islice
from math import inf
from typing import Any, Generic, TypeVar

import numpy as np

from handoff.queries.kept import Kept, kept
from handoff.store.columns.kinds import Coded, Pairs, Runs
from scoring.preferences import in_order
from scoring.statistics.units import Codes, Floats, Mask, occurring
from scoring.values import as_name

MISSING = "(none)"
T = TypeVar("T")
_MAX_WORDS = 2
# These stand before a factor's numbers, and any other word after them.
_NOTHING = {"none", "no", "off", "null", "baseline", "control", "clean"}


def are_numbered(names: Sequence[str]) -> bool:
    """Numbers, with at most a word or two such as "none" or "unlimited" among more of them."""
    words = len(list(islice(filterfalse(_is_number, names), _MAX_WORDS + 1)))
    return not words or (words <= _MAX_WORDS and 2 * words < len(names))


def _is_number(name: str) -> bool:
    return name.removeprefix("-").replace(".", "", 1).isdecimal()


def _place(name: str) -> float:
    if _is_number(name):
        return float(name)
    return -inf if name.lower() in _NOTHING else inf


@dataclass(frozen=True)
class Levels:
    """One factor: each chain's code (-1 where it has no value), and what the codes stand for.

    Numbers are in numeric order, even beside a "none", and names in the order they first came.
    """

    codes: Codes
    names: list[str]
    values: list[Any]

    @classmethod
    def of(cls, codes: Codes, values: Sequence[Any], order: Sequence[str] = ()) -> "Levels":
        """Merges values that read the same, such as 1 and "1". Those in `order` come first."""
        read = list(map(as_name, values))
        first = dict(zip(reversed(read), reversed(values), strict=True))
        names = list(filter(None, dict.fromkeys(read)))
        if are_numbered(names):
            names.sort(key=_place)
        names = in_order(names, order) if order else names
        position: dict[str | None, int] = {None: -1, **{n: code for code, n in enumerate(names)}}
        recode = np.array([*map(position.get, read), -1])
        return cls(recode.take(codes), names, list(map(first.get, names)))

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + 16 * len(self.names)

    def name(self, code: int) -> str:
        return self.names[code] if code >= 0 else MISSING

    def value(self, code: int) -> Any:
        return self.values[code] if code >= 0 else None

    def among(self, names: Sequence[str], rows: Codes | None = None) -> Mask:
        """An empty name stands for the chains that have no value."""
        asked = set(names)
        wanted = [*(name in asked for name in self.names), "" in asked or MISSING in asked]
        return np.array(wanted)[self.codes if rows is None else self.codes[rows]]

    def present(self, rows: Codes) -> list[int]:
        """The codes that occur in these rows, with the missing level last."""
        found = occurring(self.codes[rows])
        return [*found[found >= 0].tolist(), *found[found < 0].tolist()]


@dataclass(frozen=True)
class Objects:
    """An object for each chain, of which few are distinct."""

    codes: np.ndarray
    distinct: list[dict[str, Any]]

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for item in self.distinct for name in item))

    def used_in(self, rows: Codes) -> list[dict[str, Any]]:
        return [self.distinct[code] for code in used(self.codes[rows])]

    def at(self, row: int) -> dict[str, Any]:
        return self.distinct[int(self.codes[row])]


class Named(Generic[T]):
    """Each chain's values by name. It costs as much as they are many, however many the names."""

    def __init__(self, runs: Runs[Pairs[str, Any]]) -> None:
        self._runs, self._name, self._value = runs, runs.entries.name, runs.entries.value
        self.names = self._name.values
        self._code = {name: code for code, name in enumerate(self.names)}
        self.kept = Kept(2**21)

    def __contains__(self, name: str) -> bool:
        return name in self._code

    def at(self, row: int) -> dict[str, T]:
        return dict(self._runs.item(row))

    def names_in(self, rows: Codes) -> list[str]:
        if len(rows) == len(self._runs.ends) or not self.names:
            return list(self.names)
        return self._names_of(self._runs.entries_of(rows)[0])

    def names_where(self, rows: Codes, holds: Callable[[T], Any]) -> list[str]:
        if not (wanted := self._read(holds) == 1).any():
            return []
        entries = self._runs.entries_of(rows)[0]
        return self._names_of(entries[wanted[self._value.codes[entries]]])

    def having(self, holds: Callable[[T], Any]) -> Mask:
        """The chains with any value of which this holds."""
        found = np.zeros(len(self._runs.ends), bool)
        entries = np.flatnonzero((self._read(holds) == 1)[self._value.codes])
        found[self._runs.rows_of(entries)] = True
        return found

    def column(self, name: str, read: Callable[[T], Any] | None = None) -> Floats:
        """Each chain's number or, for a coded value, `read` of it. NaN where it has none."""
        if read is None:
            return self._spread(name, self._value.array, np.nan)
        return np.append(self._read(read), np.nan).take(self._codes(name))

    def where(self, name: str, holds: Callable[[T], Any]) -> Mask:
        """The chains that have a value of that name of which this holds."""
        wanted = np.append(self._read(holds) == 1, False)
        return (
            wanted.take(self._codes(name)) if wanted.any() else np.zeros(len(self._runs.ends), bool)
        )

    def entries(self, *reads: Callable[[T], Any]) -> tuple[Codes, Codes, list[Floats]]:
        """Every entry's row, the place of its name in `names`, and each of `reads` of its value."""
        rows = self._runs.rows_of(np.arange(len(self._name.codes)))
        return rows, self._name.codes, [self._read(read)[self._value.codes] for read in reads]

    def by_name(self, rows: Codes) -> tuple[list[str], Codes, Codes, Codes]:
        """The rows' names and where each one's entries start; then each entry's row and code."""
        entries, sizes = self._runs.entries_of(rows)
        order = np.argsort(names := self._name.codes[entries], kind="stable")
        present, starts = np.unique(names[order], return_index=True)
        found = [self.names[code] for code in present.tolist()]
        return found, starts, np.repeat(rows, sizes)[order], self._value.codes[entries[order]]

    @kept
    def _codes(self, name: str) -> np.ndarray:
        return self._spread(name, self._value.codes, len(self._value.values))

    def _spread(self, name: str, of_entries: np.ndarray, missing: float) -> np.ndarray:
        entries = np.flatnonzero(self._name.codes == self._code.get(name, -1))
        if len(entries) == len(self._runs.ends):
            return of_entries[entries]
        column = np.full(len(self._runs.ends), missing, of_entries.dtype)
        column[self._runs.rows_of(entries)] = of_entries[entries]
        return column

    def _read(self, read: Callable[[T], Any]) -> Floats:
        return floats(self._value.values, read)

    def _names_of(self, entries: Codes) -> list[str]:
        return [self.names[code] for code in used(self._name.codes[entries])]


def floats(values: Sequence[T], read: Callable[[T], Any]) -> Floats:
    """None becomes NaN."""
    return np.array(list(map(read, values)), float)


def as_floats(column: Coded[Any], read: Callable[[Any], Any] = lambda value: value) -> Floats:
    return floats(column.values, read).take(column.codes)


def used(codes: np.ndarray) -> list[int]:
    """The distinct codes of a stored column, in order."""
    found: list[int] = np.flatnonzero(np.bincount(codes)).tolist()
    return found
