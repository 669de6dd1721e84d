"""What varied by design: the task, model, condition, other factors and repeat.

A designed factor crosses the tasks evenly and tells apart runs that are otherwise alike. An
outcome does neither, whatever it is called.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from handoff.readers.mapping.columns import Column, combinations
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.places import essence

MAX_LEVELS = 40
_MAX_FACTORS = 8
_NAMING = (*v.ID, "name", "label", "slug", "title")
_OUTCOMES = (
    *(*v.VERDICT, *v.LESSER_VERDICT, *v.SCORE, *v.OUTPUT, *v.ANSWER, *v.DURATION, "tokens"),
    *("final", "detected", "failure", "finish", "stop", "status", "cost", "usage", "gold"),
)
_KINDS = ("type", "category", "kind", "hash", "sha")
_PLANTED = ("error", "fault", "inject", "injection", "corrupt", "corruption", "perturb")


@dataclass
class Design:
    task: Column | None = None
    model: Column | None = None
    repeat: Column | None = None
    # The first is the condition.
    factors: list[Column] = field(default_factory=list)
    # Columns that were not taken, but that could be what varied.
    rivals: list[Column] = field(default_factory=list)

    @property
    def varied(self) -> list[Column]:
        return [*filter(None, [self.model]), *self.factors]

    @property
    def columns(self) -> list[Column]:
        return [*filter(None, [self.task, self.repeat]), *self.varied]


def design_of(fields: list[Column], places: list[Column], within: Sequence[Column] = ()) -> Design:
    """`places` are keys, folders and parts of names. `within` tell a run's own rows apart."""
    fields = [c for c in fields if c.is_scalar and c not in within]
    places = [c for c in places if c.is_scalar and c not in within]
    design = Design(model=_model(fields, places))
    repeats = _repeats(fields, places)
    tasks = [c for c in (*fields, *places) if c is not design.model and c not in repeats]
    ranked = [(_task_odds(c, c in places, places), c) for c in tasks]
    ranked = [pair for pair in ranked if pair[0] > 4.5 and pair[1] not in places] or ranked
    odds, task = max(ranked, key=lambda pair: pair[0], default=(0.0, None))
    design.task = task if odds > 2 else None
    held = [*filter(None, [design.task]), *within]
    settings = [c for c in fields if _may_be_set(c)]
    candidates = [c for c in (*settings, *places) if c not in (*design.columns, *repeats)]
    for column in sorted(candidates, key=lambda c: _turn(c, c in places)):
        if not 1 < combinations([column]) <= MAX_LEVELS * (1 + (column in places)):
            continue
        taken = _is_place_factor if column in places else _is_factor
        if len(design.factors) < _MAX_FACTORS and taken(column, design, held):
            design.factors.append(column)
        elif (
            column in places
            or _is_even(column, design.task)
            or (v.named(column, v.FACTOR) and column.filled > 0.5)
        ):
            design.rivals.append(column)
    _drop_implied(design, held, places)
    told = [*held, *design.varied]
    unused = [c for c in places if c not in design.columns and not _essence(c).levels]
    design.repeat = next((c for c in (*repeats, *unused) if not c.follows_from(told)), None)
    return design


def is_condition(column: Column) -> bool:
    return (
        v.named(column, v.CONDITION)
        and column.filled > 0.5
        and column.name_words
        <= {*(*v.CONDITION, *_NAMING, "handoff", "experimental", "prompt", "type")}
    )


def _model(fields: list[Column], places: list[Column]) -> Column | None:
    def fits(column: Column) -> bool:
        few = len(column.levels) <= MAX_LEVELS or v.are_models(column.levels)
        return v.is_text(column) and column.is_label and few and column.filled > 0.3

    own = [c for c in fields if fits(c) and not v.says(c, v.JUDGE, ("embedding", "tokenizer"))]
    whole = [c for c in own if not v.named(c, v.ROLES, v.STAGE, "abcd123")]
    named = [c for c in whole if v.best([c], v.MODEL, fits, (*_NAMING, "base", "used"))]
    spelled = [c for c in (*whole, *places) if fits(c) and v.are_models(c.levels)]
    spelled = [c for c in spelled if not is_condition(c) and (c.path != ("file",) or c.levels)]
    varying = [c for c in (*named, *spelled) if len(c.levels) > 1]
    steady = [c for c in spelled if c.expression != "path()[-1]"]
    return next(iter([*named, *varying, *steady]), None)


