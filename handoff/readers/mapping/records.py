"""Finds each chain's source in a file: nested items, groups of rows, or paths through a tree."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from handoff.readers.delimited import table_rows
from handoff.readers.documents import Document
from handoff.readers.mapping.expressions import Expression
from handoff.readers.mapping.functions import holds
from handoff.readers.mapping.groups import gathered
from handoff.readers.mapping.language import Plan, expressions_of
from handoff.readers.mapping.rows import prepared
from handoff.readers.mapping.scope import MAX_STEPS, Record, Scope, TooCostly, scope_of
from handoff.readers.results import Entry, Problem, Unreadable, problem_of
from scoring.values import MAX_DEPTH, InvalidValue, as_name, excerpt, unexpected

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


def find_records(
    documents: Iterable[Document], plan: Plan, max_rows: int | None = None
) -> Iterator[Record | Problem]:
    """Streams, unless rows are gathered; `max_rows` then makes do with the start of the files."""
    rows = (row for document in documents for row in prepared(_rows(document, plan), plan))
    if plan.get("group") or "links" in plan:
        return gathered(islice(rows, max_rows), plan)
    return rows


def _rows(document: Document, plan: Plan) -> Iterator[Record | Problem]:
    """Where chains span files, one that cannot be read must not take the others with it."""
    try:
        yield from _records_in(document, plan)
    except Unreadable as error:
        if not plan.get("across_files"):
            raise
        yield problem_of(document.source.path, error)


def _records_in(document: Document, plan: Plan) -> Iterator[Record | Problem]:
    file = document.source.path
    path = path_parts(file)
    steps = plan.get("records", [])
    header = None
    for entry in _top_level(document, plan):
        if isinstance(entry, Problem):
            yield entry
            continue
        top = Record(entry.data, path, entry.where, file=file, header=header)
        try:
            if "header" in plan and holds(plan["header"].evaluate(top.value, scope_of(top))):
                header = top.value
                continue
        except InvalidValue as error:
            yield Problem(file, entry.where, str(error))
            continue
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
        if "encoding" in plan:
            document = Document(document.source, plan["encoding"])
        yield from table_rows(document, names | {*plan.get("fill", [])})
        return
    steps = plan.get("records")
    takes_array = steps and steps[0].text.lstrip().startswith(("@", "["))
    yield from document.entries() if takes_array else document.items()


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
        keys = (*record.keys, key)
        inner = Record(item, record.path, where, keys, parents, file=file, header=record.header)
        yield from _descend(inner, steps[1:], file)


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


def _size(value: Any) -> int:
    scope = Scope(Record(value, []), steps_left=2**62)
    scope.spend_on(value)
    return 2 * (2**62 - scope.steps_left) + _FEW_RECORDS
