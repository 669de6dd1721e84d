"""Scored chains as columns in memory. Tables, comparisons and lists all count these same rows."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from handoff.errors import BadQuery
from handoff.models import Experiment, Verdict
from handoff.models.verdicts import Marks
from handoff.queries.spellings import Spellings
from handoff.store import sql
from scoring.spellings import Alike
from scoring.statistics.intervals import range_of
from scoring.statistics.units import Codes, Floats, Mask, occurring, renumber
from scoring.values import as_name

MISSING = "(none)"
_COLUMNS = {
    "pk": "chain_id",
    "run": "run_id",
    "id": "chain__label",
    **{name: f"chain__{name}" for name in ("upload_id", "task", "repeat", "factors")},
    **{name: f"chain__{name}" for name in ("tokens", "grader_tokens", "latency_ms", "cost")},
    **{name: name for name in ("outcome", "basis", "claimed", "disagrees", "scores", "marks")},
}
# Groupable like factors, though they are not part of an experiment's design.
_LABELS = ("task", "repeat", "id", "outcome", "experiment")
_PASSED = {"pass": 1.0, "fail": 0.0}


@dataclass(frozen=True)
class Levels:
    """One factor: each chain's code (-1 where it has no value), and what the codes stand for.

    Numbers are in numeric order, and names in the order they first came.
    """

    codes: Codes
    names: list[str]
    values: list[Any]

    @classmethod
    def of(cls, codes: Codes, values: Sequence[Any]) -> "Levels":
        """Merges values that read the same, such as 1 and "1"."""
        first: dict[str, Any] = {}
        for value in values:
            if (name := as_name(value)) is not None:
                first.setdefault(name, value)
        names = list(first)
        if all(name.removeprefix("-").replace(".", "", 1).isdecimal() for name in names):
            names.sort(key=float)
        position = {name: code for code, name in enumerate(names)}
        recode = np.array([*(position.get(as_name(value) or "", -1) for value in values), -1])
        return cls(recode[codes], names, [first[name] for name in names])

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
        return sorted(occurring(self.codes[rows]).tolist(), key=lambda code: (code < 0, code))


class Objects:
    """A column of JSON objects. Most chains share theirs, so each distinct one is parsed once."""

    def __init__(self, texts: "pd.Series[Any]", shape: Any = dict) -> None:
        codes, distinct = pd.factorize(texts.fillna("{}"))
        self.codes: Codes = codes
        self.distinct: list[dict[str, Any]] = [sql.decode(text, type=shape) for text in distinct]

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for item in self.distinct for name in item))

    def used_in(self, rows: Codes) -> list[dict[str, Any]]:
        return [self.distinct[code] for code in occurring(self.codes[rows]).tolist()]

    def names_in(self, rows: Codes) -> list[str]:
        return list(dict.fromkeys(name for item in self.used_in(rows) for name in item))

    def at(self, row: int) -> dict[str, Any]:
        return self.distinct[int(self.codes[row])]

    def column(self, name: str, read: Callable[[Any], Any]) -> Floats:
        """`read` applied to each chain's value of that name; NaN where it has none."""
        return self.floats(lambda item: read(item[name]) if name in item else None)

    def names_where(self, rows: Codes, holds: Callable[[Any], Any]) -> list[str]:
        used = self.used_in(rows)
        return list(dict.fromkeys(n for item in used for n, value in item.items() if holds(value)))

    def having(self, holds: Callable[[Any], Any]) -> Mask:
        return self.floats(lambda item: any(map(holds, item.values()))) == 1

    def floats(self, read: Callable[[dict[str, Any]], Any]) -> Floats:
        """`read` applied to each chain's object; None becomes NaN."""
        return np.array([read(item) for item in self.distinct], dtype=float)[self.codes]


