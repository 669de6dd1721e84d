"""The keys of a mapping, in one table, and the check that turns its JSON into a plan."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from handoff.readers.documents import parse_json, text_encoding
from handoff.readers.mapping.expressions import Expression, did_you_mean
from handoff.readers.results import Unreadable
from scoring.format import MAX_CHECKS
from scoring.values import InvalidValue, as_list, as_object, clean, excerpt, unexpected

MAX_MAPPING_BYTES = 2**20
MAX_LEVELS = 10
MAX_GLOBS = 1_000
MAX_READINGS = 50

# As it is written.
Mapping = dict[str, Any]
# A mapping with each expression compiled, and with a list wherever one or several may stand.
Plan = dict[str, Any]
Kind = Callable[[Any, str], Any]


class InvalidMapping(ValueError):
    """The message names the mapping's key and the cause."""


def load_mapping(content: bytes | str) -> dict[str, Any]:
    """A mapping file's JSON, once it is known to be valid. A draft's doubts are no part of it."""
    if len(content) > MAX_MAPPING_BYTES:
        raise InvalidMapping(f"over the limit of {MAX_MAPPING_BYTES // 2**20} MiB for a mapping")
    try:
        mapping = parse_json(content.lstrip("\ufeff") if isinstance(content, str) else content)
    except Unreadable as error:
        raise InvalidMapping(f"{error.where}: {error}".removeprefix(": ")) from None
    compile_mapping(mapping)
    return without_doubts(clean(mapping))


def without_doubts(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if key != "doubts"}


def compile_mapping(mapping: Any) -> Plan:
    try:
        if not isinstance(mapping, dict):
            raise unexpected(mapping, "mapping", "an object")
        plan = _section(MAPPING, clean(mapping), "")
        for index, reading in enumerate(readings_of(plan)):
            _check_combinations(reading, f"readings[{index}]." if plan.get("readings") else "")
    except InvalidValue as error:
        raise InvalidMapping(str(error)) from None
    return plan


def readings_of(mapping: dict[str, Any]) -> list[dict[str, Any]]:
    """A mapping or a plan as one for each shape of file: what a reading lacks, it shares."""
    shared = {key: value for key, value in mapping.items() if key != "readings"}
    return [
        shared | {key: value for key, value in reading.items() if value is not None}
        for reading in several(mapping.get("readings") or None)
    ] or [shared]


def several(entries: Any) -> list[Any]:
    """The entries of a key that takes one, or a list of them."""
    listed = entries if isinstance(entries, list) else [entries]
    return [entry for entry in listed if entry is not None]


def expressions_of(part: Any) -> Iterator[Expression]:
    if isinstance(part, Expression):
        yield part
    elif isinstance(part, dict | list):
        for item in part.values() if isinstance(part, dict) else part:
            yield from expressions_of(item)


def _text(value: Any, key: str) -> str:
    if isinstance(value, dict | list | bool):
        raise unexpected(value, key, "text")
    return str(value)


def _encoding(value: Any, key: str) -> str:
    try:
        return text_encoding(_text(value, key))
    except Unreadable as error:
        raise InvalidValue(f"{key}: {error}") from None


def _switch(value: Any, key: str) -> bool:
    if not isinstance(value, bool):
        raise unexpected(value, key, "true or false")
    return value


def _expression(value: Any, key: str) -> Expression:
    if isinstance(value, dict | list):
        raise unexpected(value, key, "an expression, written as text")
    return Expression(key, value)


def _rule(value: Any, key: str) -> Any:
    if isinstance(value, str):
        return Expression(key, value)
    if not isinstance(as_object(value, key).get("type"), str):
        raise InvalidValue(f"{key}.type: missing; a rule has a type such as contains or number")
    return value


def _list_of(kind: Kind, limit: int, value: Any, key: str) -> list[Any]:
    if not isinstance(value, list):
        return [kind(value, key)]
    if len(value) > limit:
        raise InvalidValue(f"{key}: {len(value):,} entries, over the limit of {limit:,}")
    items = enumerate(as_list(value, key))
    return [kind(item, f"{key}[{index}]") for index, item in items if item is not None]


def _named(kind: Kind, value: Any, key: str) -> dict[str, Any]:
    items = as_object(value, key).items()
    return {name: kind(item, f"{key}.{name}") for name, item in items if item is not None}


def _values(value: Any, key: str) -> Any:
    """Names with an expression each, or one expression that gives such an object."""
    return Expression(key, value) if isinstance(value, str) else _named(_expression, value, key)


