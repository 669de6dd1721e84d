"""Which factors and pairs a design lets one test, within a bounded amount of work."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from scoring.statistics.units import Codes, Floats, occurring, renumber

MAX_FACTORS = 8
MAX_COLUMNS = 256
# The most numbers in a matrix of cells, or of tasks, by the model's columns.
MAX_ENTRIES = 4_000_000

Term = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Factor:
    """Each chain's level, or -1 for none. A numeric factor has the `numbers` that codes mean."""

    codes: Codes
    numbers: Floats | None = None


@dataclass
class Plan:
    terms: list[Term] = field(default_factory=list)
    # Numeric factors with too many values to be levels, which enter as a straight line.
    linear: set[str] = field(default_factory=set)
    # A factor that is left out, and the one or more others that say the same.
    restated: dict[str, list[str]] = field(default_factory=dict)
    too_large: list[Term] = field(default_factory=list)


def crossed(columns: Iterable[Codes], size: int) -> tuple[Codes, int]:
    """A number for each combination of the columns' codes, and how many there are."""
    cells: Codes = np.zeros(size, np.intp)
    count = 1
    for codes in columns:
        cells, count = renumber(cells * (int(codes.max()) + 2) + codes)
    return cells, count


def follows_from(coarse: Codes, fine: Codes) -> bool:
    """Whether a row's `fine` code is enough to tell its `coarse` one."""
    seen = np.empty(int(fine.max()) + 2, coarse.dtype)
    seen[fine] = coarse
    return bool((seen[fine] == coarse).all())


def one_of_each(groups: Codes) -> Codes:
    """A row from each group, where the groups are numbered 0, 1, 2..."""
    rows = np.empty(int(groups.max()) + 1, np.intp)
    rows[groups] = np.arange(groups.size)
    return rows


def plan(factors: Mapping[str, Factor], units: Codes, pairs: bool) -> Plan:
    """Of factors that say the same the first is kept, and of too many those with fewest levels."""
    size, found = units.size, Plan()
    cells, _ = crossed((factor.codes for factor in factors.values()), size)
    at = one_of_each(cells)
    codes = {name: factor.codes[at] for name, factor in factors.items()}
    levels = {name: int((occurring(own) >= 0).sum()) for name, own in codes.items()}
    observations = crossed((units, cells), size)[1]
    most = min(MAX_COLUMNS, max(observations // 2, 2))
    codes = {name: own for name, own in codes.items() if levels[name] > 1}
    found.linear = {n for n in codes if factors[n].numbers is not None and levels[n] > most}
    found.restated = _restated({n: own for n, own in codes.items() if n not in found.linear})
    widths = {
        name: 1 if name in found.linear else levels[name] - 1
        for name in codes
        if name not in found.restated
    }
    repeated = int((np.bincount(units) > 1).sum())
    kept: list[str] = []
    columns, cell_count = 1, 1
    for name in sorted(widths, key=lambda name: widths[name]):
        wider = columns + widths[name]
        if len(kept) < MAX_FACTORS and wider <= min(MAX_COLUMNS, observations):
            count = crossed((codes[each] for each in [*kept, name]), at.size)[1]
            if wider * (count + repeated) <= MAX_ENTRIES:
                kept, columns, cell_count = [*kept, name], wider, count
                continue
        found.too_large.append((name,))
    kept = [name for name in widths if name in kept]
    found.terms = [(name,) for name in kept]
    most = min(most, MAX_ENTRIES // (cell_count + repeated))
    for a, b in sorted(combinations(kept, 2), key=lambda ab: widths[ab[0]] * widths[ab[1]]):
        if not pairs or (_is_nested(codes[a], codes[b]) and not found.linear & {a, b}):
            continue
        if columns + widths[a] * widths[b] > most:
            found.too_large.append((a, b))
        else:
            columns += widths[a] * widths[b]
            found.terms.append((a, b))
    return found


def _is_nested(a: Codes, b: Codes) -> bool:
    return follows_from(a, b) or follows_from(b, a)


def _restated(codes: Mapping[str, Codes]) -> dict[str, list[str]]:
    """The factors that repeat an earlier one, and those that only combine several others."""
    restated: dict[str, list[str]] = {}
    distinct: dict[bytes, str] = {}
    for name, own in codes.items():
        if (first := distinct.setdefault(_pattern(own), name)) != name:
            restated[name] = [first]
    # Relating every two of hundreds of factors would not be bounded, and few of them get tested.
    names = list(distinct.values())[: 5 * MAX_FACTORS]
    for name in reversed(names):
        others = [each for each in names if each != name and each not in restated]
        parts = [each for each in others if follows_from(codes[each], codes[name])]
        if _determine([codes[part] for part in parts], codes[name]):
            restated[name] = parts
    return restated


def _pattern(codes: Codes) -> bytes:
    """Equal for two columns that split the rows alike, whatever their codes."""
    numbers, _ = renumber(codes)
    return one_of_each(numbers)[numbers].tobytes()


def _determine(parts: Sequence[Codes], whole: Codes) -> bool:
    return len(parts) > 1 and follows_from(whole, crossed(parts, whole.size)[0])
