"""Scored chains as columns in memory. Tables, comparisons and lists all count these same rows."""

import threading
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from handoff.errors import BadQuery
from handoff.models import Experiment
from handoff.queries import condition
from handoff.queries.columns import MISSING as MISSING
from handoff.queries.columns import Levels as Levels
from handoff.queries.columns import Named, Objects, as_floats
from handoff.queries.kept import Kept, kept
from handoff.queries.spellings import Spellings
from handoff.store import sql
from handoff.store.columns import segments
from handoff.store.columns.kinds import Coded, text_at
from handoff.store.columns.layout import Columns
from scoring.spellings import Alike, plain
from scoring.statistics.intervals import Bounds, range_of
from scoring.statistics.units import Codes, Floats, Mask, renumber
from scoring.verdicts import Mark

# For all the results in memory, and for what has been worked out from any one of them.
MOST_BYTES, MOST_DERIVED_BYTES = 192 * 2**20, 256 * 2**20
# Groupable like factors, though they are not part of an experiment's design.
_LABELS = ("task", "repeat", "id", "outcome", "experiment")
_PASSED = {"pass": 1.0, "fail": 0.0}


class Results:
    """A row for each chain, in order of import. Functions pick chains by an array of `rows`.

    Nothing that it holds may refer back to it, so that it is freed as soon as it is replaced.
    """

    def __init__(self, slug_by_run: dict[int, str], read: Sequence[Columns]) -> None:
        self.run_ids, self.slugs = list(slug_by_run), list(slug_by_run.values())
        self.columns = columns = read[0] if len(read) == 1 else Columns.in_order(read)
        self.pks: NDArray[np.int64] = columns.pk.array
        self.everything: Codes = np.arange(len(columns))
        self.scores: Named[float] = Named(columns.scores)
        self.marks: Named[Mark] = Named(columns.marks)
        self.kept = Kept(MOST_DERIVED_BYTES)
        self.spellings = Spellings(self.run_ids)
        self.preferences = self.spellings.preferences
        factors = Coded(columns.factors.codes, list(map(sql.decode, columns.factors.values)))
        tasks, run = columns.task, columns.run
        if self.spellings:
            factors, tasks = self.spellings.merged(run, factors), self.spellings.tasks(run, tasks)
        self.factors = Objects(factors.codes, factors.values)
        slugs = Coded(run.codes, [slug_by_run[run_id] for run_id in run.values])
        self._replaced = {"task": tasks, "experiment": slugs}

    def __len__(self) -> int:
        return len(self.pks)

    @property
    def nbytes(self) -> int:
        # The last term is for the arrays in its attributes.
        return self.columns.nbytes + self.kept.nbytes + 32 * len(self)

    @cached_property
    def passed(self) -> Floats:
        """1 for a pass, 0 for a fail, and NaN for an error or an unscored chain."""
        return as_floats(self.columns.outcome, _PASSED.get)

    @cached_property
    def unscored(self) -> Mask:
        return self.has("outcome", "unscored")

    @cached_property
    def tasks(self) -> Codes:
        return self.levels("task").codes

    @cached_property
    def factor_names(self) -> list[str]:
        """The design's factors, then those derived from the stages' models."""
        several = ["experiment"] if len(self.run_ids) > 1 else []
        names = dict.fromkeys([*several, "model", "condition", *self.factors.names])
        return sorted(names, key=is_derived)

    @cached_property
    def condition_name(self) -> str | None:
        name = condition.name_in(self.run_ids)
        return None if name in self.groupable else name

    def called(self, factor: str) -> str:
        """A factor's name in words. Addresses, flags and exact data have `condition`."""
        return (self.condition_name or factor) if factor == "condition" else factor

    @cached_property
    def alike(self) -> list[Alike]:
        """Levels that may be one, spelt in several ways."""
        counted = list(
            zip(self.factors.distinct, np.bincount(self.factors.codes).tolist(), strict=True)
        )
        # Tasks are many, so only those that may be another's spelling are looked at.
        tasks = self.levels("task").names
        spellings = Counter(keys := list(map(plain, tasks)))
        if len(spellings) < len(tasks):
            each = zip(tasks, keys, np.bincount(self.tasks + 1)[1:].tolist(), strict=True)
            counted += [({"task": task}, n) for task, key, n in each if spellings[key] > 1]
        return self.spellings.undecided(counted)

    @cached_property
    def trials(self) -> Codes:
        """Equal for the repeats of one task at one setting of the design; -1 without a task."""
        design = self.design(self.everything)
        return self.cells(self.everything, design)

    def cells(self, rows: Codes, factors: Iterable[str]) -> Codes:
        """A number for each of the rows' combinations of task and levels; -1 without a task."""
        cells = tasks = self.tasks[rows]
        for levels in map(self.levels, factors):
            cells, _ = renumber(cells * (len(levels.names) + 1) + levels.codes[rows])
        return np.where(tasks < 0, -1, cells)

    @cached_property
    def groupable(self) -> list[str]:
        return list(dict.fromkeys([*self.factor_names, "route", *_LABELS]))

    def value(self, column: str, row: int) -> Any:
        """One chain's `experiment`, `task`, `outcome` or other plain field of `Columns`."""
        if column == "id":
            return text_at(self.columns.id, row)
        value = self._column(column).item(row)
        return int(value) if column.endswith("tokens") and value is not None else value

    def has(self, column: str, *values: object, rows: Codes | None = None) -> Mask:
        """Where `outcome`, `basis` or another coded column is one of the values."""
        coded = self._column(column)
        wanted = np.array([value in values for value in coded.values], bool)
        if not wanted.any():
            return np.zeros(len(self if rows is None else rows), bool)
        found: Mask = wanted.take(coded.codes if rows is None else coded.codes[rows])
        return found

    def design(self, rows: Codes) -> list[str]:
        """Those of `varying` that are not derived from the stages' models."""
        return [name for name in self.varying(rows) if not is_derived(name)]

    def offered(self, rows: Codes) -> list[str]:
        """For a picker: `varying`, without the stages' models and routes that only repeat model."""
        items = self.factors.used_in(rows)

        def says_more(name: str) -> bool:
            if name == "route":
                routes = {(item.get("model"), item.get(name)) for item in items}
                return len(routes) > len({model for model, _ in routes})
            return any(name in item and item[name] != item.get("model") for item in items)

        return [name for name in self.varying(rows) if not is_derived(name) or says_more(name)]

    def varying(self, rows: Codes) -> list[str]:
        """The factors with more than one level among the rows."""
        if not len(rows):
            return []
        items = np.flatnonzero(np.bincount(self.factors.codes[rows]))
        return [
            name
            for name in self.factor_names
            if np.ptp(
                self._column(name).codes[rows]
                if name == "experiment" and len(self.slugs) > 1
                else self._levels_of_distinct(name).codes[items]
            )
        ]

    def row_of(self, chain_pk: int) -> int | None:
        row = int(np.searchsorted(self.pks, chain_pk))
        return row if row < len(self) and self.pks[row] == chain_pk else None

    @kept
    def levels(self, name: str) -> Levels:
        if name == "experiment" and len(self.slugs) > 1:
            # In the order asked for, which makes the first experiment the default baseline.
            codes = as_floats(self._column(name), self.slugs.index).astype(np.intp)
            return Levels(codes, self.slugs, self.slugs)
        if name in self.factor_names or name == "route":
            few = self._levels_of_distinct(name)
            # A model is often also its route, and the model of every stage.
            key = ("codes", few.codes.tobytes())
            shared = self.kept.get(key, lambda: few.codes.take(self.factors.codes))
            return Levels(shared, few.names, few.values)
        if name not in (*_LABELS, "basis"):
            known = ", ".join(self.groupable[:20])
            raise BadQuery(f"There is no factor “{name}”. The factors are: {known}.")
        if name == "id":
            return Levels.of(self.everything, [self.value(name, row) for row in range(len(self))])
        return Levels.of(self._column(name).codes, self._column(name).values)

    def numbers(self, column: str) -> Floats:
        """`tokens`, `cost`, `claimed` or another numeric column, with NaN where it is missing."""
        found = self._column(column)
        if isinstance(found, Coded):
            return self.kept.get(("numbers", column), lambda: as_floats(found))
        array: Floats = found.array
        return array

    @kept
    def score(self, name: str) -> Floats:
        if name not in self.scores:
            known = ", ".join(self.scores.names[:20]) or "none"
            raise BadQuery(f"There is no score “{name}”. The scores are: {known}.")
        return self.scores.column(name)

    @kept
    def score_range(self, name: str) -> Bounds:
        return range_of(self.score(name))

    @kept
    def is_binary(self, score: str) -> bool:
        values = self.score(score)
        return bool(((values == 0) | (values == 1) | np.isnan(values)).all())

    def check(self, name: str) -> Floats:
        """One check's verdicts, in the form of `passed`."""
        if name not in self.marks:
            known = ", ".join(self.marks.names[:20]) or "none"
            raise BadQuery(f"There is no check “{name}”. The checks are: {known}.")
        return self.marks.column(name, lambda mark: _PASSED.get(mark.outcome))

    def _column(self, name: str) -> Any:
        return self._replaced[name] if name in self._replaced else getattr(self.columns, name)

    @kept
    def _levels_of_distinct(self, factor: str) -> Levels:
        values = [item.get(factor) for item in self.factors.distinct]
        return Levels.of(np.arange(len(values)), values, self.preferences.order(factor))


