"""A check as the fields of a form, and back. The fields come from the rule's own options."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django import forms

from handoff.errors import BadQuery
from handoff.views.common.forms import Choice, Text, Whole
from scoring.overrides import Override, paths_of
from scoring.rules.base import Option
from scoring.rules.table import all_rules, kind_of
from scoring.values import Json, as_text, to_json

# The options for which the form always offers a field of the chain.
_OFTEN_FROM_A_FIELD = ("value", "pattern", "reference")
_FLAGS = ("carried", "observe", "amend")
_MAX_PATHS = 200


class CheckForm(forms.Form):
    """The editor's address or its POST. What a rule makes of its options, the rule decides."""

    action = Choice(("preview", "again", "off", "remove"))
    edit = Text()
    seen = Text()
    tried = Whole()
    name = Text()
    stage = Text()

    def __init__(self, data: Mapping[str, Any]) -> None:
        super().__init__(data)
        options = (name for name in data if name.startswith(("rule.", "from.")))
        self.fields["type"] = Choice(all_rules())
        self.fields |= {name: Text() for name in (*_FLAGS, *options)}


@dataclass(frozen=True)
class Field:
    """`path` is None where no field of the chain is offered."""

    option: Option
    value: str
    path: str | None


def to_form(check: Override) -> dict[str, str]:
    rule = check.rule or {}
    values = {"name": check.name, "type": kind_of(rule), "stage": check.stage or ""}
    values |= {flag: "on" for flag in _FLAGS if getattr(check, flag)}
    paths = paths_of(rule)
    for option in _options(values["type"]):
        value = rule.get("values" if option.kind == "lines" and "values" in rule else option.name)
        if option.kind == "lines" and isinstance(value, list):
            value = "\n".join(as_text(item) or "" for item in value)
        elif option.kind == "json" and value is not None:
            value = to_json(value)
        values[f"rule.{option.name}"] = as_text(value) or ""
        path = paths.get(option.name) or (paths.get("values") if option.kind == "lines" else "")
        values[f"from.{option.name}"] = as_text(path) or ""
    return values


def fields(values: Mapping[str, str]) -> list[Field]:
    def field(option: Option) -> Field:
        path = values.get(f"from.{option.name}", "")
        is_offered = path or option.name in _OFTEN_FROM_A_FIELD
        return Field(option, values.get(f"rule.{option.name}", ""), path if is_offered else None)

    return list(map(field, _options(values["type"])))


def from_form(values: Mapping[str, str]) -> Json:
    if not values.get("name", "").strip():
        raise BadQuery("The check needs a name.")
    rule: Json = {"type": values["type"]}
    for field in fields(values):
        name, text, path = field.option.name, field.value.strip(), (field.path or "").strip()
        if path and text:
            raise BadQuery(f"Give `{name}` itself or a field to take it from, not both.")
        if path:
            rule.setdefault("from", {})[name] = path
        elif text and (values.get("amend") or text not in field.option.choices[:1]):
            rule |= _read(field.option, text.replace("\r\n", "\n"))
    flags = {flag: True for flag in _FLAGS if values.get(flag)}
    return {"name": values["name"], "rule": rule, "stage": values.get("stage"), **flags}


def paths_in(chain: Json) -> list[tuple[str, str]]:
    """Each plain field of a chain as a JMESPath, with its value."""

    def walk(value: Any, path: str) -> Iterator[tuple[str, str]]:
        if isinstance(value, dict):
            for key, item in value.items():
                step = key if key.isascii() and key.isidentifier() else to_json(key)
                yield from walk(item, f"{path}.{step}" if path else step)
        elif not isinstance(value, list) or not any(isinstance(i, dict | list) for i in value):
            yield path, as_text(value) or ""

    own = {name: value for name, value in chain.items() if name not in ("track_run", "claimed")}
    return list(walk(own, ""))[:_MAX_PATHS]


def _options(kind: str) -> list[Option]:
    rule = all_rules().get(kind)
    return [option for option in rule.options if option.kind != "alias"] if rule else []


def _read(option: Option, text: str) -> Json:
    if option.kind == "lines":
        lines = list(filter(None, map(str.strip, text.splitlines())))
        return {"values": lines} if len(lines) > 1 else {option.name: lines[0]}
    if option.kind == "json" or (option.kind == "number" and text.isdecimal()):
        # What is not JSON is meant as text. Decimals stay text too, and so stay exact.
        with suppress(ValueError, RecursionError):
            return {option.name: json.loads(text)}
    return {option.name: text}
