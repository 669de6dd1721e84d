"""A stage or a check for a field that somebody picked: the likeliest reading of its values."""

import re
from contextlib import suppress
from typing import Any

from handoff.readers.mapping.columns import Column, columns_of
from handoff.readers.mapping.draft import calls, stages, texts, verdicts
from handoff.readers.mapping.expressions import Expression, literal
from handoff.readers.mapping.fields import sample_scopes
from handoff.readers.mapping.reader import MappedReader
from handoff.readers.mapping.scope import TooCostly
from handoff.readers.sources import Source
from scoring.values import InvalidValue, clean


def column_of(files: list[Source], mapping: dict[str, Any], field: str) -> Column:
    values = []
    with suppress(InvalidValue, TooCostly):
        expression = Expression("field", field)
        for scope in sample_scopes(files, MappedReader(mapping).shapes[0]):
            values.append(clean(expression.evaluate(scope.record.value, scope)))
    return Column(field, (name_of(field),), values)


def name_of(field: str) -> str:
    """The last name in an expression."""
    if field.startswith(("path()", "record_keys()")):
        return "name"
    names = re.findall(r'"((?:[^"\\]|\\.)+)"|(\w+)', field)
    return "".join(names[-1]) if names else "value"


def stage_of(column: Column) -> dict[str, Any]:
    """Whatever its name, the field is taken for a model's."""
    name = name_of(column.expression)
    if column.kind not in ("list", "object"):
        return {"name": name, "output": column.expression}
    inner = columns_of(column.values, column.expression)
    outputs = texts.outputs_among(inner, texts.Evidence(is_record=False))
    if len(outputs) == 1 and not all(c.is_prose for c in inner):
        return {"name": name, **calls.call_of(outputs[0], inner, None)}
    guess = stages.entry_for_list(Column(column.expression, ("stages",), column.values), [])
    written = [c for c in columns_of(column.items) if c.kind == "text"]
    longest = max(written, key=lambda c: len(str(c.present)), default=None)
    return guess or {"each": column.expression, "output": longest.expression if longest else "@"}


def check_of(column: Column) -> dict[str, Any]:
    field = column.expression
    if field == literal(""):
        return {"name": "check", "rule": {"type": "contains"}, "expected": field}
    if column.kind in ("list", "object"):
        members = column.inner
        as_named = Column(
            field, ("checks" if members.kind == "object" else "facts",), column.values
        )
        guesses = verdicts.listed_checks([column]) or verdicts.listed_checks([as_named])
        return guesses[0] if guesses else {"each": field, "claimed": "@"}
    if column.is_verdict and column.kind != "number":
        return {"name": name_of(field), "claimed": field}
    kind = "number" if column.kind == "number" else "contains"
    return {"name": name_of(field), "rule": {"type": kind}, "expected": field}
