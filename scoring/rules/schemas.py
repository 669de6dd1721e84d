"""JSON Schema for users' schemas: nothing is fetched, patterns run on re2, and work is bounded."""

import json
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from jsonschema import Draft7Validator, Draft201909Validator, Draft202012Validator, validators
from jsonschema.exceptions import SchemaError, ValidationError, best_match
from referencing import Registry
from referencing.exceptions import Unresolvable

from scoring.rules.base import Undecidable, quote
from scoring.rules.matching import compile_pattern
from scoring.values import excerpt

MAX_STEPS = 100_000
_DRAFTS = (Draft7Validator, Draft201909Validator, Draft202012Validator)
_steps: ContextVar[int] = ContextVar("steps")

Keyword = Callable[[Any, Any, Any, Any], Any]


@lru_cache(maxsize=64)
def compile_schema(text: str) -> Callable[[Any], str | None]:
    """A function that gives a value's main violation of the schema, if it has any."""
    schema = json.loads(text)
    if not isinstance(schema, dict):
        raise Undecidable("`schema` must be an object")
    # Wherever jsonschema meets `$schema` it returns to its own keywords, and so to Python's `re`.
    named = str(schema.pop("$schema", "")).rstrip("#")
    schema.pop("$id", None)
    by_name = {draft.META_SCHEMA["$id"].rstrip("#"): draft for draft in _DRAFTS}
    draft: Any = by_name.get(named, Draft202012Validator)
    try:
        draft.check_schema(schema, format_checker=None)
    except SchemaError as error:
        raise Undecidable(f"the schema is not valid: {_describe(error)}") from None
    _require_supported(schema)
    validator = _confined(draft)(schema, registry=Registry())

    def violation(value: Any) -> str | None:
        _steps.set(0)
        try:
            error = best_match(validator.iter_errors(value))
        except Unresolvable as missing:
            raise Undecidable(f"the schema has nothing at {quote(missing.ref)}") from None
        except RecursionError:
            raise Undecidable("the schema refers to itself without end") from None
        except Undecidable:
            raise
        except Exception as fault:  # a `$ref` can point at something that is no schema
            raise Undecidable(f"the schema cannot be applied ({type(fault).__name__})") from None
        return None if error is None else _describe(error)

    return violation


def _require_supported(schema: dict[str, Any]) -> None:
    keys = set()
    for key, value in _entries(schema):
        keys.add(key)
        if not isinstance(value, str):
            continue
        if key in ("$schema", "$id"):
            raise Undecidable(f"`{key}` is allowed only at the top of the schema")
        if key in ("$ref", "$dynamicRef", "$recursiveRef") and not value.startswith("#"):
            raise Undecidable(f"the schema refers to {quote(value)}; nothing outside it is read")
    if {"patternProperties", "unevaluatedProperties"} <= keys:
        raise Undecidable("a schema cannot have both patternProperties and unevaluatedProperties")


def _entries(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield key, item
            yield from _entries(item)


@lru_cache
def _confined(draft: Any) -> Any:
    def additional(validator: Any, allowed: Any, instance: Any, schema: Any) -> Any:
        patterns = schema.get("patternProperties", {})
        matched = {key: True for source in patterns for key in _keys_like(source, instance)}
        known = {"properties": matched | schema.get("properties", {})}
        return draft.VALIDATORS["additionalProperties"](validator, allowed, instance, known)

    keywords = draft.VALIDATORS | {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": additional,
    }
    extend: Any = validators.extend
    return extend(draft, {name: _counted(name, keyword) for name, keyword in keywords.items()})


def _counted(name: str, keyword: Keyword) -> Keyword:
    def counted(validator: Any, setting: Any, instance: Any, schema: Any) -> Iterator[Any]:
        size = len(instance) if isinstance(instance, list | dict | str) else 0
        # Objects cannot be sorted, so jsonschema compares every pair of them.
        paired = name == "uniqueItems" and isinstance(instance, list)
        _spend(1 + (size**2 if paired else size) // 50)
        for error in keyword(validator, setting, instance, schema) or ():
            _spend(1 + len(error.message) // 200)
            yield error

    return counted


def _spend(steps: int) -> None:
    _steps.set(_steps.get() + steps)
    if _steps.get() > MAX_STEPS:
        raise Undecidable(f"the schema takes more than the limit of {MAX_STEPS:,} steps")


def _pattern(_validator: Any, source: str, instance: Any, _schema: Any) -> Iterator[Any]:
    if isinstance(instance, str) and not compile_pattern(source).search(instance):
        yield ValidationError(f"{quote(instance)} does not match {quote(source)}")


def _pattern_properties(validator: Any, patterns: Any, instance: Any, _: Any) -> Iterator[Any]:
    for source, schema in patterns.items():
        for key in _keys_like(source, instance):
            yield from validator.descend(instance[key], schema, path=key)


def _keys_like(source: str, instance: Any) -> list[str]:
    keys = instance if isinstance(instance, dict) else ()
    _spend(len(keys))
    return [key for key in keys if compile_pattern(source).search(key)]


def _describe(error: ValidationError | SchemaError) -> str:
    place = ".".join(map(str, error.absolute_path))
    return (f"at {excerpt(place)}, " if place else "") + excerpt(error.message, 160)
