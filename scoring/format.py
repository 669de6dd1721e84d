"""The `handoff/1` format: JSON objects to records, and back."""

from collections.abc import Callable
from dataclasses import MISSING, fields
from string import ascii_uppercase
from typing import Any, TypeVar, cast, get_args

from scoring.memo import Memo
from scoring.records import Activity, ActivityKind, Author, Call, Chain, Check
from scoring.values import (
    InvalidValue,
    as_count,
    as_list,
    as_name,
    as_number,
    as_object,
    as_text,
    as_verdict,
    clean,
    key_of,
    storable,
    unexpected,
)

FORMAT = "handoff/1"
# The field of a chain that carries people's notes, which are kept as they were written.
NOTES = "reviewer_notes"
MAX_CALLS = 10_000
MAX_CHECKS = 1_000

# Each record's fields in the format, with the value that stands for an absent one.
_DEFAULTS: dict[type, dict[str, Any]] = {
    record: {
        f.name: f.default if f.default_factory is MISSING else f.default_factory()
        for f in fields(record)
        if f.name != "extra"
    }
    for record in (Chain, Call, Check, Activity)
}
_parsed_checks: Memo[list[Check]] = Memo()
Record = TypeVar("Record", Chain, Call, Check)
_AUTHORS = get_args(Author)
_ACTIVITY_KINDS = get_args(ActivityKind)
_NO_ERROR = {"false", "0", "null", "none", "nan", "{}", "[]"}
_CHAIN_LABELS = ("model", "condition", "task", "repeat")
_RESERVED_FACTORS = {*_CHAIN_LABELS, "route", "experiment"}
_USAGE = {"tokens": as_count, "grader_tokens": as_count, "latency_ms": as_number, "cost": as_number}


def parse_chain(data: Any) -> Chain:
    """Raises InvalidValue, naming the field, rather than guess at a value."""
    if not isinstance(data, dict):
        raise unexpected(data, "chain", "an object")
    if "calls" not in data:
        raise InvalidValue("calls: missing; a run that kept no text has an empty list")
    calls = _bounded(data["calls"], "calls", MAX_CALLS)
    factors = dict(as_object(data.get("factors"), "factors"))
    labels = {
        name: as_name(data.get(name)) or as_name(factors.pop(name, None)) for name in _CHAIN_LABELS
    }
    return Chain(
        calls=[_parse_call(call, position) for position, call in enumerate(calls)],
        id=as_name(data.get("id")),
        task=labels["task"],
        model=labels["model"],
        condition=labels["condition"],
        repeat=labels["repeat"],
        factors=_parse_factors(factors),
        error=_parse_error(data.get("error")),
        unscored_because=as_name(data.get("unscored_because")),
        answer=as_text(data.get("answer")),
        checks=_own_checks(data.get("checks")),
        claimed=_parse_claimed(data.get("claimed")),
        scores=_parse_scores(data.get("scores"), "scores"),
        total_usage=_parse_usage(data.get("total_usage")),
        track_run=clean(as_object(data.get("track_run"), "track_run")),
        extra=_unknown_fields(data, Chain),
    )


def parse_checks(data: Any) -> list[Check]:
    """Checks with distinct names: an unnamed one takes its rule's type, a repeated one a number."""
    checks: dict[str, Check] = {}
    for position, item in enumerate(_bounded(data, "checks", MAX_CHECKS)):
        path = f"checks[{position}]"
        if not isinstance(item, dict):
            raise unexpected(item, path, "an object")
        rule = clean(as_object(item.get("rule"), f"{path}.rule"))
        name = stem = as_name(item.get("name")) or as_name(rule.get("type")) or "check"
        copy = 1
        while name in checks:
            copy += 1
            name = f"{stem} ({copy})"
        checks[name] = Check(
            name=name,
            rule=rule or None,
            stage=as_name(item.get("stage")),
            carried=bool(as_verdict(item.get("carried"), f"{path}.carried")),
            claimed=as_verdict(item.get("claimed"), f"{path}.claimed"),
            observe=bool(as_verdict(item.get("observe"), f"{path}.observe")),
            extra=_unknown_fields(item, Check),
        )
    return list(checks.values())


def _own_checks(data: Any) -> list[Check]:
    """A task's checks are the same under every model and condition, so its chains share them."""
    return list(_parsed_checks.get(key_of(data), lambda: parse_checks(data)))


def dump(record: Chain | Call | Check | Activity) -> dict[str, Any]:
    """The record as `handoff/1`. Defaults are left out, so a new field changes no old dump."""
    data = {}
    for name, default in _DEFAULTS[type(record)].items():
        if (value := getattr(record, name)) != default:
            data[name] = list(map(dump, value)) if type(value) is list else value
    return data if isinstance(record, Activity) or not record.extra else data | record.extra


