"""The functions that mappings have beside JMESPath's own."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import re2

from handoff.readers.documents import parse_json
from handoff.readers.mapping import reshaping
from handoff.readers.mapping.scope import CHARACTERS_A_STEP, Scope
from handoff.readers.results import Unreadable
from scoring.rules import matching
from scoring.rules.base import Undecidable
from scoring.values import InvalidValue, as_name, as_number, as_text, as_verdict, storable

_FALSE_WORDS = {"false", "no", "0", ""}


def holds(value: Any) -> bool:
    """Whether a condition is met. A table's cells are text, so "false" there is false."""
    if isinstance(value, str):
        return value.strip().lower() not in _FALSE_WORDS
    return bool(value)


def compile_pattern(pattern: str) -> Any:
    try:
        return matching.compile_pattern(storable(pattern))
    except Undecidable as error:
        raise ValueError(str(error)) from None


def _get(scope: Scope, container: Any, key: Any) -> Any:
    scope.spend_on(key)
    if not isinstance(container, list):
        return scope.read(container, as_name(key))
    index = as_number(key, "index")
    if index is None or not -len(container) <= index < len(container):
        return None
    return container[int(index)]


def _numbered(scope: Scope, source: Any, template: Any) -> dict[str, Any] | None:
    """Keys such as hop1, hop2, hop10 in numeric order; `*` gathers each number's fields."""
    if not isinstance(template, str) or template.count("#") != 1 or template.count("*") > 1:
        raise ValueError("numbered() takes a key with # for its number, such as 'hop#_*'")
    if not isinstance(source, dict):
        return None
    scope.spend_on(list(source))
    found: dict[int, list[tuple[str, str | None]]] = {}
    for key in source:
        if parts := _numbered_parts(template, key):
            found.setdefault(parts[0], []).append((key, parts[1]))
    items: dict[str, Any] = {}
    for number, fields in sorted(found.items()):
        gathered = {name: source[key] for key, name in fields}
        items[str(number)] = gathered if "*" in template else gathered[None]
        scope.origins[id(items), str(number)] = [(id(source), key) for key, _ in fields]
    return items or None


@lru_cache(maxsize=4096)
def _numbered_parts(template: str, key: str) -> tuple[int, str | None] | None:
    wildcards = {"#": r"(?P<number>\d{1,9})", "*": "(?P<field>.+?)"}
    pattern = "".join(wildcards.get(part) or re2.escape(part) for part in storable(template))
    match = compile_pattern(pattern).fullmatch(storable(key))
    return (int(match["number"]), match.groupdict().get("field")) if match else None


def _extract(scope: Scope, value: Any, pattern: Any) -> str | None:
    scope.spend_on([value, pattern])
    compiled, text = compile_pattern(as_text(pattern) or ""), as_text(value)
    match = None if text is None else compiled.search(text)
    return match.group(min(compiled.groups, 1)) if match else None


def _concat(scope: Scope, separator: Any, *values: Any) -> str | None:
    parts = [part for value in values for part in (value if isinstance(value, list) else [value])]
    scope.spend_on([separator, parts])
    between = as_text(separator) or ""
    scope.spend(len(between) * len(parts) // CHARACTERS_A_STEP)
    texts = [text for part in parts if (text := as_text(part)) is not None]
    return between.join(texts) if texts else None


def _parse(scope: Scope, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    scope.spend(len(value) // 8)
    try:
        return parse_json(value)
    except Unreadable:
        return None


def _multiply(_scope: Scope, value: Any, factor: Any) -> float | None:
    left, right = as_number(value, "multiply()"), as_number(factor, "multiply()")
    return None if left is None or right is None else left * right


def _number(_scope: Scope, value: Any) -> float | None:
    """A verdict counts as 1 or 0, and what is neither that nor a number as missing."""
    for read in (as_number, as_verdict):
        with suppress(InvalidValue):
            found = read(value.rstrip("% ") if isinstance(value, str) else value, "")
            return None if found is None else float(found)
    return None


def _one_of(scope: Scope, value: Any, names: Any) -> bool | None:
    """Null where there is no value, so that a missing grade is not a failure."""
    scope.spend_on([value, names])
    name = as_name(value)
    wanted = names if isinstance(names, list) else [names]
    return None if name is None else name in map(as_name, wanted)


def _find(scope: Scope, items: Any, field: Any, value: Any) -> Any:
    name, wanted = as_name(field), as_name(value)
    if not isinstance(items, list) or wanted is None:
        return None
    scope.spend(len(items))
    objects = (item for item in items if isinstance(item, dict))
    return next((item for item in objects if as_name(item.get(name)) == wanted), None)


# Each takes the scope, then the expression's arguments.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "record": lambda scope: scope.record.value,
    "record_keys": lambda scope: list(scope.record.keys),
    "parents": lambda scope: list(scope.record.parents),
    "rows": lambda scope: scope.record.rows,
    "path": lambda scope: scope.record.path,
    "joined": lambda scope, name: scope.joined.get(name),
    "key": lambda scope: scope.key,
    "index": lambda scope: scope.index,
    "position": lambda scope: None if scope.index is None else scope.index + 1,
    "previous": lambda scope: scope.previous,
    "if": lambda _scope, condition, then, otherwise: then if holds(condition) else otherwise,
    "header": lambda scope: scope.record.header,
    "outer": lambda scope: scope.outer[-1] if scope.outer else None,
    "get": _get,
    "find": _find,
    "one_of": _one_of,
    "number": _number,
    "text": reshaping.text,
    "side_by_side": reshaping.side_by_side,
    "unpivot": reshaping.unpivot,
    "numbered": _numbered,
    "extract": _extract,
    "concat": _concat,
    "parse": _parse,
    "multiply": _multiply,
}
