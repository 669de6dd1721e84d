"""What is done to a file's rows before they are gathered: blanks filled, and some left out."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from handoff.readers.mapping.expressions import Expression
from handoff.readers.mapping.functions import holds
from handoff.readers.mapping.language import Plan
from handoff.readers.mapping.scope import Record, Scope, scope_of
from handoff.readers.results import Problem
from scoring.values import InvalidValue, as_name

Rows = Iterator[Record | Problem]
Key = tuple[str | None, ...]


def key_of(parts: list[Expression], scope: Scope) -> Key:
    values = [part.evaluate(scope.record.value, scope) for part in parts]
    scope.spend_on(values)
    return tuple(map(as_name, values))


def prepared(rows: Rows, plan: Plan) -> Rows:
    if plan.get("fill"):
        rows = _filled(rows, plan["fill"])
    if "filter" in plan:
        rows = _filtered(rows, plan["filter"])
    if plan.get("rerun"):
        rows = _without_crashes_run_again(rows, plan["rerun"], plan["error"])
    return rows


def _filled(rows: Rows, names: list[str]) -> Rows:
    """Nothing is carried past a refused row, which may have been the one with a new label."""
    above: dict[str, Any] = {}
    for row in rows:
        if isinstance(row, Record) and isinstance(row.value, dict):
            above |= {name: row.value[name] for name in names if row.value.get(name) is not None}
            row = replace(row, value=row.value | above)
        elif isinstance(row, Problem) and row.is_refusal:
            above = {}
        yield row


def _filtered(rows: Rows, condition: Expression) -> Rows:
    left_out, file = 0, ""
    for row in rows:
        try:
            if isinstance(row, Problem) or holds(condition.evaluate(row.value, scope_of(row))):
                yield row
            else:
                left_out, file = left_out + 1, row.file
        except InvalidValue as error:
            yield Problem(row.file, row.where, str(error))
    if left_out:
        yield Problem(file, "filter", f"rows left out: {left_out:,}", "note")


def _without_crashes_run_again(rows: Rows, parts: list[Expression], error: Expression) -> Rows:
    """A crashed row waits for the end of its file, in case its run is made again."""
    crashed: dict[Key, Record] = {}
    replaced, file = 0, ""
    for row in rows:
        if isinstance(row, Problem):
            yield row
            continue
        try:
            scope, file = scope_of(row), row.file
            key = key_of(parts, scope)
            replaced += crashed.pop(key, None) is not None
            if any(key) and holds(error.evaluate(row.value, scope)):
                crashed[key] = row
            else:
                yield row
        except InvalidValue as fault:
            yield Problem(row.file, row.where, str(fault))
    yield from crashed.values()
    if replaced:
        yield Problem(
            file, "rerun", f"crashed rows that a later one replaces: {replaced:,}", "note"
        )
