"""What varied by design: the task, model, condition, other factors and repeat.

A designed factor crosses the tasks evenly and tells apart runs that are otherwise alike. An
outcome does neither, whatever it is called.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from handoff.readers.mapping.columns import Column, combinations
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.places import essence_of
from handoff.readers.mapping.draft.tasks import task_among

MAX_LEVELS = 40
_MAX_FACTORS = 8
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
    design.task = task_among(tasks, places)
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
    design.factors.sort(
        key=lambda c: bool(held) and not is_condition(c) and c.follows_from(held[:1])
    )
    told = [*held, *design.varied]
    design.repeat = next((column for column in repeats if not column.follows_from(told)), None)
    _add_sittings(design, places, [*told, *filter(None, [design.repeat])])
    return design


def _add_sittings(design: Design, places: list[Column], told: list[Column]) -> None:
    """The same tasks again, in files told apart by a date. A setting may have changed.

    So they stay apart, unless each condition has dates of its own: then they are its repeats.
    """
    for column in places:
        if column in design.columns or column.follows_from(told) or len(column.levels) > MAX_LEVELS:
            continue
        crosses = not any(
            other.follows_from([column]) for other in design.varied if len(other.levels) > 1
        )
        if crosses and design.task and combinations([*told, column]) > 1.3 * combinations(told):
            design.factors.append(column)
            design.rivals = [rival for rival in design.rivals if rival is not column]
            return
        if not design.repeat and not essence_of(column).levels:
            design.repeat = column


def is_condition(column: Column) -> bool:
    return (
        v.named(column, v.CONDITION)
        and column.filled > 0.5
        and column.name_words
        <= {*(*v.CONDITION, *v.NAMING, "handoff", "experimental", "prompt", "type")}
    )


def _model(fields: list[Column], places: list[Column]) -> Column | None:
    def fits(column: Column) -> bool:
        count = len(column.levels)
        few = count <= MAX_LEVELS or (
            v.are_models(column.levels) and count * 4 < len(column.values)
        )
        return v.is_text(column) and column.is_label and few and column.filled > 0.3

    own = [c for c in fields if fits(c) and not v.says(c, v.JUDGE, ("embedding", "tokenizer"))]
    whole = [c for c in own if not v.named(c, v.ROLES, v.STAGE, "abcd123")]
    named = [c for c in whole if v.best([c], v.MODEL, fits, (*v.NAMING, "base", "used"))]
    spelled = [c for c in (*whole, *places) if fits(c) and v.are_models(c.levels)]
    spelled = [
        c for c in spelled if (not is_condition(c) and not v.named(c, ("id",))) or c in named
    ]
    varying = [c for c in (*named, *spelled) if len(c.levels) > 1]
    steady = [c for c in spelled if c.expression != "path()[-1]"]
    return next(iter([*named, *varying, *steady]), None)


def _repeats(fields: list[Column], places: list[Column]) -> list[Column]:
    """Those with fewest levels first: a trial's number says more than its random seed."""
    named = [
        column
        for column in fields
        if v.best([column], (*v.REPEAT, "attempt", "iteration"), v.is_label, v.NAMING)
        if v.is_number(column) or not v.named(column, ("run",))
    ]
    numbered = [c for c in places if all(v.has(x, v.REPEAT) for x in c.levels)]
    numbered = [c for c in numbered if not essence_of(c).levels]
    return sorted([*named, *numbered], key=lambda column: len(column.levels))


def _may_be_set(column: Column) -> bool:
    is_long = column.is_prose and not v.named(column, v.CONDITION, ("persona",))
    is_outcome = v.named(column, v.OUTCOMES) and not v.named(column, v.MODEL, ("max", "budget"))
    is_outcome |= v.is_text(column) and column.is_verdict and "no" not in column.levels
    is_setting = v.named(column, v.CONDITION, ("ratio", "rate")) and not column.is_verdict
    return not is_long and (not is_outcome or is_setting) and not v.named(column, ("timestamp",))


def _turn(column: Column, is_place: bool) -> tuple[int, int]:
    """The named condition goes first; then coarse before fine, so that parts beat wholes."""
    if is_place:
        return (3 if column.path[0] in ("key", "list") else 4), len(column.levels)
    if column.filled < 0.5 and not v.says(column, _PLANTED):
        return 5, len(column.levels)
    if is_condition(column):
        return 0, min(v.CONDITION.index(w) for w in column.name_words.intersection(v.CONDITION))
    if v.says(column, _PLANTED) and v.named(column, v.STEP):
        return 1, 0
    is_result = v.says(column, ("usage", "judgment", "summary"))
    is_named = v.named(column, v.FACTOR, v.MODEL, ("handoff",)) and not is_result
    return (2 if is_named else 5), len(column.levels)


def _is_factor(column: Column, design: Design, held: list[Column]) -> bool:
    if column.follows_from(design.varied) and not (is_condition(column) and not design.factors):
        return False
    named = _turn(column, False)[0] < 5
    told = [*held, *design.varied]
    if combinations([*told, column]) > 1.08 * combinations(told):
        evenness = _evenness(column, design.task)
        firm = _turn(column, False)[0] < 2 or _comes_in_blocks(column)
        return firm or _singles_out(column, told) or evenness > (0.6 if named else 0.85)
    if design.task and not column.follows_from([design.task]):
        return is_condition(column)
    # Each task has one level: a way to sort tasks, or a design without pairs.
    if column.filled < 0.9 or len(column.levels) * 2 > len(column.values):
        return is_condition(column)
    if not named and design.task and 4 < len(design.task.levels) < len(column.levels) * 2:
        return False
    if named and v.is_text(column):
        return True
    regular = _is_even(column, None) or _comes_in_blocks(column)
    if not v.is_text(column):
        return named and regular
    return v.named(column, v.TASK_KIND) or (regular and not design.factors)


def _singles_out(column: Column, told: list[Column]) -> bool:
    """No outcome tells each of a task's runs from every other, by labels that all tasks share."""
    runs = len(column.values)
    is_shared = v.is_text(column) and len(column.levels) * 4 <= runs
    return is_shared and combinations([*told, column]) == runs >= max(1.8 * combinations(told), 16)


def _is_place_factor(column: Column, design: Design, _held: list[Column]) -> bool:
    """Someone chose to keep these runs apart, so they differ unless only the date or seed does."""
    plain = essence_of(column)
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