def restore(data: dict[str, Any], checks: list[Check]) -> Chain:
    """The inverse of `dump`. Nothing is checked again, so what was once stored always opens."""
    chain = _restored(Chain, data)
    chain.calls = [_restored(Call, call) for call in data["calls"]]
    chain.checks = checks
    for call in chain.calls:
        if call.activity:
            call.activity = [Activity(**item) for item in cast(list[Any], call.activity)]
    return chain


def restore_check(data: dict[str, Any]) -> Check:
    return _restored(Check, data)


def default_stage_name(position: int) -> str:
    return ascii_uppercase[position] if position < len(ascii_uppercase) else str(position + 1)


def _parse_call(data: Any, position: int) -> Call:
    path = f"calls[{position}]"
    if not isinstance(data, dict):
        raise unexpected(data, path, "an object")
    if "output" not in data:
        raise InvalidValue(f'{path}.output: missing; an empty output is null or ""')
    # Most calls have few of the fields, so only those that are there are read.
    given = {
        name: read(value, f"{path}.{name}")
        for name, value in data.items()
        if (read := _CALL_FIELDS.get(name))
    }
    stage = as_name(data.get("stage")) or default_stage_name(position)
    call = Call(stage, as_text(data["output"]) or "", extra=_unknown_fields(data, Call), **given)
    if call.handoff == call.output:
        call.handoff = None
    return call


def _parse_author(value: Any, path: str) -> Any:
    if (value or "model") not in _AUTHORS:
        raise unexpected(value, path, f"one of {', '.join(_AUTHORS)}")
    return value or "model"


def _parse_activities(value: Any, path: str) -> list[Activity]:
    return [_parse_activity(item, f"{path}[{at}]") for at, item in enumerate(as_list(value, path))]


def _parse_activity(data: Any, path: str) -> Activity:
    kind: Any = as_object(data, path).get("kind")
    if kind not in _ACTIVITY_KINDS:
        raise unexpected(kind, f"{path}.kind", f"one of {', '.join(_ACTIVITY_KINDS)}")
    return Activity(kind, as_text(data.get("text")) or "", as_name(data.get("name")))


def _parse_factors(data: dict[str, Any]) -> dict[str, Any]:
    """Scalars keep their type. A factor named like a built-in one becomes `factors.NAME`."""
    factors = {}
    for key, value in clean(data, mask=True).items():
        name, level = as_name(key) or "factor", as_name(value)
        if level is not None:
            reserved = name in _RESERVED_FACTORS or name.startswith("model.")
            exact = isinstance(value, int | float) and abs(value) < 2**53
            factors[f"factors.{name}" if reserved else name] = value if exact else level
    return factors


def _parse_error(value: Any) -> str | None:
    text = as_name(value)
    return None if text is None or text.lower() in _NO_ERROR else text


def _parse_claimed(value: Any) -> dict[str, Any]:
    data = value if isinstance(value, dict) else {"passed": value}
    claimed = clean(data) | {
        "passed": as_verdict(data.get("passed"), "claimed.passed"),
        "score": as_number(data.get("score"), "claimed.score"),
    }
    return {name: item for name, item in claimed.items() if item is not None}


def _parse_scores(value: Any, path: str) -> dict[str, float]:
    if value is None:
        return {}
    return {
        as_name(name) or "score": number
        for name, item in as_object(value, path).items()
        if (number := as_number(item, f"{path}.{storable(name)}")) is not None
    }


def _parse_usage(value: Any) -> dict[str, Any]:
    data = as_object(value, "total_usage")
    return {
        name: amount
        for name, read in _USAGE.items()
        if (amount := read(data.get(name), f"total_usage.{name}")) is not None
    }


def _bounded(value: Any, path: str, limit: int) -> list[Any]:
    items = as_list(value, path)
    if len(items) > limit:
        raise InvalidValue(f"{path}: {len(items):,} entries, over the limit of {limit:,}")
    return items


def _unknown_fields(data: dict[str, Any], record: type) -> dict[str, Any]:
    known = _DEFAULTS[record]
    if data.keys() <= known.keys():
        return {}
    unknown = {name: value for name, value in data.items() if name not in known}
    masked = dict(clean(unknown, mask=True))
    if record is Chain and NOTES in unknown:
        masked[NOTES] = clean(unknown[NOTES])
    return masked


def _restored(record: type[Record], data: dict[str, Any]) -> Record:
    known = _DEFAULTS[record]
    if data.keys() <= known.keys():
        return record(**data)
    extra = {name: value for name, value in data.items() if name not in known}
    return record(**{name: data[name] for name in data if name in known}, extra=extra)


_CALL_FIELDS: dict[str, Callable[[Any, str], Any]] = {
    **dict.fromkeys(["role", "model"], lambda value, _: as_name(value)),
    **dict.fromkeys(["input", "handoff", "blame"], lambda value, _: as_text(value)),
    **dict.fromkeys(["tokens_in", "tokens_out", "tokens_total"], as_count),
    **dict.fromkeys(["latency_ms", "cost"], as_number),
    "written_by": _parse_author,
    "error": lambda value, _: _parse_error(value),
    "activity": _parse_activities,
    "scores": _parse_scores,
}
