"""Who wrote a text: a model, or the experimenter as an input or an answer key."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from handoff.readers.mapping.columns import Column, combinations, spread, words_of
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.reshaping import text_of

_REFERENCE = re.compile(r"[\w.:/\\=?&%@+~-]*[\d/\\][\w.:/\\=?&%@+~-]*")
_REWRITTEN = re.compile(r"[a-z]{3,}(?<!expect)(?<!retriev)(?<!provid)(?<!formatt)ed|[a-z]*written")
_SNIPPET = 40
KEY_ODDS = -6


@dataclass(frozen=True)
class Evidence:
    """`task` is what rows share if they had the same input. `labels` are taken, and no texts."""

    task: Column | None = None
    labels: tuple[Column, ...] = ()
    # False for the items of a list, where nothing is a given first text.
    is_record: bool = True

    def is_same_for_task(self, column: Column) -> bool | None:
        """None where no task comes back with the text."""
        if self.task is None:
            return None
        pairs = zip(self.task.labels, column.labels, strict=True)
        both = [(task, text) for task, text in pairs if task is not None and text is not None]
        tasks = len({task for task, _ in both})
        if not self.is_record and column.values[0] is None:
            return None  # what a run is given, its first step has
        return None if len(both) < 1.3 * tasks + 1 else len(set(both)) <= 1.05 * tasks


def with_text_in_parts(columns: list[Column]) -> list[Column]:
    """A message's content, which may be a list of parts, as one text."""
    return [
        Column(f"text({c.expression})", c.path, list(map(text_of, c.values))) if _is_parts(c) else c
        for c in columns
    ]


def _is_parts(column: Column) -> bool:
    if column.kind != "list":
        return False
    if column.path[-1:] in (("content",), ("parts",)):
        return not any(isinstance(item, dict) and "role" in item for item in column.items)
    alone = all(len(members) == 1 for members in column.members)
    inner = [x for item in column.items for x in (item if isinstance(item, list) else [item])]
    return alone and 0 < len(inner) == len(column.items) and all(isinstance(x, str) for x in inner)


def output_odds(column: Column, evidence: Evidence) -> float:
    """Above 0 for what a model wrote."""
    if column.kind not in ("text", "number") or column in evidence.labels:
        return -9
    if len(column.path) > 1 and ("." in column.path[-1] or column.filled < 0.05):
        return -9
    odds = name_odds(column)
    if column.is_json_text and odds <= 0:
        return -9
    if not column.is_prose:
        spells_outcome = v.is_text(column) and (column.is_verdict or _is_category(column))
        is_figure = v.is_number(column) and not _ends_in(column, (*v.OUTPUT, *v.ANSWER))
        if spells_outcome or is_figure or _is_reference(column):
            return odds - 2.5 if _ends_in(column, (*v.OUTPUT, *v.ANSWER)) else -9
        odds -= 0.5 if _ends_in(column, (*v.OUTPUT, *v.TEXT, *v.ROLES, *"abcd")) or odds > 2 else 2
    else:
        odds += 1
    if len(column.present) > 5 and combinations([column]) == 1 and name_odds(column) < 3:
        odds -= 3.5
    same = evidence.is_same_for_task(column)
    if same is None:
        return odds
    # A first stage is often run once for a task, and handed to every second one.
    return odds + (1.5 * column.is_prose if not same else -2 if evidence.is_record else -2.5)