class Results:
    """A row for each chain, in order of import. Functions pick chains by an array of `rows`."""

    def __init__(self, slug_by_run: tuple[tuple[int, str], ...]) -> None:
        self.run_ids = [run_id for run_id, _ in slug_by_run]
        self.slugs = [slug for _, slug in slug_by_run]
        verdicts = Verdict.objects.filter(run_id__in=self.run_ids).order_by("chain_id")
        frame = pd.DataFrame(
            sql.fetch(verdicts, *_COLUMNS.values()), columns=list(_COLUMNS), dtype=object
        )
        self.factors = Objects(frame.pop("factors"))
        self.spellings = Spellings(self.run_ids)
        if self.spellings:
            runs, factors = frame["run"].to_numpy(np.int64), self.factors
            factors.codes, factors.distinct = self.spellings.merged(
                runs, factors.codes, factors.distinct
            )
            frame["task"] = self.spellings.merged_tasks(runs, frame["task"])
        self.scores = Objects(frame.pop("scores"))
        self.marks = Objects(frame.pop("marks"), Marks)
        self.frame = frame.assign(experiment=frame["run"].map(dict(slug_by_run)))
        self.pks: NDArray[np.int64] = frame["pk"].to_numpy(dtype=np.int64)
        self.everything: Codes = np.arange(len(frame))
        # Each column is worked out when it is first asked for.
        self.levels = lru_cache(256)(self._levels)
        self.numbers = lru_cache(None)(self._numbers)
        self.score = lru_cache(64)(self._score)
        self.is_binary = lru_cache(None)(self._is_binary)
        self.score_range = lru_cache(None)(lambda name: range_of(self.score(name)))
        self.check = lru_cache(64)(self._check)

    def __len__(self) -> int:
        return len(self.pks)

    @cached_property
    def passed(self) -> Floats:
        """1 for a pass, 0 for a fail, and NaN for an error or an unscored chain."""
        return np.asarray(self.frame["outcome"].map(_PASSED), dtype=np.float64)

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
    def alike(self) -> list[Alike]:
        """Levels that may be one, spelt in several ways."""
        tasks = [{"task": name} for name in self.levels("task").names]
        counted = [
            *zip(self.factors.distinct, np.bincount(self.factors.codes).tolist(), strict=False),
            *zip(tasks, np.bincount(self.tasks + 1)[1:].tolist(), strict=False),
        ]
        return self.spellings.undecided(counted)

    @cached_property
    def trials(self) -> Codes:
        """Equal for the repeats of one task at one setting of the design; -1 without a task."""
        design = [name for name in self.varying(self.everything) if not is_derived(name)]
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

    def has(self, column: str, *values: str) -> Mask:
        """Where `outcome`, `basis` or another text column is one of the values."""
        return self.levels(column).among(values)

    def varying(self, rows: Codes) -> list[str]:
        """The factors with more than one level among the rows."""
        if not len(rows):
            return []
        return [name for name in self.factor_names if np.ptp(self.levels(name).codes[rows])]

    def row_of(self, chain_pk: int) -> int | None:
        row = int(np.searchsorted(self.pks, chain_pk))
        return row if row < len(self) and self.pks[row] == chain_pk else None

    def measure(self, score: str | None) -> Floats:
        """The graded score or, for None, the verdicts."""
        return self.score(score) if score else self.passed

    def _levels(self, name: str) -> Levels:
        if name == "experiment" and len(self.slugs) > 1:
            # In the order asked for, which makes the first experiment the default baseline.
            return Levels(
                pd.Index(self.slugs).get_indexer(pd.Index(self.frame[name])), self.slugs, self.slugs
            )
        if name in self.factor_names or name == "route":
            values = [item.get(name) for item in self.factors.distinct]
            return Levels.of(self.factors.codes, values)
        if name not in (*_LABELS, "basis"):
            known = ", ".join(self.groupable[:20])
            raise BadQuery(f"There is no factor “{name}”. The factors are: {known}.")
        codes, distinct = pd.factorize(self.frame[name])
        return Levels.of(codes, list(distinct))

    def _numbers(self, column: str) -> Floats:
        """`tokens`, `cost`, `claimed` or another numeric column, with NaN where it is missing."""
        return self.frame[column].to_numpy(dtype=float, na_value=np.nan)

    def _score(self, name: str) -> Floats:
        if name not in self.scores.names:
            known = ", ".join(self.scores.names[:20]) or "none"
            raise BadQuery(f"There is no score “{name}”. The scores are: {known}.")
        return self.scores.floats(lambda scores: scores.get(name))

    def _is_binary(self, score: str) -> bool:
        values = self.score(score)
        return bool(((values == 0) | (values == 1) | np.isnan(values)).all())

    def _check(self, name: str) -> Floats:
        """One check's verdicts, in the form of `passed`."""
        if name not in self.marks.names:
            known = ", ".join(self.marks.names[:20]) or "none"
            raise BadQuery(f"There is no check “{name}”. The checks are: {known}.")
        return self.marks.column(name, lambda mark: _PASSED.get(mark.outcome))


def is_derived(factor: str) -> bool:
    return factor == "route" or factor.startswith("model.")


def load(*experiments: Experiment, run_id: int | None = None) -> Results:
    """The verdicts on view, or one experiment's in another run. Kept until something changes."""
    key = tuple(dict.fromkeys((run_id or e.current_run.pk, e.slug) for e in experiments))
    return _Kept(key).as_of([experiment.revision for experiment in experiments])


@lru_cache(maxsize=6)
class _Kept:
    """The last load of some runs, which the readers of a changing experiment share."""

    def __init__(self, slug_by_run: tuple[tuple[int, str], ...]) -> None:
        self.slug_by_run = slug_by_run
        self.lock = threading.Lock()
        self.revisions: object = None
        self.begun = 0.0

    def as_of(self, revisions: object) -> Results:
        asked = time.monotonic()
        with self.lock:
            # A load that began while this reader waited is at least as new as it asked for.
            if revisions != self.revisions and self.begun <= asked:
                begun = time.monotonic()
                self.results = Results(self.slug_by_run)
                self.revisions, self.begun = revisions, begun
            return self.results
