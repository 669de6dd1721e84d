"""A rule as a question for a person.

People judge what a rule is meant to find. Told its letter, they would repeat its errors.
"""

from collections.abc import Callable
from typing import Any

from scoring.rules.table import all_rules, kind_of
from scoring.values import as_text

Spec = dict[str, Any]


def in_words(spec: Spec) -> str:
    """Yes is a pass. Empty where there is no rule."""
    kind = kind_of(spec)
    if kind in _QUESTIONS:
        return _QUESTIONS[kind](spec)
    summary = all_rules()[kind].summary if kind in all_rules() else ""
    options = [f"{name}: {as_text(value)}" for name, value in spec.items() if name != "type"]
    return f"{summary} {'; '.join(options)}".strip()


def _text(spec: Spec, name: str) -> str:
    return as_text(spec.get(name)) or ""


def _sought(spec: Spec) -> str:
    sought = spec.get("values", spec.get("value"))
    joint = " and " if _text(spec, "match").lower() == "all" else " or "
    listed = sought if isinstance(sought, list) else [sought]
    return joint.join(f"“{as_text(each) or ''}”" for each in listed)


def _bounds(spec: Spec) -> str:
    least, most = _text(spec, "min"), _text(spec, "max")
    if least and most:
        return f"{least} to {most}"
    return f"at least {least}" if least else f"at most {most}"


def _number(spec: Spec) -> str:
    tolerance = _text(spec, "tolerance")
    leeway = f", give or take {tolerance}" * bool(tolerance.strip("0."))
    return f"Does it give the number {_text(spec, 'value')}{leeway}?"


def _json(spec: Spec) -> str:
    path, value, schema = (_text(spec, name) for name in ("path", "value", "schema"))
    field = (f" in which {path} is {value}" if value else f" with {path}") if path else ""
    whole = f" equal to {value}" * bool(value and not path)
    return f"Does it hold JSON{field}{whole}{f', fitting the schema {schema}' * bool(schema)}?"


def _similarity(spec: Spec) -> str:
    other = "the task" if _text(spec, "to").lower() == "first_input" else _sought(spec)
    return f"On a scale of 0 to 1, is its overlap with {other} {_bounds(spec)}?"


def _judge(spec: Spec) -> str:
    reference = _text(spec, "reference")
    return _text(spec, "question") + f" (A right answer: “{reference}”)" * bool(reference)


_QUESTIONS: dict[str, Callable[[Spec], str]] = {
    "contains": lambda spec: f"Does it say {_sought(spec)}?",
    "absent": lambda spec: f"Does it avoid saying {_sought(spec)}?",
    "equals": lambda spec: f"Is its answer {_sought(spec)}?",
    "states": lambda spec: f"Does it say, in any words, {_sought(spec)}?",
    "fact": lambda spec: f"Does it give {_sought(spec)}, in any form?",
    "number": _number,
    "regex": lambda spec: f"Does any of it match the pattern {_text(spec, 'pattern')} ?",
    "length": lambda spec: f"Is it {_bounds(spec)} {_text(spec, 'unit') or 'words'} long?",
    "json": _json,
    "similarity": _similarity,
    "judge": _judge,
}