def _repeats(fields: list[Column], places: list[Column]) -> list[Column]:
    """Those with fewest levels first: a trial's number says more than its random seed."""
    named = [
        column
        for column in fields
        if column.is_label and column.kind != "boolean" and not v.named(column, ("sample",))
        if v.best([column], v.REPEAT, v.is_label, _NAMING)
        if v.is_number(column) or not v.named(column, ("run",))
    ]
    numbered = [c for c in places if all(v.has(x, v.REPEAT[:7]) for x in c.levels)]
    numbered = [c for c in numbered if not _essence(c).levels]
    return sorted([*named, *numbered], key=lambda column: len(column.levels))


def _task_odds(column: Column, is_place: bool, places: list[Column]) -> float:
    levels, words = column.levels, column.name_words
    if not levels or column.kind == "boolean" or any("." in x for x in _numbers(column)):
        return 0
    is_figure = v.is_number(column) and not (words <= {*v.TASK, *v.ID} or v.named(column, v.ID[:6]))
    if is_place:
        odds = _place_task_odds(column, places)
    elif v.says(column, _OUTCOMES, v.ROLES[2:], v.COUNT[:4]) and not v.named(column, v.ID[:1]):
        return 0
    elif column.is_prose:
        odds = 2.1 if v.named(column, v.START, v.TASK[:-1]) else -1.0 - 9 * column.is_json_text
        odds -= 2 * v.says(column, ("system", "template"), v.KEY)
    elif is_figure or v.named(column, v.CONDITION, v.STAGE, _KINDS):
        return 0
    elif v.named(column, v.TASK):
        odds = 3.0 if v.named(column, v.ID) else 2.5 if words <= {*v.TASK, *_NAMING} else 1.0
    elif v.named(column, v.CHAIN, ("uuid", "timestamp", "date", "request", "call", "parent")):
        odds = -2.0
    elif v.named(column, _NAMING, ("file", "filename", "target")):
        odds = 2.2 if v.named(column, v.ID[:1]) or words <= {*v.ID} else 1.0
    else:
        odds = -1.0 if v.is_text(column) and len(levels) > 7 else -9
    counts = Counter(filter(None, column.labels)).values()
    comes_back = (sum(n for n in counts if n > 1) / sum(counts)) ** 2 * (len(levels) > 1)
    fineness = 0.35 * math.log2(min(len(levels), 256))
    return odds + 1.6 * comes_back + fineness - 3 * (1 - column.filled)


def _place_task_odds(column: Column, places: list[Column]) -> float:
    levels = column.levels
    if len(levels) < 2 or v.are_models(levels) or any(v.has(x, v.BASELINE[:5]) for x in levels):
        return 2.0 if column.is_prose else -9
    numbered = all(any(map(str.isdecimal, x)) for x in levels) and bool(_essence(column).levels)
    # A key or name is a task's only if it is as fine as the runs: no level holds a list of them.
    is_finest = combinations(places) * 8 > len(column.values)
    if not is_finest or (column.path == ("folder",) and len(levels) < 8):
        return -9
    return 2.2 if column.is_prose or len(levels) > 12 else 1.2 if numbered else -1.5


def _numbers(column: Column) -> set[str]:
    return column.levels if v.is_number(column) else set()


def _may_be_set(column: Column) -> bool:
    is_long = column.is_prose and not v.named(column, v.CONDITION[:8], ("persona",))
    is_outcome = v.named(column, _OUTCOMES) and not v.named(column, v.MODEL, ("max", "budget"))
    is_setting = v.named(column, v.FACTOR[:20], ("ratio", "rate")) and not column.is_verdict
    return not is_long and (not is_outcome or is_setting) and not v.named(column, ("timestamp",))


