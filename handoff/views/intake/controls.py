"""The editor's kinds of control. Each names the place in a mapping that it edits, and how."""

import json
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from handoff.readers.mapping.edits import Path
from handoff.readers.mapping.expressions import literal
from handoff.readers.mapping.fields import Field
from scoring.values import excerpt, to_json

PLAIN = ("text", "number", "boolean", "empty")
_FIXED = re.compile(r"'([^'\\]*)'|`(\"(?:[^\"\\]|\\.)*\")`")
# What an expression of the survey means, where that is not plain to see.
_PLACES = [
    (r"record\(\)\.(.*)", r"\1 (of the whole record)"),
    (r"path\(\)\[-1\]", "file name"),
    (r"path\(\)\[-2\]", "folder"),
    (r"path\(\)\[-(\d+)\]", r"folder, part \1 from the end"),
    (r"record_keys\(\)\[0\]", "key in the file"),
    (r"record_keys\(\)\[(\d+)\]", r"inner key \1"),
    (r"header\(\)\.(.*)", r"\1 (in the header)"),
    (r"rows\(\)", "the chain's rows or nodes"),
    (r"joined\('(.*)'\)\.(.*)", r"\2 (in \1)"),
    (r"parents\(\)\[\d+\]\.(.*)", r"\1 (beside the records)"),
    ("@", "the value itself"),
]


@dataclass(frozen=True)
class Control:
    """`kind` is field, add, choice, switch, or else the way in which its typed text is read."""

    label: str
    path: Path
    kind: str
    value: str = ""
    options: str = ""
    help: str = ""
    # For a field: "fixed" or "expression" where the value is typed rather than picked.
    typed: str = ""
    how: str = ""
    is_required: bool = False

    @property
    def place(self) -> str:
        return json.dumps(self.path)

    @property
    def id(self) -> str:
        return f"{self.kind}-{zlib.crc32(self.place.encode()):x}"


def plain_name(expression: str) -> str:
    if match := re.fullmatch(r"(.+) && \1 == '(.*)'", expression):
        return f"{plain_name(match[1])} is {match[2]}"
    if match := re.fullmatch(r"number\((.+)\) >= `([\d.]+)`", expression):
        return f"{plain_name(match[1])} is at least {match[2]}"
    for pattern, words in _PLACES:
        if match := re.fullmatch(pattern, expression):
            return match.expand(words)
    return expression


class Controls:
    """Makes the controls of one object of a mapping, which all pick from the same fields."""

    def __init__(self, values: Any, path: Path, fields: list[Field]) -> None:
        self.values, self.path, self.fields = values or {}, path, fields

    def pick(
        self, key: Any, label: str, kinds: tuple[str, ...] = PLAIN, help: str = "", **more: Any
    ) -> Control:
        value = self.values.get(key)
        text = "" if value is None else value if isinstance(value, str) else f"`{to_json(value)}`"
        offered = [f for f in self.fields if f.kind in kinds or f.expression == text]
        typed = "expression" if text and all(f.expression != text for f in offered) else ""
        options = _field_options(offered, text)
        if fixed := _FIXED.fullmatch(text):
            with suppress(ValueError):
                typed, text = "fixed", fixed[1] if fixed[2] is None else _unquoted(fixed[2])
        return Control(label, [*self.path, key], "field", text, options, help, typed, **more)

    def pick_test(self, key: str, label: str, help: str = "") -> Control:
        """A true-or-false field, or whether a field is one of its few values, where it has any."""
        tests = [
            Field(f"{f.expression} && {f.expression} == {literal(value)}", "boolean", [])
            for f in self.fields
            for value in f.categories
        ]
        return Controls(self.values, self.path, self.fields + tests).pick(key, label, help=help)

    def pick_verdict(self, key: str, label: str, help: str = "") -> Control:
        """Any test, or whether a grade reaches a mark."""
        marks = [
            Field(f"number({f.expression}) >= `{mark:g}`", "boolean", [])
            for f in self.fields
            for mark in f.pass_marks
        ]
        return Controls(self.values, self.path, self.fields + marks).pick_test(key, label, help)

    def add(self, key: str, label: str, kinds: tuple[str, ...], help: str = "") -> Control:
        offered = [f for f in self.fields if f.kind in kinds]
        return Control(label, [key], "add", options=_field_options(offered, None), help=help)

    def text(self, key: str, label: str, kind: str = "text", help: str = "") -> Control:
        value = self.values.get(key)
        if kind == "lines" and isinstance(value, list):
            value = "\n".join(map(str, value))
        shown = "" if value is None else value if isinstance(value, str) else to_json(value)
        return Control(label, [*self.path, key], kind, shown, help=help)

    def switch(self, key: str, label: str) -> Control:
        return Control(label, [*self.path, key], "switch", "true" if self.values.get(key) else "")

    def choose(
        self, key: str, label: str, choices: dict[str, str], help: str, how: str = "text"
    ) -> Control:
        value = str(self.values.get(key) or "")
        options = _options([*(choices | {value: choices.get(value, value)}).items()], value)
        return Control(label, [*self.path, key], "choice", value, options, help, how=how)


def _field_options(fields: list[Field], chosen: str | None) -> SafeString:
    def words(f: Field) -> str:
        return " · ".join(
            filter(None, [plain_name(f.expression), excerpt(", ".join(f.samples), 48)])
        )

    return _options([(f.expression, words(f)) for f in fields], chosen)


def _options(pairs: list[tuple[str, str]], chosen: str | None) -> SafeString:
    rows = ((value, " selected" if value == chosen else "", words) for value, words in pairs)
    return format_html_join("", '<option value="{}"{}>{}</option>', rows)


def _unquoted(text: str) -> str:
    return str(json.loads(text.replace("\\`", "`"), strict=False))
