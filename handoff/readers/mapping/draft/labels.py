"""Guesses a record's id, task, model, condition, repeat and other factors."""

from collections import Counter
from dataclasses import dataclass, field

from handoff.readers.mapping.columns import Column
from handoff.readers.mapping.draft import vocabulary as v

_MAX_LEVELS = 30
_MAX_FACTORS = 6
_NAMING = (*v.ID, "name", "number", "num", "no", "label", "slug")
_PER_STAGE = (*v.ROLES, *v.STAGE, *"abcdefgh123456789", "judge", "grader", "embedding")
_PLANTED = ("error", "fault", "inject", "injection", "corrupt", "corruption", "perturb")
_OUTCOMES = (
    *("final", "predicted", "detected", "failure", "finish", "stop", "judge", "answer", "eval"),
    *("evaluation", *v.CHECKS, *v.SCORE, *v.VERDICT),
)


@dataclass
class Labels:
    named: dict[str, Column] = field(default_factory=dict)
    factors: dict[str, Column] = field(default_factory=dict)

    def offer(self, key: str, column: Column | None) -> bool:
        free = key not in self.named and column not in self.named.values()
        if column and free:
            self.named[key] = column
        return bool(column and free)

    def design(self) -> list[Column]:
        chosen = [self.named.get(key) for key in ("model", "condition")]
        return [*filter(None, chosen), *self.factors.values()]

    def add_factor(self, name: str, column: Column) -> None:
        """Comparisons hold every other factor equal, so one that follows from them is left out."""
        if (
            len(column.levels) < 2
            or self.offer("condition", column)
            or column in self.named.values()
        ):
            return
        task = [self.named["task"]] if "task" in self.named else []
        implied = column.follows_from(self.design()) or column.follows_from(task)
        if not implied and len(self.factors) < _MAX_FACTORS:
            self.factors[name] = column


def guess_labels(columns: list[Column], start: Column | None) -> Labels:
    """Names say most; then keys and folders that vary; then the starting text, as the task."""
    fields = [column for column in columns if column.path and column.is_scalar]
    own = [column for column in fields if not v.says(column, _PER_STAGE)]
    labels = Labels()
    # Of several, such as a task's kind and its item, the finest is what runs are paired on.
    finest = sorted(own, key=lambda column: -len(column.levels))
    labels.offer("task", next((c for c in finest if _is_task_id(c)), None))
    labels.offer("task", v.best(own, v.TASK, v.is_label, beside=_NAMING))
    labels.offer("model", v.best(own, v.MODEL, _is_name, beside=(*_NAMING, "base", "used")))
    labels.offer("model", next((c for c in own if _names_models(c) and _is_few(c)), None))
    beside = (*_NAMING, "handoff", "experiment", "experimental", "prompt", "type")
    labels.offer("condition", v.best(fields, v.CONDITION, v.is_label, beside))
    labels.offer("repeat", v.best(own, v.REPEAT[:-1], v.is_label, beside=_NAMING))
    labels.offer("repeat", v.best(own, ("run",), lambda c: v.is_number(c) and _is_few(c), ()))
    identifiers = [c for c in own if c.name_words.intersection(v.ID) or c.words <= {*v.CHAIN}]
    identifiers = [c for c in identifiers if not c.expression.startswith(("parents", "joined"))]
    labels.offer("id", v.best(identifiers, (*v.CHAIN, *v.ID), v.is_label, beside=()))
    labels.offer("task", v.best(own, v.TASK[:3], lambda column: column.is_scalar))
    for column in fields:
        named = column.name_words.intersection(v.FACTOR) and not v.says(column, _OUTCOMES)
        stated = len(column.present) == len(column.values) and column.is_label
        if named and stated and len(column.levels) > 1 and _is_few(column):
            labels.add_factor(column.path[-1], column)
        elif v.says(column, _PLANTED) and column.name_words & {*v.STAGE[:3]} and _is_few(column):
            places = ["none" if value is None else value for value in column.values]
            planted = Column(f"not_null({column.expression}, 'none')", column.path, places)
            labels.add_factor(column.path[-1], planted)
    _label_from_places(labels, [column for column in columns if not column.path])
    for column in own:
        if _is_balanced(column, labels):
            labels.offer("condition", column)
    if "task" not in labels.named:
        identifier = labels.named.get("id")
        # An id that comes back is a task's. A long one that does not is a run's own.
        comes_back = identifier and len(identifier.levels) < len(identifier.present)
        short = identifier if identifier and max(map(len, identifier.levels)) < 20 else None
        text = start if start and (len(start.levels) > 1 or not short) else short
        if task := identifier if comes_back else text:
            labels.named["task"] = task
    return labels


