"""The first records of an upload's files: enough to draft and edit a mapping, and quick."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.mapping.columns import Column, columns_of
from handoff.readers.mapping.language import Plan
from handoff.readers.mapping.records import find_records
from handoff.readers.mapping.scope import Record, TooCostly
from handoff.readers.results import Unreadable
from handoff.readers.sources import Source
from scoring.values import InvalidValue, clean

_MAX_SAMPLED_BYTES = 64 * 2**20


def sample_files(files: list[Source], limit: int) -> list[Source]:
    """Files from all over the upload. Those read line by line cost the same at any size."""
    chosen = files[:: len(files) // limit + 1]
    whole = sum(source.size for source in chosen if source.suffix == ".json")
    return chosen[:: whole // _MAX_SAMPLED_BYTES + 1]


def one_of_each_name(files: list[Source]) -> list[Source]:
    """Numbers aside. A name that few files share may be a summary among the results."""
    return list({re.sub(r"\d+", "#", source.name): source for source in files}.values())


def sample_records(document: Document, plan: Plan, count: int) -> list[Record]:
    """Passes over what cannot be read: reading the file in earnest reports that."""
    records = []
    with suppress(Unreadable, InvalidValue, TooCostly):
        for record in islice(find_records([document], plan, max_rows=3 * count), count):
            if isinstance(record, Record) and is_storable(record.value):
                records.append(record)
    return records


def context_columns(records: list[Record]) -> Iterator[Column]:
    """What surrounds the records: their keys, the objects that hold them, their header."""
    for level in range(max((len(record.keys) for record in records), default=0)):
        keys = [record.keys[level] for record in records]
        if any(isinstance(key, str) for key in keys):
            yield Column(f"record_keys()[{level}]", ("key",), keys)
        under = {id(record.parents[level]): record for record in records}
        beside = [_beside(record, level) for record in under.values()]
        for column in columns_of(beside, f"parents()[{level}]"):
            if column.kind != "object":
                values = dict(zip(under, column.values, strict=True))
                each = [values[id(record.parents[level])] for record in records]
                yield Column(column.expression, column.path, each)
    headers = [record.header for record in records]
    yield from (c for c in columns_of(headers, "header()") if c.is_scalar)


def path_columns(records: list[Record]) -> Iterator[Column]:
    for back in range(1, max((len(record.path) for record in records), default=0) + 1):
        parts = [record.path[-back] if back <= len(record.path) else None for record in records]
        yield Column(f"path()[-{back}]", ("folder" if back > 1 else "file",), parts)


def _beside(record: Record, level: int) -> dict[str, Any]:
    """A holder's own fields, without the one that leads on to the record."""
    holder, inner = record.parents[level], (*record.parents, record.value)[level + 1]
    if not isinstance(holder, dict) or holder.get(record.keys[level]) is inner:
        return {}
    return {
        name: value
        for name, value in islice(holder.items(), 100)
        if not isinstance(value, list)
        if not (isinstance(value, dict) and value.get(record.keys[level]) is inner)
        if not (isinstance(value, dict) and _holds_more(value))
    }


def _holds_more(value: dict[str, Any]) -> bool:
    items = list(islice(value.values(), 20))
    return all(isinstance(item, dict | list) for item in items) and not _is_settings(items)


def _is_settings(items: list[Any]) -> bool:
    return len({tuple(item) if isinstance(item, dict) else () for item in items}) > 1


def is_storable(value: Any) -> bool:
    try:
        clean(value)
    except InvalidValue:
        return False
    return True
