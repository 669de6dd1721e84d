"""What a picker does to a mapping. Each edit changes one place, and leaves the rest as written."""

import json
from copy import deepcopy
from typing import Any

from handoff.readers.mapping.draft import Draft, entries
from handoff.readers.mapping.draft.compose import as_condition, free_name
from handoff.readers.mapping.expressions import literal
from handoff.readers.mapping.language import (
    CHAIN_FIELDS,
    InvalidMapping,
    Mapping,
    compile_mapping,
    readings_of,
    several,
)
from handoff.readers.sources import Source
from scoring.rules.table import all_rules
from scoring.values import clean

Path = list[Any]
_GUESSED = (
    *(*CHAIN_FIELDS, "condition_name", "factors", "scores", "claimed"),
    *("total_usage", "stages", "checks"),
)
_LISTS = ("stages", "checks", "records", "group", "rerun")


def with_lists(mapping: Mapping) -> Mapping:
    """The same mapping, with a list wherever one entry or several may stand."""
    listed = deepcopy(mapping)
    for key in (*_LISTS, "readings"):
        if listed.get(key) is not None:
            listed[key] = several(listed[key])
    if listed.get("stages"):
        listed["stages"] = list(map(with_lists, listed["stages"]))
    return listed


def edited(
    mapping: Mapping, files: list[Source], path: Path, how: str, value: str, reading: int = 0
) -> Mapping:
    """`how` is one of `_VALUES` or `_ACTIONS`, `add` or `guess`. Raises InvalidMapping.

    `path` is within one reading, and the others keep their meaning.
    """
    try:
        before = with_lists(readings_of(mapping)[reading])
        after = (
            _guessed(before, files) if how == "guess" else _changed(before, files, path, how, value)
        )
        result = _with_reading(mapping, reading, before, after)
    except (LookupError, TypeError, AttributeError):
        raise InvalidMapping("that picker no longer fits the mapping") from None
    compile_mapping(result)
    cleaned: Mapping = clean(result)
    return cleaned


def _guessed(reading: Mapping, files: list[Source]) -> Mapping:
    """Only the labels, stages, verdicts and scores are guessed."""
    guess = readings_of(Draft(files).guessed_again(reading))[0]
    kept = {key: value for key, value in reading.items() if key not in _GUESSED}
    if reading.get("rerun"):
        kept["error"] = reading["error"]
    return {key: value for key, value in guess.items() if key in _GUESSED} | kept


def _changed(reading: Mapping, files: list[Source], path: Path, how: str, value: str) -> Mapping:
    result = deepcopy(reading)
    holder, key = _holder_of(result, path), path[-1]
    if how == "add" and len(path) > 1:
        holder[key].append({"name": entries.name_of(value), "output": value})
    elif how == "add":
        _add(result, files, key, value)
    elif how in _ACTIONS:
        _ACTIONS[how](holder, key, value)
    elif value.strip():
        holder[key] = _VALUES[how](value)
    else:
        _remove(holder, key)
    _tidy(result, path)
    return result


def _with_reading(mapping: Mapping, index: int, before: Mapping, after: Mapping) -> Mapping:
    """Writes back only the keys that differ. One that was shared stays with the other readings."""
    result = deepcopy(mapping)
    readings = with_lists(mapping).get("readings") or []
    own = readings[index] if readings else result
    for key in before | after:
        if key not in after:
            own.pop(key, None)
            if (shared := result.pop(key, None)) is not None:
                for other in readings:
                    if other is not own and other.get(key) is None:
                        other[key] = shared
        elif after[key] != before.get(key) or key not in before:
            own[key] = after[key]
    return result | ({"readings": readings} if readings else {})


def _holder_of(mapping: Mapping, path: Path) -> Any:
    holder: Any = mapping
    for key in path[:-1]:
        if isinstance(holder, dict) and holder.get(key) is None:
            holder[key] = {}
        holder = holder[key]
    return holder


def _add(mapping: Mapping, files: list[Source], key: str, field: str) -> None:
    if key in ("records", "group", "rerun"):
        mapping[key] = [*(mapping.get(key) or []), field]
        return
    column = entries.column_of(files, mapping, field)
    if key in ("stages", "checks"):
        present = mapping[key] = mapping.get(key) or []
        entry = entries.stage_of(column) if key == "stages" else entries.check_of(column)
        if "name" in entry:
            entry["name"] = free_name(entry["name"], [other.get("name") for other in present])
        present.append(entry)
    else:
        named = mapping[key] = mapping.get(key) or {}
        named[free_name(entries.name_of(field), list(named))] = field


def _remove(holder: Any, key: Any, _value: str = "") -> None:
    if isinstance(holder, list) or key in holder:
        del holder[key]


def _move_up(holder: Any, index: int, _value: str) -> None:
    holder.insert(max(index - 1, 0), holder.pop(index))


def _rename(holder: Any, old: str, new: str) -> None:
    new = new.strip()
    if not new or (new != old and new in holder):
        raise InvalidMapping(f"{old} needs a name of its own")
    items = list(holder.items())
    holder.clear()
    holder.update((new if name == old else name, item) for name, item in items)


def _choose_rule(check: Mapping, key: str, kind: str) -> None:
    """Options that the new rule also has are kept."""
    old = check.get(key) if isinstance(check.get(key), dict) else {}
    if kind:
        known = all_rules()[kind].keys
        check[key] = {n: v for n, v in (old or {}).items() if n in known} | {"type": kind}
    elif check.get("claimed") is None:
        raise InvalidMapping("a check without a rule needs a stored verdict; pick that first")
    else:
        _remove(check, key)
        _remove(check, "expected")


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _tidy(mapping: Mapping, path: Path) -> None:
    """Drops what the edit has left empty or without meaning, and adds what it needs."""
    for key in (*_LISTS, "factors", "scores", "claimed", "total_usage"):
        if key == path[0] and not mapping.get(key):
            _remove(mapping, key)
    if path[0] == "condition":
        mapping["condition_name"] = as_condition(mapping.get("condition"))["condition_name"]
        if not mapping["condition_name"]:
            del mapping["condition_name"]
    if path[0] == "links" and len(mapping["links"]) < 2:
        del mapping["links"]
    if path[0] in ("group", "links") and not mapping.get("group"):
        _remove(mapping, "order")
        if not mapping.get("links"):
            _remove(mapping, "across_files")
    if path[0] != "checks":
        return
    checks = mapping.get("checks", [])
    if path[2:] == ["expected"] and "expected" in (check := checks[path[1]]):
        check["rule"] = check.get("rule") or {"type": "contains"}


_VALUES: dict[str, Any] = {
    "expression": str.strip,
    "fixed": lambda text: literal(text.strip()),
    "text": str.strip,
    "lines": lambda text: [line.strip() for line in text.splitlines() if line.strip()],
    "json": _json_or_text,
}
_ACTIONS: dict[str, Any] = {
    "remove": _remove,
    "up": _move_up,
    "rename": _rename,
    "rule": _choose_rule,
}
