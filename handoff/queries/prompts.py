"""Which versions of a stage's instructions the chains ran with, judged from a sample of them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from handoff.queries import comparisons
from handoff.queries.kept import kept
from handoff.queries.results import Results
from handoff.store import chains
from scoring.prompts import Sampled, Version, versions
from scoring.statistics.units import Codes, renumber

MAX_CHAINS = 600
MAX_CHARACTERS = 2_500_000
_RUNS_OF_A_TASK = 2
# However long they are: a version shows only across several tasks.
_FEWEST_CHAINS = 8
_KEPT_FILTERS = 8


@dataclass(frozen=True)
class Used:
    """A version, with its chains among those read: by level of the factor, and their uploads."""

    text: str
    rows: list[int]
    levels: Counter[str]
    uploads: set[int]


@dataclass(frozen=True)
class Mixture:
    """A setting of the design that ran with several versions: their chains, by version's index."""

    levels: dict[str, str]
    counts: Counter[int]


@dataclass(frozen=True)
class Change:
    stages: list[str]
    versions: list[Used]
    mixtures: list[Mixture]


@dataclass(frozen=True)
class _Read:
    rows: list[int]
    uploads: dict[int, int]
    tasks: dict[int, Hashable]
    versions: dict[str, list[Version]]


def changes(results: Results, rows: Codes, by: str) -> tuple[list[Change], int]:
    """The instructions that bear on a comparison by this factor, and how many chains were read."""
    kept, key = _kept(results), hash(rows.tobytes())
    if (read := kept.get(key)) is None:
        if len(kept) >= _KEPT_FILTERS:
            kept.clear()
        read = kept[key] = _read(results, rows)
    alike = defaultdict(list)
    for stage, found in read.versions.items():
        alike[tuple((each.text, tuple(each.keys)) for each in found)].append(stage)
    made = (_change(results, rows, by, read, stages) for stages in alike.values())
    return list(filter(None, made)), len(read.rows)


@kept
def _kept(_results: Results) -> dict[int, _Read]:
    return {}


def _read(results: Results, rows: Codes) -> _Read:
    uploads = np.nan_to_num(results.numbers("upload_id")[rows]).astype(np.int64)
    groups, _ = renumber(uploads)
    for levels in map(results.levels, results.design(rows)):
        groups, _ = renumber(groups * (len(levels.names) + 1) + levels.codes[rows] + 1)
    picked = _in_turn(groups, results.tasks[rows])[:MAX_CHAINS]
    group_of = dict(zip(rows[picked].tolist(), groups[picked].tolist(), strict=True))
    sample = list(_loaded(results, group_of))
    return _Read(
        [each.key for each in sample],
        dict(zip(rows[picked].tolist(), uploads[picked].tolist(), strict=True)),
        {each.key: each.task for each in sample},
        versions(sample),
    )


def _in_turn(groups: Codes, tasks: Codes) -> Codes:
    """Positions in the order to read them: every group alike, and the same tasks in each."""
    shuffle = np.random.default_rng(0)
    chance = shuffle.random(len(tasks))
    task_order = np.where(tasks < 0, chance, shuffle.random(tasks.max() + 2)[tasks])
    order = np.lexsort((chance, task_order, groups))
    is_spare = _ranks(groups[order], task_order[order]) >= _RUNS_OF_A_TASK
    order = order[np.lexsort((is_spare, groups[order]))]
    return order[np.lexsort((task_order[order], _ranks(groups[order])))]


def _ranks(*sorted_keys: NDArray[Any]) -> Codes:
    """Each item's place within its run of equal keys."""
    places = np.arange(len(sorted_keys[0]))
    starts = np.any([np.diff(key, prepend=key[:1]) != 0 for key in sorted_keys], axis=0)
    return places - np.maximum.accumulate(places * starts)


def _loaded(results: Results, group_of: dict[int, int]) -> Iterator[Sampled]:
    row_of, size = {int(results.pks[row]): row for row in group_of}, 0
    for count, (pk, chain) in enumerate(chains.stream(list(row_of), chains.load), 1):
        row = row_of[pk]
        size += sum(len(call.input or "") + len(call.output) for call in chain.calls)
        first = next((call.input for call in chain.calls if call.input), None)
        task = int(results.tasks[row]) if results.tasks[row] >= 0 else (hash(first),)
        yield Sampled(row, chain, task, group_of[row])
        if size > MAX_CHARACTERS and count >= _FEWEST_CHAINS:
            return


def _change(
    results: Results, rows: Codes, by: str, read: _Read, stages: list[str]
) -> Change | None:
    found = read.versions[stages[0]]
    version_of = {row: index for index, each in enumerate(found) for row in each.keys}

    def level(name: str, row: int) -> str:
        return results.levels(name).name(int(results.levels(name).codes[row]))

    def split(names: list[str]) -> dict[tuple[str, ...], Counter[int]]:
        cells: defaultdict[tuple[str, ...], Counter[int]] = defaultdict(Counter)
        for row, index in version_of.items():
            cells[tuple(level(name, row) for name in names)][index] += 1
        return cells

    compared = [by] if by in results.varying(rows) else []
    # The models of one condition are meant to get the same instructions.
    setting = [
        n for n in dict.fromkeys([*compared, *results.design(rows)]) if n != "model" or n == by
    ]
    mixtures = [
        Mixture(dict(zip(setting, levels, strict=True)), counts)
        for levels, counts in split(setting).items()
        if len(counts) > 1
    ]
    rivals = defaultdict(set)
    if compared:
        for (_, *others), counts in split([by, *comparisons.matched_on(results, rows, by)]).items():
            rivals[tuple(others)].add(frozenset(counts))
    differs = any(len(each) > 1 for each in rivals.values())
    if not (mixtures or differs) or _goes_with_the_task(read, version_of):
        return None
    used = [
        Used(
            each.text,
            each.keys,
            Counter(level(name, row) for row in each.keys for name in compared),
            {read.uploads[row] for row in each.keys} - {0},
        )
        for each in found
    ]
    return Change(stages, used, mixtures)


def _goes_with_the_task(read: _Read, version_of: dict[int, int]) -> bool:
    """Tasks ran several times, each always with one version, and no upload explains which."""
    runs = Counter(read.tasks[row] for row in version_of)
    by_task = {(read.tasks[row], index) for row, index in version_of.items()}
    by_upload = {(read.uploads[row], index) for row, index in version_of.items()}
    is_by_upload = len(by_upload) == len(dict(by_upload))
    return len(by_task) == len(runs) < runs.total() and not is_by_upload