def _section(kinds: dict[str, Kind], value: Any, key: str) -> Plan:
    prefix = f"{key}." if key else ""
    for name in as_object(value, key):
        if name not in kinds:
            raise InvalidValue(f"{prefix}{excerpt(name)}: unknown key; {did_you_mean(name, kinds)}")
    return {
        name: kinds[name](item, prefix + name) for name, item in value.items() if item is not None
    }


def _expressions(*names: str) -> dict[str, Kind]:
    return dict.fromkeys(names, _expression)


_GLOBS = partial(_list_of, _text, MAX_GLOBS)
_STEPS = partial(_list_of, _expression, MAX_LEVELS)

CHAIN_FIELDS = ("id", "task", "model", "condition", "repeat", "error", "answer")
CALL_FIELDS = (
    *("role", "model", "input", "output", "handoff", "tokens_in", "tokens_out", "tokens_total"),
    *("latency_ms", "cost", "written_by", "error", "blame", "activity"),
)
STAGE: dict[str, Kind] = {
    "name": _text,
    **_expressions("name_from", "each", "when", "is_input", *CALL_FIELDS),
    "scores": _values,
}
STAGE["stages"] = partial(_list_of, partial(_section, STAGE), MAX_CHECKS)
CHECK: dict[str, Kind] = {
    "name": _text,
    "stage": _text,
    **_expressions("name_from", "stage_from", "each", "when", "expected"),
    **_expressions("carried", "observe", "claimed"),
    "rule": _rule,
}
JOIN: dict[str, Kind] = {"files": _GLOBS, "records": _STEPS, "key": _STEPS, "on": _STEPS}
READING: dict[str, Kind] = {
    "description": _text,
    "experiment": _text,
    "condition_name": _text,
    "files": _GLOBS,
    "encoding": _encoding,
    "records": _STEPS,
    "fill": partial(_list_of, _text, MAX_GLOBS),
    "rerun": _STEPS,
    "group": _STEPS,
    "across_files": _switch,
    "links": partial(_section, _expressions("id", "parent")),
    **_expressions("header", "filter", "order", "tree", "when", *CHAIN_FIELDS),
    "joins": partial(_named, partial(_section, JOIN)),
    "factors": _values,
    "scores": _values,
    "claimed": partial(_section, _expressions("passed", "score")),
    "total_usage": partial(_section, _expressions("tokens", "grader_tokens", "latency_ms", "cost")),
    "stages": STAGE["stages"],
    "checks": partial(_list_of, partial(_section, CHECK), MAX_CHECKS),
}
MAPPING: dict[str, Kind] = READING | {
    "readings": partial(_list_of, partial(_section, READING), MAX_READINGS),
    "doubts": lambda _value, _key: None,
}
# A key that means nothing without one of some others, and what it does.
_NEEDS = {
    "order": (("group",), "sorts the rows of a group"),
    "across_files": (("group", "links"), "gathers the rows of a group"),
    "rerun": (("error",), "replaces the rows that have an error"),
}


def _check_combinations(plan: Plan, prefix: str) -> None:
    for key in ("group", "links"):
        if plan.get(key) and "tree" in plan:
            raise InvalidValue(f"{prefix}tree: a mapping has {key} or tree, not both")
    for key, (others, job) in _NEEDS.items():
        if plan.get(key) and not any(map(plan.get, others)):
            raise InvalidValue(f"{prefix}{key}: {job}, but there is no {others[0]}")
    if "links" in plan and len(plan["links"]) < 2:
        raise InvalidValue(f"{prefix}links: needs both id and parent")
    _check_stages(plan.get("stages", []), f"{prefix}stages")
    for index, check in enumerate(plan.get("checks", [])):
        if "rule" not in check and ("expected" in check or "claimed" not in check):
            raise InvalidValue(
                f"{prefix}checks[{index}].rule: missing; "
                "a check has a rule, or else only a claimed verdict"
            )
    joins = plan.get("joins", {})
    for name, join in joins.items():
        if not join.get("key"):
            raise InvalidValue(f"{prefix}joins.{name}.key: missing")
        if len(join.setdefault("on", join["key"])) != len(join["key"]):
            raise InvalidValue(f"{prefix}joins.{name}.on: must have as many parts as key")
    for expression in expressions_of(plan):
        for name in expression.joins - joins.keys():
            raise InvalidValue(f"{expression.key}: joins has nothing named {excerpt(name)}")


def _check_stages(stages: list[Plan], key: str) -> None:
    for index, stage in enumerate(stages):
        if "stages" in stage:
            if own := sorted(stage.keys() - {"each", "when", "stages"}):
                raise InvalidValue(f"{key}[{index}].{own[0]}: belongs in one of its own stages")
            _check_stages(stage["stages"], f"{key}[{index}].stages")
        elif "output" not in stage:
            raise InvalidValue(f"{key}[{index}].output: missing; say what the stage wrote")
