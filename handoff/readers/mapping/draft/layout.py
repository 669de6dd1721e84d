"""Where a file keeps its records, and which files of an upload are alike."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.mapping.columns import Column, columns_of, words_of
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.language import compile_mapping
from handoff.readers.mapping.samples import records_a_file, sample_files, sample_records
from handoff.readers.mapping.scope import Record
from handoff.readers.sources import Source

_MAX_LEVELS = 5
_LOOK_AT = 30


@dataclass
class Family:
    """Files of one shape. `layout` is the part of a mapping that finds their records."""

    layout: dict[str, Any]
    names: set[str]
    files: list[Source] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)

    def common_names(self) -> set[str]:
        """The fields that nearly every record has."""
        counts = Counter(name for record in self.records for name in _names([record.value]))
        return {name for name, count in counts.items() if count >= 0.9 * len(self.records)}


def families_of(files: list[Source]) -> tuple[list[Family], list[Source]]:
    """The sampled files by shape, most data first, and those that repeat one as a table."""
    families: list[Family] = []
    twins = []
    # A name that few files share may be a summary among the results, so it is always looked at.
    by_pattern = {re.sub(r"\d+", "#", source.name): source for source in files}
    looked_at = {*sample_files(files), *sample_files(list(by_pattern.values()), 100)}
    chosen = sorted(looked_at, key=lambda s: (s.path.rpartition(".")[0], "json" not in s.suffix))
    count = records_a_file(len(chosen))
    for source in chosen:
        document = Document(source)
        tops = sample_records(document, {}, count)
        layout = _layout([top.value for top in tops[:_LOOK_AT]])
        records = sample_records(document, compile_mapping(layout), count) if layout else tops
        if not records:
            continue
        names = _names([record.value for record in records[:_LOOK_AT]])
        family = next((f for f in families if f.layout == layout and _alike(f.names, names)), None)
        if family is None:
            families.append(family := Family(layout, names))
        elif document.is_table and family.records[-1].path == records[0].path:
            twins.append(source)
            continue
        family.files.append(source)
        family.records += records
    return sorted(families, key=lambda f: -sum(source.size for source in f.files)), twins


def is_stage_name(name: str) -> bool:
    words = words_of(name)
    return bool(words) and (
        re.fullmatch("[A-Ha-h]", name) is not None
        or words[-1] in v.ROLES
        or (words[0] in v.STAGE and len(words) == 2)
    )


def _layout(values: list[Any]) -> dict[str, Any]:
    steps: list[str] = []
    while len(steps) < _MAX_LEVELS:
        columns = columns_of(values)
        tree = next((c for c in columns if len(c.path) == 1 and _is_recursive(c)), None)
        if tree:
            return ({"records": steps} if steps else {}) | {"tree": tree.expression}
        holder = _holder(values, columns, nested=bool(steps))
        if holder is None:
            break
        steps.append(holder.expression)
        values = _members(holder)
    return {"records": steps} if steps else {}


def _is_recursive(column: Column) -> bool:
    return any(
        isinstance(item, dict) and isinstance(item.get(column.path[0]), list)
        for item in column.items
    )


def _holder(values: list[Any], columns: list[Column], nested: bool) -> Column | None:
    """The field, or the value itself, whose items are records or lead to them."""
    itself = Column("@", (), values)
    if (nested and itself.kind == "list") or _is_keyed(itself):
        return itself if _are_records(itself, named=False) else None
    is_chain = v.best(columns, v.VERDICT, lambda c: c.is_verdict and len(c.path) == 1, beside=())
    candidates = [
        column
        for column in columns
        if len(column.path) <= 2 and not is_chain and not v.says(column, v.CHECKS)
        if column.kind == "list" or _is_keyed(column)
        if _are_records(column, named=not column.name_words.isdisjoint(v.RECORD_LIST))
    ]
    weights = {column: len(repr(column.present[0])) for column in candidates}
    heaviest = max(weights, key=weights.__getitem__, default=None)
    # Records make up most of their file; a small list beside them is a detail of one record.
    holder = next((value for value in values if isinstance(value, dict)), None)
    return heaviest if heaviest and weights[heaviest] * 3 > len(repr(holder)) else None


def _members(column: Column) -> list[Any]:
    lists = [value.values() if isinstance(value, dict) else value for value in column.present]
    return [
        item
        for items in lists
        if not isinstance(items, str | int | float)
        for item in islice(items, max(3, _LOOK_AT // len(lists)))
    ]


def _is_keyed(column: Column) -> bool:
    """An object whose keys are data, such as ids or conditions: its values are all alike."""
    if column.kind != "object":
        return False
    members = _members(column)
    keys = [key for value in column.present if isinstance(value, dict) for key in value]
    if not members or {*keys} & {*v.RECORD_LIST, *v.STAGE_LIST}:
        return False
    if all(isinstance(member, list) for member in members):
        return True
    if not all(isinstance(member, dict) for member in members):
        return False
    first = _names(members[:1])
    return all(_alike(first, _names([member])) for member in members) or all(
        isinstance(inner, dict | list) for member in members for inner in member.values()
    )


def _are_records(holder: Column, named: bool) -> bool:
    """As opposed to the stages of one record."""
    members = _members(holder)
    inner = Column("@", (), members)
    if inner.kind == "list":
        return any(isinstance(item, dict) for item in inner.items)
    if inner.kind != "object":
        return False
    if _is_keyed(inner):
        return True
    columns = [column for column in columns_of(members) if len(column.path) == 1]
    keys = {key for value in holder.present if isinstance(value, dict) for key in value}
    if any(c.kind in ("list", "object") and v.says(c, v.STAGE_LIST) for c in columns):
        return True
    if v.best(columns, (*v.TASK, *v.CONDITION, *v.CHAIN), v.is_label, beside=v.ID):
        return not holder.name_words.intersection(v.STAGE_LIST)
    has_stage = v.best(columns, v.STAGE, v.is_label, beside=(*v.ID, "name"))
    if has_stage or (keys and all(map(is_stage_name, keys))):
        return False
    if named or v.best(columns, v.VERDICT, lambda column: column.is_verdict):
        return not holder.name_words.intersection(v.STAGE_LIST)
    texts = sum(column.is_prose and not v.says(column, v.INPUT) for column in columns)
    numbered_hops = texts == 1 and all(key.isdecimal() for key in keys)
    return not holder.path and not (keys and numbered_hops)


def _names(values: list[Any]) -> set[str]:
    """Field names without their numbers; under numbered keys, the names inside."""
    names: set[str] = set()
    for value in values:
        for key, item in islice(value.items(), 200) if isinstance(value, dict) else ():
            inner = item if key.isdecimal() and isinstance(item, dict) else [key]
            names.update(re.sub(r"\d+", "#", name) for name in inner)
    return names


def _alike(first: set[str], second: set[str]) -> bool:
    return 2 * len(first & second) >= len(first | second)
