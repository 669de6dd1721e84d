"""Functions that turn a value into the shape that a mapping's keys can walk."""

import re
from functools import lru_cache
from typing import Any

from handoff.readers.mapping.scope import Scope
from scoring.values import as_name

_SIGNS = "_-. /|:()[]"
_HUMP = "(?<=[a-z])(?=[A-Z])"
MAX_PIVOT_LEVELS = 100


def text(scope: Scope, value: Any) -> str | None:
    """Text that a message holds in parts, without its reasoning, tool calls and images."""
    scope.spend_on(value)
    return text_of(value)


def text_of(value: Any) -> str | None:
    if isinstance(value, dict):
        inner = next((value[k] for k in ("text", "parts", "content") if value.get(k)), None)
        spoken = "tool" not in str(value.get("type")) and not value.get("thought")
        return text_of(inner) if spoken else None
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(text_of, value))) or None
    return value if isinstance(value, str) else None


def side_by_side(scope: Scope, lists: Any) -> list[dict[str, Any]] | None:
    """Lists by name, or in a list, as one list: the first item of each, then the second."""
    if not isinstance(lists, dict | list):
        return None
    pairs = lists.items() if isinstance(lists, dict) else enumerate(lists, 1)
    turned: list[dict[str, Any]] = []
    for name, items in pairs:
        scope.spend(1 + (len(items) if isinstance(items, list) else 0))
        for index, item in enumerate(items if isinstance(items, list) else []):
            if index == len(turned):
                turned.append({})
            turned[index][str(name)] = item
    return turned


def unpivot(scope: Scope, record: Any, levels: Any) -> dict[str, Any] | None:
    """The record once for each level: fields named for it lose that name, and others' fields go.

    A level for which the record has no value is left out.
    """
    if not isinstance(levels, list) or len(levels) > MAX_PIVOT_LEVELS:
        raise ValueError(f"unpivot() takes a list of up to {MAX_PIVOT_LEVELS} names")
    if not isinstance(record, dict):
        return None
    names = tuple(filter(None, map(as_name, levels)))
    views = {level: _view(scope, record, level, names) for level in names}
    return {level: view for level, (view, filled) in views.items() if filled}


def _view(
    scope: Scope, value: dict[str, Any], level: str, levels: tuple[str, ...]
) -> tuple[Any, bool]:
    scope.spend(len(value))
    shared: dict[str, Any] = {}
    own: dict[str, Any] = {}
    filled = False
    for key, item in value.items():
        named, stem = level_in(key, levels)
        if named is None and isinstance(item, dict):
            shared[key], inner = _view(scope, item, level, levels)
            filled |= inner
        elif named is None:
            shared[key] = item
        elif named == level:
            filled |= item is not None
            own |= {stem: item} if stem else item if isinstance(item, dict) else {"value": item}
            shared |= own
    return (own["value"] if [*shared] == [*own] == ["value"] else shared | own), filled


@lru_cache(maxsize=4096)
def level_in(key: str, levels: tuple[str, ...]) -> tuple[str | None, str]:
    """The longest of the levels that stands as whole words in a field's name, and the rest."""
    for level in sorted(levels, key=len, reverse=True):
        if match := re.search(rf"((?<![^\W_])|{_HUMP}){re.escape(level)}((?![^\W_])|{_HUMP})", key):
            sides = (key[: match.start()].strip(_SIGNS), key[match.end() :].strip(_SIGNS))
            return level, "_".join(filter(None, sides))
    return None, key