def _turn(column: Column, is_place: bool) -> tuple[int, int]:
    """The named condition goes first; then coarse before fine, so that parts beat wholes."""
    if is_place:
        return (3 if column.path[0] == "key" else 4), len(column.levels)
    if is_condition(column):
        return 0, min(v.CONDITION.index(w) for w in column.name_words.intersection(v.CONDITION))
    if v.says(column, _PLANTED) and v.named(column, v.STAGE[:3]):
        return 1, 0
    return (2 if v.named(column, v.FACTOR, v.MODEL) else 5), len(column.levels)


def _is_factor(column: Column, design: Design, held: list[Column]) -> bool:
    if column.follows_from(design.varied) and not (is_condition(column) and not design.factors):
        return False
    named = _turn(column, False)[0] < 5
    told = [*held, *design.varied]
    if combinations([*told, column]) > 1.08 * combinations(told):
        evenness = _evenness(column, design.task)
        firm = _turn(column, False)[0] < 2 or _comes_in_blocks(column)
        return firm or evenness > (0.6 if named else 0.85)
    if design.task and not column.follows_from([design.task]):
        return is_condition(column)
    # Each task has one level: a way to sort tasks, or a design without pairs.
    if column.filled < 0.9 or len(column.levels) * 2 > len(column.values):
        return is_condition(column)
    if named and v.is_text(column):
        return True
    regular = _is_even(column, None) or _comes_in_blocks(column)
    if not v.is_text(column):
        return named and regular
    return v.named(column, v.TASK_KIND) or (regular and not design.factors)


def _is_place_factor(column: Column, design: Design, _held: list[Column]) -> bool:
    """Someone chose to keep these runs apart, so they differ unless only the date or seed does."""
    plain = _essence(column)
    if plain.follows_from(design.varied):
        return False
    names_tasks = design.task and design.task.follows_from([column]) and len(design.task.levels) > 1
    return not names_tasks and (
        len(plain.levels) * 2 <= len(column.values) or len(plain.levels) < 9
    )


def _drop_implied(design: Design, held: list[Column], places: list[Column]) -> None:
    """Comparisons hold every other factor equal, so one that follows from the rest must go."""
    for column in design.factors[::-1]:
        others = [other for other in design.varied if other is not column]
        sorts_tasks = column in places or column.follows_from(held[:1])
        needed = not column.follows_from(others if sorts_tasks else [*held, *others])
        if not needed and not (is_condition(column) and column is design.factors[0]):
            design.factors.remove(column)
            design.rivals[:0] = [column] if column.follows_from(others) else []


def _essence(column: Column) -> Column:
    plain = {name: essence(name) for name in column.levels}
    return Column("", column.path, [plain.get(name or "") for name in column.labels])


def _is_even(column: Column, task: Column | None) -> bool:
    return _evenness(column, task) > 0.85


def _evenness(column: Column, task: Column | None) -> float:
    """The share of tasks in which its levels come as they do in most tasks.

    Without several runs of several tasks to go by: whether all levels come equally often.
    """
    if task is None or not 1 < len(task.levels) <= 0.75 * len(task.values):
        counts = Counter(column.labels).values()
        return float(min(counts) >= 0.98 * max(counts) and min(counts) > 3)
    by_task: dict[str | None, Counter[str | None]] = defaultdict(Counter)
    for name, level in zip(task.labels, column.labels, strict=True):
        by_task[name][level] += 1
    patterns = Counter(
        frozenset(counts if len(set(counts.values())) == 1 else counts.items())
        for counts in by_task.values()
        if len(counts) > 1
    )
    return sum(count for _, count in patterns.most_common(1)) / len(by_task)


def _comes_in_blocks(column: Column) -> bool:
    """As a loop writes it: long stretches of one level, none of them rare."""
    changes = sum(a != b for a, b in pairwise(column.labels))
    rarest = min(Counter(column.labels).values())
    return rarest >= 5 and (changes + 1) * 5 <= min(len(column.values), rarest * len(column.levels))
