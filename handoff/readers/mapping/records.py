"""Finds each chain's source in a file: nested items, groups of rows, or paths through a tree."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

from handoff.readers.delimited import table_rows
from handoff.readers.documents import Document
from handoff.readers.mapping.expressions import Expression
from handoff.readers.mapping.language import Plan, expressions_of
from handoff.readers.mapping.scope import MAX_STEPS, Record, Scope, TooCostly
from handoff.readers.results import Entry, Problem
from scoring.values import MAX_DEPTH, InvalidValue, as_name, as_number, excerpt, unexpected

# Walking a whole document may take more than mapping one record of it.
_DOCUMENT_STEPS = 5 * MAX_STEPS
_FEW_RECORDS = 10_000


def selects(globs: list[str], path: str) -> bool:
    """Globs match the end of a path, in any case; one that starts with ! leaves files out."""

    def matches(glob: str) -> bool:
        return fnmatchcase(f"/{path.lower()}", f"*/{glob.lower().removeprefix('./')}")

    wanted = [glob for glob in globs if not glob.startswith("!")]
    return (not wanted or any(map(matches, wanted))) and not any(
        matches(glob[1:]) for glob in globs if glob.startswith("!")
    )


def path_parts(path: str) -> list[str]:
    return [*PurePosixPath(path).parent.parts, PurePosixPath(path).stem]


def items_of(value: Any, key: str) -> Iterable[tuple[Any, Any]]:
    """The keys and values of an object, or the indexes and items of a list."""
    if isinstance(value, dict):
        return value.items()
    if value is not None and not isinstance(value, list):
        raise unexpected(value, key, "a list or an object")
    return enumerate(value or [])


def scope_of(record: Record, steps: int = MAX_STEPS) -> Scope:
    return Scope(record, steps, record.keys[-1] if record.keys else None)


def key_of(parts: list[Expression], scope: Scope) -> tuple[str | None, ...]:
    values = [part.evaluate(scope.record.value, scope) for part in parts]
    scope.spend_on(values)
    return tuple(map(as_name, values))


def find_records(
    document: Document, plan: Plan, max_rows: int | None = None
) -> Iterator[Record | Problem]:
    """Streams, unless rows are grouped; `max_rows` then makes do with the start of the file."""
    records = _ungrouped(document, plan)
    if plan.get("group"):
        return _grouped(records, plan, document.source.path, max_rows)
    return records


def _ungrouped(document: Document, plan: Plan) -> Iterator[Record | Problem]:
    file = document.source.path
    path = path_parts(file)
    steps = plan.get("records", [])
    for entry in _top_level(document, plan):
        if isinstance(entry, Problem):
            yield entry
            continue
        top = Record(entry.data, path, entry.where)
        found = _descend(top, steps, file)
        if "tree" in plan:
            found = (leaf for root in found for leaf in _tree_paths(root, plan["tree"], file))
        limit = _FEW_RECORDS
        for count, item in enumerate(found):
            if count == _FEW_RECORDS:
                limit = _size(entry.data)
            if count > limit:
                raise TooCostly("records gives more records than the file has values")
            if item is not None:
                yield item


def _top_level(document: Document, plan: Plan) -> Iterator[Entry | Problem]:
    """Rows, lines and the items of an array are all alike, unless `records` takes the array."""
    if document.is_table:
        names = {name for expression in expressions_of(plan) for name in expression.field_names}
        yield from table_rows(document, names)
        return
    steps = plan.get("records")
    takes_array = steps and steps[0].text.lstrip().startswith(("@", "["))
    for entry in document.entries():
        if isinstance(entry, Entry) and isinstance(entry.data, list) and not takes_array:
            prefix = f"{entry.where}, " if entry.where else ""
            yield from (Entry(item, f"{prefix}[{i}]") for i, item in enumerate(entry.data))
        else:
            yield entry


def _descend(
    record: Record, steps: list[Expression], file: str
) -> Iterator[Record | Problem | None]:
    """None stands for a step that was taken, so that dead ends count as work too."""
    if not steps:
        yield record
        return
    step = steps[0]
    try:
        found = step.evaluate(record.value, scope_of(record, _DOCUMENT_STEPS))
        items = items_of(found, step.key)
    except InvalidValue as error:
        yield Problem(file, record.where, str(error))
        return
    if found is None and record.where:
        yield Problem(file, record.where, f"{step.key}: nothing at {excerpt(step.text)}")
    yield None
    stem = ", ".join(filter(None, [record.where, "" if step.text == "@" else excerpt(step.text)]))
    parents = (*record.parents, record.value)
    for key, item in items:
        where = f"{stem}[{excerpt(as_name(key) or '')}]"
        yield from _descend(
            Record(item, record.path, where, (*record.keys, key), parents), steps[1:], file
        )


def _tree_paths(
    root: Record | Problem | None, children_of: Expression, file: str
) -> Iterator[Record | Problem | None]:
    if not isinstance(root, Record):
        yield root
        return
    pending = [replace(root, rows=[root.value])]
    leaves = 0
    while pending:
        branch = pending.pop()
        nodes = branch.rows or []
        scope = scope_of(branch)
        try:
            if len(nodes) > MAX_DEPTH:
                raise InvalidValue(f"tree: deeper than the limit of {MAX_DEPTH} levels")
            found = children_of.evaluate(nodes[-1], scope)
            children = [child for _, child in items_of(found, "tree")]
        except InvalidValue as error:
            yield Problem(file, root.where, str(error))
            return
        links = branch.children | {slot for slot, value in scope.reads if value is found}
        pending += [replace(root, rows=[*nodes, c], children=links) for c in reversed(children)]
        if children:
            yield None
        else:
            leaves += 1
            where = f"{root.where}, leaf {leaves}".removeprefix(", ")
            yield replace(branch, where=where, children=links)


def _grouped(
    rows: Iterator[Record | Problem], plan: Plan, file: str, max_rows: int | None
) -> Iterator[Record | Problem]:
    """A group's own value has, for each field, the last value that any of its rows gives."""
    groups: dict[tuple[str | None, ...], list[tuple[tuple[float, str], Record]]] = {}
    for count, row in enumerate(rows):
        if count == max_rows:
            break
        if isinstance(row, Problem):
            yield row
            continue
        try:
            if not isinstance(row.value, dict):
                raise unexpected(row.value, "row", "an object")
            scope = scope_of(row)
            key = key_of(plan["group"], scope)
            if not any(key):
                raise InvalidValue("group: the row has no value to be grouped by")
            rank = _rank(key_of([plan["order"]], scope)[0]) if "order" in plan else (0.0, "")
            groups.setdefault(key, []).append((rank, row))
        except InvalidValue as error:
            yield Problem(file, row.where, str(error))
    tied = [rows for rows in groups.values() if len({rank for rank, _ in rows}) < len(rows)]
    if tied and "order" in plan:
        message = (
            f"groups with two rows at the same place in their order: {len(tied):,}; "
            "if those are different chains, add the field that tells them apart to group"
        )
        yield Problem(file, tied[0][0][1].where, message, "note")
    for members in groups.values():
        values = [row.value for _, row in sorted(members, key=lambda member: member[0])]
        merged = dict.fromkeys(values[0]) | {
            name: item for value in values for name, item in value.items() if item is not None
        }
        yield replace(members[0][1], value=merged, rows=values)


def _rank(label: str | None) -> tuple[float, str]:
    """Numbers in numeric order, then text."""
    if label is None:
        raise InvalidValue("order: the row has no value to be ordered by")
    try:
        return as_number(label, "order") or 0.0, ""
    except InvalidValue:
        return float("inf"), label


def _size(value: Any) -> int:
    scope = Scope(Record(value, []), steps_left=2**62)
    scope.spend_on(value)
    return 2 * (2**62 - scope.steps_left) + _FEW_RECORDS