def _label_from_places(labels: Labels, places: list[Column]) -> None:
    """The keys that lead to a record, and the parts of its file's path."""
    keys = [column for column in places if column.expression.startswith("record_keys")]
    parts = [column for column in places if column not in keys]
    pieces = _name_pieces(parts[0]) if parts and "condition" not in labels.named else []
    for column in [*keys, *parts[1:], *(pieces or parts[:1])]:
        varies = len(column.levels) > 1
        each_its_own = len(column.levels) == len(column.values)
        if column in keys and _are_ids(column) and not _names_models(column):
            labels.offer("id" if each_its_own else "task", column)
        elif all(map(v.REPEAT_NAME.fullmatch, column.levels)):
            labels.offer("repeat", column)
        elif _names_models(column) and (column in keys or not each_its_own):
            labels.offer("model", column)
        elif varies and each_its_own and (column not in keys or "condition" in labels.named):
            labels.offer("id", column)
        elif varies and column in keys and "condition" in labels.named:
            if not labels.offer("task", column):
                labels.add_factor("key", column)
        elif varies and column in parts[:1] and "condition" in labels.named:
            # Files of one name in several folders are one task; otherwise they are batches.
            if not labels.named["condition"].follows_from([column]):
                labels.offer("task", column)
        elif varies and "task" not in labels.named and _are_ids(column):
            labels.offer("task", column)
        elif varies and _is_few(column) and None not in column.values:
            kind = "name part" if column in pieces else "folder"
            labels.add_factor(f"{kind} 2" if kind in labels.factors else kind, column)


def _name_pieces(names: Column) -> list[Column]:
    """The parts of file names such as MODEL_CONDITION, where one of several names a model."""
    split = [str(name).split("_") for name in names.values]
    if len({len(pieces) for pieces in split}) != 1:
        return []
    columns = [
        Column(f"extract(path()[-1], '^(?:[^_]*_){{{index}}}([^_]*)')", (), list(values))
        for index, values in enumerate(zip(*split, strict=True))
    ]
    return columns if len(columns) > 1 and sum(map(_names_models, columns)) == 1 else []


def _is_balanced(column: Column, labels: Labels) -> bool:
    """A few labels that each come equally often were set by design: outcomes are never so even."""
    counts = set(Counter(column.labels).values())
    even = len(counts) == 1 and counts.pop() > 3 and len(column.levels) > 1 and _is_few(column)
    given = v.says(column, (*_OUTCOMES, *v.OUTPUT, *v.EXPECTED)) or column.is_verdict
    tasks = [labels.named["task"]] if "task" in labels.named else []
    return even and _is_name(column) and not given and not column.follows_from(tasks)


def _is_task_id(column: Column) -> bool:
    words = column.name_words
    kinds = words.intersection(v.TASK[:4])
    return bool(kinds) and v.is_label(column) and words - kinds in ({"id"}, {"key"})


def _is_name(column: Column) -> bool:
    return column.is_label and v.is_text(column)


def _are_ids(keys: Column) -> bool:
    numbered = all(any(map(str.isdecimal, key)) for key in keys.levels) and len(keys.levels) > 5
    repeats = all(map(v.REPEAT_NAME.fullmatch, keys.levels))
    return not repeats and (numbered or v.is_number(keys) or keys.is_prose or len(keys.levels) > 12)


def _is_few(column: Column) -> bool:
    return len(column.levels) <= _MAX_LEVELS


def _names_models(column: Column) -> bool:
    named = sum(bool(v.MODEL_NAME.search(level[:200])) for level in column.levels)
    return (
        _is_name(column)
        and all(len(x) < 60 for x in column.levels)
        and named * 2 > len(column.levels)
    )
