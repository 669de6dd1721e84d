"""The kinds of column. Each can be joined end to end, cut short, reordered and packed as bytes."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any, Generic, Protocol, Self, TypeVar

import msgspec
import numpy as np
import zstandard

from scoring.statistics.units import Codes

T = TypeVar("T")
Name = TypeVar("Name", bound=Hashable)
# About what a short string or tuple takes, with its place in a list.
VALUE_BYTES = 80


class Column(Protocol):
    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self: ...

    def head(self, count: int) -> Self: ...

    def take(self, rows: Codes) -> Self: ...

    def item(self, row: int) -> Any: ...

    @property
    def nbytes(self) -> int: ...


Values = TypeVar("Values", bound=Column)


class Numbers(msgspec.Struct, array_like=True):
    """NaN is a missing value."""

    array: np.ndarray

    @classmethod
    def of(cls, values: Iterable[float | None], dtype: Any = np.float64) -> Self:
        return cls(np.array(list(values), dtype))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(np.concatenate([part.array for part in parts]))

    def head(self, count: int) -> Self:
        return type(self)(self.array[:count])

    def take(self, rows: Codes) -> Self:
        return type(self)(self.array[rows])

    def item(self, row: int) -> Any:
        value = self.array.item(row)
        return None if value != value else value

    @property
    def nbytes(self) -> int:
        return self.array.nbytes


class Coded(msgspec.Struct, Generic[T], array_like=True):
    """Values that many rows share, in the order they first came. Codes are as narrow as fits."""

    codes: np.ndarray
    values: list[T]

    @classmethod
    def of(cls, values: Iterable[T]) -> Self:
        known: dict[T, int] = {}
        codes = [known.setdefault(value, len(known)) for value in values]
        return cls(np.array(codes, np.min_scalar_type(len(known))), list(known))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        first, *rest = parts
        known = dict(zip(first.values, range(len(first.values)), strict=True))
        recodes = [[known.setdefault(v, len(known)) for v in part.values] for part in rest]
        dtype = np.min_scalar_type(len(known))
        codes = [np.array(new, dtype).take(p.codes) for new, p in zip(recodes, rest, strict=True)]
        return cls(np.concatenate([first.codes, *codes], dtype=dtype), list(known))

    def head(self, count: int) -> Self:
        codes = self.codes[:count]
        return type(self)(codes, self.values[: int(codes.max()) + 1 if count else 0])

    def take(self, rows: Codes) -> Self:
        codes = self.codes[rows]
        used = list(dict.fromkeys(codes.tolist()))
        recode = np.zeros(len(self.values), np.min_scalar_type(len(used)))
        recode[used] = np.arange(len(used))
        return type(self)(recode[codes], [self.values[code] for code in used])

    def item(self, row: int) -> T:
        return self.values[int(self.codes[row])]

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + VALUE_BYTES * len(self.values)


class Runs(msgspec.Struct, Generic[Values], array_like=True):
    """Any number of entries for each row, one row's after another's. A row's stop at its `end`."""

    ends: np.ndarray
    entries: Values

    @classmethod
    def sized(cls, sizes: Iterable[int], entries: Values) -> Self:
        return cls(np.fromiter(sizes, np.int32).cumsum(dtype=np.int32), entries)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        ends, total = [], 0
        for part in parts:
            ends.append(part.ends + total)
            total += part.start(len(part.ends))
        entries = [part.entries for part in parts]
        return cls(np.concatenate(ends), entries[0].joined(entries))

    def start(self, row: int) -> int:
        return int(self.ends[row - 1]) if row else 0

    def sizes(self) -> Codes:
        return np.diff(self.ends, prepend=np.int32(0))

    def entries_of(self, rows: Codes) -> tuple[Codes, Codes]:
        """The rows' entries, and how many each row has."""
        ends = self.ends[rows]
        sizes = ends - np.where(rows > 0, self.ends[rows - 1], 0)
        entries = np.repeat(ends - sizes.cumsum(), sizes)
        entries += np.arange(entries.size)
        return entries, sizes

    def rows_of(self, entries: Codes) -> Codes:
        return np.searchsorted(self.ends, entries.astype(self.ends.dtype), side="right")

    def head(self, count: int) -> Self:
        return type(self)(self.ends[:count], self.entries.head(self.start(count)))

    def take(self, rows: Codes) -> Self:
        entries, sizes = self.entries_of(rows.astype(np.intp))
        return type(self)(sizes.cumsum(dtype=np.int32), self.entries.take(entries))

    def item(self, row: int) -> list[Any]:
        return list(map(self.entries.item, range(self.start(row), int(self.ends[row]))))

    @property
    def nbytes(self) -> int:
        return self.ends.nbytes + self.entries.nbytes


class Record(msgspec.Struct, array_like=True):
    """Columns of one length, side by side as the fields of a subclass."""

    def columns(self) -> tuple[Any, ...]:
        return msgspec.structs.astuple(self)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        across = zip(*(part.columns() for part in parts), strict=True)
        return cls(*(same[0].joined(same) for same in across))

    def head(self, count: int) -> Self:
        return type(self)(*(column.head(count) for column in self.columns()))

    def take(self, rows: Codes) -> Self:
        return type(self)(*(column.take(rows) for column in self.columns()))

    def item(self, row: int) -> tuple[Any, ...]:
        return tuple(column.item(row) for column in self.columns())

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self.columns())


class Pairs(Record, Generic[Name, Values]):
    name: Coded[Name]
    value: Values


def named(objects: Sequence[dict[Any, Any]], kind: Any) -> Runs[Pairs[Any, Any]]:
    """A dictionary for each row, with values of one `kind`: `Numbers` or `Coded`."""
    values = kind.of(chain.from_iterable(item.values() for item in objects))
    return Runs.sized(map(len, objects), Pairs(Coded.of(chain.from_iterable(objects)), values))


def texts(values: Iterable[str | None]) -> Runs[Numbers]:
    """Texts that are each row's own, as UTF-8. None is kept as the empty text."""
    encoded = [(value or "").encode() for value in values]
    return Runs.sized(map(len, encoded), Numbers(np.frombuffer(b"".join(encoded), np.uint8)))


def text_at(column: Runs[Numbers], row: int) -> str | None:
    return column.entries.array[column.start(row) : column.ends[row]].tobytes().decode() or None


def pack(value: object) -> bytes:
    plain = msgspec.msgpack.encode(value, enc_hook=lambda array: (array.dtype.str, array.tobytes()))
    return zstandard.compress(plain, 1)


def unpack(data: bytes, shape: type[T]) -> T:
    return msgspec.msgpack.decode(zstandard.decompress(data), type=shape, dec_hook=_array)


def _array(_: type, packed: tuple[str, bytes]) -> np.ndarray:
    return np.frombuffer(packed[1], packed[0])