def is_derived(factor: str) -> bool:
    return factor == "route" or factor.startswith("model.")


class _Latest:
    """The last load of some runs, which the readers of a changing experiment share."""

    def __init__(self, slug_by_run: dict[int, str]) -> None:
        self.slug_by_run = slug_by_run
        self.lock = threading.Lock()
        self.read: dict[int, segments.Read] = {}
        self.results: Results | None = None
        self.revisions: object = None
        self.begun = 0.0

    @property
    def nbytes(self) -> int:
        # Several runs are held both apart and joined.
        return results.nbytes * min(len(self.read), 2) if (results := self.results) else 0

    def as_of(self, revisions: object) -> Results:
        asked = time.monotonic()
        with self.lock:
            # A load that began while this reader waited is at least as new as it asked for.
            if self.results is None or (revisions != self.revisions and self.begun <= asked):
                begun, self.results = time.monotonic(), None
                for run in self.slug_by_run:
                    self.read[run] = segments.read(run, self.read.get(run))
                self.results = Results(self.slug_by_run, [r.columns for r in self.read.values()])
                self.revisions, self.begun = revisions, begun
            return self.results


_loaded = Kept(MOST_BYTES)


def load(*experiments: Experiment, run_id: int | None = None) -> Results:
    """The verdicts on view, or one experiment's in another run. Kept until something changes."""
    slug_by_run = {run_id or e.current_run.pk: e.slug for e in experiments}
    key = tuple(slug_by_run.items())
    latest = _loaded.get(key, lambda: _Latest(slug_by_run))
    results = latest.as_of([experiment.revision for experiment in experiments])
    # Weighed again, with all that earlier requests have worked out from it.
    _loaded.put(key, latest)
    return results