def name_odds(column: Column) -> float:
    """The last word says what a field is: a prompt's response is a response."""
    words = [word for word in words_of(column.path[-1]) if not word.isdecimal()] or [""]
    outer = column.words - column.name_words
    if v.named(column, v.COUNT, v.DURATION, ("ref", "hash", "sha", "id", "path", "url", "model")):
        return -9
    if not outer.isdisjoint(("usage", "tokens", "cost")):
        return -9
    key = v.named(column, v.KEY, ("correct", "wrong")) or outer & {*v.KEY} - {"target"}
    if key and not (words[-1] in v.OUTPUT and words[0] == "target"):
        return KEY_ODDS
    if v.named(column, v.ERROR, ("config", "template", "timestamp")) or "config" in outer:
        return -5
    if words[-1] in v.OUTPUT or words[0] in v.OUTPUT:
        return 3.6 if v.says(column, v.ROLES, v.STAGE) else 3
    if outer and outer <= {*v.TASK}:
        return -2.4
    if any(map(_REWRITTEN.fullmatch, words)) and not v.named(column, v.HANDOFF, v.RECEIVED):
        return 2.6
    if v.named(column, v.INPUT, ("observation",)):
        return -3
    if v.named(column, v.ROLES, ("handoff",)) or (column.words & {*v.ROLES, *v.STAGE}):
        return 2.6 if v.named(column, v.OUTPUT, v.TEXT) and len(column.words) > 1 else 1.2
    is_aside = not outer.isdisjoint((*v.DETAIL_LIST, *v.ASIDE))
    if is_aside or v.named(column, v.GIVEN, v.ASIDE, v.FACTS, v.PLANTED):
        return -2.4
    return 1 if v.named(column, v.TEXT, v.OUTPUT) else -0.9 if v.named(column, v.START) else 0


def outputs_among(
    columns: list[Column], evidence: Evidence, has_lists: bool = False
) -> list[Column]:
    """`has_lists`: some of the record's texts are in lists, which are not among the columns."""
    odds = {column: output_odds(column, evidence) for column in columns}
    outputs = [column for column in columns if odds[column] > 0]
    if not outputs and not has_lists:
        if not evidence.is_record:
            return [c for c in columns if odds[c] > -3 and name_odds(c) >= 3 - 3 * c.is_prose][:1]
        # Where no text differs between a task's runs, being the same says nothing.
        return outputs_among(columns, Evidence(None, evidence.labels)) if evidence.task else []
    has_key = any(name_odds(column) == KEY_ODDS and not column.is_verdict for column in columns)
    if has_key or not evidence.is_record:
        return outputs
    return [
        c
        for c in outputs
        if not _is_key(c, outputs, has_lists) or evidence.is_same_for_task(c) is False
    ]


def _is_key(column: Column, outputs: list[Column], has_lists: bool) -> bool:
    """Beside a reply, a plain `answer` is the right one: a short one, or one that comes first."""
    if column.name_words not in ({"answer"}, {"answers"}, {"solution"}):
        return False
    later = outputs[outputs.index(column) + 1 :]
    if column.is_prose:
        return any(name_odds(other) >= 2.6 for other in later)
    return has_lists or any(name_odds(other) >= 2.6 for other in outputs)


def starting_text(
    columns: list[Column], evidence: Evidence, outputs: list[Column]
) -> Column | None:
    given = [c for c in columns if c.is_prose and c not in outputs and len(c.path) <= 2]
    given = [c for c in given if not v.says(c, v.KEY, ("system", "template"), v.ROLES, v.JUDGE)]
    varied = [c for c in given if len(c.levels) > 1] or given
    same = [c for c in varied if evidence.is_same_for_task(c) and not v.says(c, v.ASIDE, v.ANSWER)]
    return v.best(varied, v.START, v.is_text) or next(iter(same), None)


def texts_in(value: Any) -> Iterator[str]:
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict | list):
            pending += reversed(item.values() if isinstance(item, dict) else item)


def comes_back(written: list[Any], received: list[Any]) -> bool:
    """Whether, row by row, the middle of one text is mostly found inside the other."""
    pairs = [
        (text, other)
        for text, other in spread(list(zip(written, received, strict=True)), 40)
        if isinstance(text, str) and isinstance(other, str) and len(text) > 8 and other
    ]
    found = sum(_middle(text) in other for text, other in pairs)
    return found * 2 > len(pairs)


def _middle(text: str) -> str:
    start = max(len(text) - _SNIPPET, 0) // 2
    return text[start : start + _SNIPPET].strip()


def _ends_in(column: Column, names: tuple[str, ...]) -> bool:
    words = [word for word in words_of(column.path[-1]) if not word.isdecimal()]
    return bool(words) and (words[-1] in names or (words[0] in names and v.named(column, v.TEXT)))


def _is_category(column: Column) -> bool:
    return len(column.levels) <= 6 and len(column.present) > 3 * len(column.levels)


def _is_reference(column: Column) -> bool:
    return all(len(str(x)) > 15 and _REFERENCE.fullmatch(str(x)[:300]) for x in column.probe)
