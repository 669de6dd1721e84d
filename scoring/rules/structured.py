"""The json rule: the text holds JSON, with a field of some value or in the shape of a schema."""

import json
from contextlib import suppress
from typing import Any, NoReturn

from scoring.records import Chain
from scoring.rules.base import Decide, Finding, Undecidable, quote
from scoring.rules.paths import compile_path, search
from scoring.rules.text import Span, Text, fold
from scoring.values import as_name, clean, excerpt, to_json


def json_field(spec: dict[str, Any], _chain: Chain) -> Decide:
    source, wanted, schema = as_name(spec.get("path")), spec.get("value"), spec.get("schema")
    path = compile_path(source) if source else None
    subject = quote(source) if source else "the JSON"
    violation = None
    if schema is not None:
        # jsonschema is slow to import, and few runs need it.
        from scoring.rules.schemas import compile_schema

        violation = compile_schema(to_json(schema))

    def decide(text: Text) -> Finding:
        if (found := _json_of(text)) is None:
            return Finding(False, "the text holds no valid JSON")
        value, span = found
        try:
            value = search(path, value) if path else value
        except Undecidable as reason:  # what the model wrote has another shape
            return Finding(False, str(reason), span)
        if path and value is None:
            return Finding(False, f"the JSON has nothing at {subject}", span)
        detail = f"{subject} is {excerpt(to_json(value))}"
        if wanted is not None and _comparable(value) != _comparable(wanted):
            return Finding(False, f"{detail}, not {excerpt(to_json(wanted))}", span)
        if violation and (fault := violation(value)):
            return Finding(False, f"{subject} breaks the schema: {fault}", span)
        return Finding(True, detail, span)

    return decide


def _json_of(text: Text) -> tuple[Any, Span] | None:
    """Tags inside the strings of a text that is all JSON are data, and no reasoning."""
    whole = (0, len(text.raw))
    if text.answer is not text.raw and (found := _json_in(text.raw)) and found[1] == whole:
        return found
    found = _json_in(text.answer)
    return found and (found[0], text.from_answer(found[1]))


def _json_in(text: str) -> tuple[Any, Span] | None:
    """The whole text, else its last code fence, else its outermost object or list."""
    spans = [(0, len(text))]
    closing = text.rfind("```")
    if closing > 0 and (opening := text.rfind("```", 0, closing)) >= 0:
        spans.append((text.find("\n", opening, closing) + 1 or opening + 3, closing))
    brackets = [(text.find(left), text.rfind(right) + 1) for left, right in ("{}", "[]")]
    brackets = sorted(span for span in brackets if span[0] >= 0)
    # A list inside a broken object, or an object inside a broken list, is not the answer.
    if len(brackets) == 2 and brackets[1][1] < brackets[0][1]:
        del brackets[1]
    for start, end in spans + sorted(brackets, key=lambda span: span[0] - span[1]):
        with suppress(ValueError, RecursionError):
            return clean(json.loads(text[start:end], parse_constant=_refuse)), (start, end)
    return None


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def _comparable(value: Any) -> Any:
    """As `equals` reads a text, so 4200, 4200.0 and "4200" are one value. Types need a schema."""
    if isinstance(value, dict):
        return {key: _comparable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_comparable(item) for item in value]
    return None if value is None else " ".join(fold(as_name(value) or "").split())
