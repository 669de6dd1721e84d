"""A mapping as the editor's pickers, in the order of its page."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Any

from handoff.readers.mapping.edits import with_lists
from handoff.readers.mapping.fields import Field, Fields, survey
from handoff.readers.mapping.language import Mapping
from handoff.readers.sources import Source
from handoff.views.intake.controls import PLAIN, Control, Controls, plain_name
from scoring.rules.table import all_rules, kind_of
from scoring.values import excerpt

MAX_ENTRIES = 24
_NUMBER = ("number",)
_MANY = ("list", "object")
_ANY = (*PLAIN, *_MANY)


@dataclass(frozen=True)
class Entry:
    """A stage or a check."""

    title: str
    place: str
    main: list[Control]
    more: list[Control] = field(default_factory=list)
    inner: list["Entry"] = field(default_factory=list)
    add_inner: Control | None = None


def controls(mapping: Mapping, fields: Fields, files: list[Source]) -> dict[str, Any]:
    """`mapping` is a single reading."""
    mapping = with_lists(mapping)
    top = Controls(mapping, [], fields.record)
    claimed = Controls(mapping.get("claimed"), ["claimed"], fields.record)
    usage = Controls(mapping.get("total_usage"), ["total_usage"], fields.record)
    stages, checks = mapping.get("stages") or [], mapping.get("checks") or []
    return {
        "layout": _layout(top, files),
        "rows": _in_use_first(_rows(top)),
        "layout_summary": _layout_summary(mapping),
        "labels": [
            top.pick("task", "Task", _ANY, "The question or item. Runs on one task are compared."),
            top.pick("model", "Model"),
            top.pick("condition", "Condition", help="The way of handing off that is being tested."),
            top.text("condition_name", "Condition's name", help="What pages and figures call it."),
            top.pick("repeat", "Repeat", help="A seed or trial number."),
        ],
        "factors": _named(top, "factors", "factor", PLAIN),
        "stages": [
            _stage(top, (index,), stage, fields) for index, stage in enumerate(stages[:MAX_ENTRIES])
        ],
        "add_stage": top.add(
            "stages", "Add a stage", _ANY, "The field with its text, or a list of stages."
        ),
        "verdict": [
            claimed.pick_verdict(
                "passed", "Stored verdict", "The pass or fail that the files claim."
            ),
            top.pick(
                "answer", "Final answer", _ANY, "What checks read. By default, the last stage."
            ),
            top.pick("error", "Error", _ANY, "Marks a run that crashed. No rate counts it."),
        ],
        "checks": [
            _check(top, index, check, fields.checks[index])
            for index, check in enumerate(checks[:MAX_ENTRIES])
        ],
        "add_check": top.add(
            "checks", "Add a check", _ANY, "The field with the right answer, facts or verdicts."
        ),
        "unlisted": len(stages[MAX_ENTRIES:]) + len(checks[MAX_ENTRIES:]),
        "scores": _named(top, "scores", "score", _NUMBER),
        "other": [
            top.pick("id", "Run id"),
            usage.pick("tokens", "Tokens", _NUMBER, "Only if the stages do not give their own."),
            usage.pick("latency_ms", "Latency in ms", _NUMBER),
            usage.pick("cost", "Cost", _NUMBER),
        ],
    }


def reading_name(reading: Mapping) -> str:
    files = reading.get("files") or "every file"
    named = ", ".join(map(str, filter(None, files))) if isinstance(files, list) else str(files)
    return excerpt(named, 60)


def _layout(top: Controls, files: list[Source]) -> list[Control]:
    mapping = top.values
    steps, group = mapping.get("records") or [], mapping.get("group") or []
    opening = {key: mapping.get(key) for key in ("files", "encoding", "header")}
    found = []
    for depth in range(len(steps) + 1):
        outer = survey(files, opening | {"records": steps[:depth]}).record
        holders = [f for f in outer if f.kind in _MANY and not f.expression.startswith("parents(")]
        itself = [Field("@", "object", ["each of its values is a record"])]
        offered = holders if any(f.expression == "@" for f in holders) else itself + holders
        at = Controls(dict(enumerate(steps)), ["records"], offered)
        label = "Then inside" if depth else "Records are in"
        if depth < len(steps):
            found.append(at.pick(depth, label, _MANY))
        else:
            hint = "" if depth else "Not needed where each line, row, item or file is a record."
            found.append(at.add("records", label, _MANY, hint))
    grouping = Controls(dict(enumerate(group)), ["group"], top.fields)
    found += [grouping.pick(index, "Group rows by") for index in range(len(group))]
    if group or not mapping.get("tree"):
        hint = "If each row is one stage: the fields that say which run it belongs to."
        found.append(top.add("group", "And by" if group else "Group rows by", PLAIN, hint))
    if group:
        found.append(top.pick("order", "Row order"))
    if mapping.get("links"):
        links = Controls(mapping["links"], ["links"], top.fields)
        found += [links.pick("id", "A row's id"), links.pick("parent", "Its parent's id")]
    if group or mapping.get("links"):
        found.append(top.switch("across_files", "A run's rows are in several files"))
    else:
        found.append(
            top.pick(
                "tree", "Branches", ("list",), "If runs form a tree: the list of a node's children."
            )
        )
    return [
        *found,
        top.pick_test("when", "Only if", "Leaves out the records where this is false."),
        top.text("files", "Files", "lines", "One pattern a line: *.jsonl, or !summary.json."),
    ]


def _rows(top: Controls) -> list[Control]:
    """What is done to a file's rows before they are gathered."""
    parts = top.values.get("rerun") or []
    rerun = Controls(dict(enumerate(parts)), ["rerun"], top.fields)
    found = [
        top.pick_test("filter", "Keep rows if", "Applied before rows are grouped."),
        top.pick_test("header", "Header lines", "Marks a line of settings for the lines after it."),
        top.text("fill", "Fill down", "lines", "Columns whose blanks repeat the value above."),
        top.text("encoding", "Encoding", help="Of a table, such as cp1251."),
        *(rerun.pick(index, "Match reruns by") for index in range(len(parts))),
    ]
    if top.values.get("error") is not None:
        hint = "A later row with the same values replaces one that has an error."
        found.append(top.add("rerun", "And by" if parts else "Match reruns by", PLAIN, hint))
    return found


def _layout_summary(mapping: Mapping) -> str:
    steps = " › ".join("the entries" if s == "@" else str(s) for s in mapping.get("records") or [])
    unit = f"one of {steps}" if steps else "a line, row, item or file"
    if group := mapping.get("group"):
        unit = f"the rows that share {', '.join(plain_name(str(key)) for key in group)}"
    elif mapping.get("tree") or mapping.get("links"):
        unit = "a path through a tree"
    return excerpt(f"Each is {unit}", 100)


def _named(top: Controls, key: str, noun: str, kinds: tuple[str, ...]) -> dict[str, Any]:
    values = top.values.get(key) or {}
    if isinstance(values, str):
        return {"add": top.pick(key, f"{key.title()} from", ("object",))}
    each = Controls(values, [key], top.fields)
    rows = [each.pick(name, f"{noun.title()} {name}", kinds) for name in values]
    return {"rows": rows, "noun": noun, "add": top.add(key, f"Add a {noun}", kinds)}


def _stage(holder: Controls, place: tuple[int, ...], stage: Mapping, found: Fields) -> Entry:
    fields = found.inner[place] if len(place) > 1 else found.stages[place[0]]
    if fields is not found.record:
        outer = (
            f for f in found.record if f.kind in PLAIN and re.match(r'"|\w+($|\.)', f.expression)
        )
        fields = fields + [replace(f, expression=f"record().{f.expression}") for f in outer]
    own = Controls(stage, [*holder.path, "stages", place[-1]], fields)
    if stage.get("stages") is not None:
        listed = enumerate(stage["stages"][:MAX_ENTRIES])
        return replace(
            _entry("Stage", own, [_each(holder, own), own.pick("when", "Only if", _ANY)], []),
            inner=[_stage(own, (*place, index), inner, found) for index, inner in listed],
            add_inner=replace(
                own.add("stages", "Add a stage inside", PLAIN), path=[*own.path, "stages"]
            ),
        )
    main = [
        *_naming(holder, own),
        own.pick("input", "Received", _ANY),
        own.pick("output", "Wrote", _ANY, is_required=True),
    ]
    optional = [
        own.pick("handoff", "Handed on", _ANY, "If it differs from what it wrote."),
        own.pick("model", "Stage's model"),
        own.pick("role", "Role"),
        own.pick("tokens_in", "Tokens in", _NUMBER),
        own.pick("tokens_out", "Tokens out", _NUMBER),
        own.pick("tokens_total", "Tokens in all", _NUMBER),
        own.pick("latency_ms", "Latency in ms", _NUMBER),
        own.pick("cost", "Cost", _NUMBER),
        own.pick_test("is_input", "Is a prompt if", "Its text is then the next stage's input."),
        own.pick("when", "Only if", _ANY),
    ]
    return _entry("Stage", own, main, optional)


def _check(top: Controls, index: int, check: Mapping, fields: list[Field]) -> Entry:
    own = Controls(check, ["checks", index], fields)
    spec = check.get("rule") or {}
    main, optional = _naming(top, own), []
    if isinstance(spec, str):
        main.append(own.pick("rule", "Rule", ("object",)))
    else:
        rule = all_rules().get(kind_of(spec))
        choices = {"": "none: keep the stored verdict"} | {name: name for name in all_rules()}
        summary = rule.summary if rule else ""
        at_rule = Controls({"rule": kind_of(spec)}, own.path, [])
        main.append(at_rule.choose("rule", "Rule", choices, how="rule", help=summary))
        settings = Controls(spec, [*own.path, "rule"], [])
        for option in rule.options if rule else ():
            label, by_expected = option.name.title(), option.name in ("value", "pattern")
            if option.choices:
                named = {"": option.choices[0], **{c: c for c in option.choices[1:]}}
                named |= {c: c for c in option.choices[:1] if spec.get(option.name) == c}
                main.append(settings.choose(option.name, label, named, help=option.help))
            elif option.kind != "alias" and (not by_expected or option.name in spec):
                kind = {"number": "json", "json": "json", "lines": "lines"}.get(option.kind, "text")
                main.append(settings.text(option.name, label, kind, option.help))
    known = all_rules().get(kind_of(spec)) if isinstance(spec, dict) else None
    if not known or known.keys & {"value", "pattern"} or check.get("expected") is not None:
        expected = own.pick("expected", "Expected", (*PLAIN, "list"))
        main.insert(len(_naming(top, own)) + 1, expected)
    main.append(own.pick_verdict("claimed", "Its stored verdict"))
    if check.get("carried") in (None, True, False):
        main.append(own.switch("carried", "Follow it through every stage"))
    else:
        main.append(own.pick("carried", "Carried"))
    optional += [
        own.text("stage", "Reads stage", help="By default, the final answer or the last stage."),
        own.pick("when", "Only if", _ANY),
    ]
    return _entry("Check", own, main, optional)


def _naming(holder: Controls, own: Controls) -> list[Control]:
    """An entry with `each` stands for many, so its name comes from the item."""
    name = own.text("name", "Name")
    if own.values.get("each") is None:
        return [name]
    return [_each(holder, own), name if name.value else own.pick("name_from", "Name from")]


def _each(holder: Controls, own: Controls) -> Control:
    return Controls(own.values, own.path, holder.fields).pick("each", "One for each of", _MANY)


def _entry(noun: str, own: Controls, main: list[Control], optional: list[Control]) -> Entry:
    in_use, more = _in_use_first(optional)
    number = ".".join(str(index + 1) for index in own.path[1::2])
    return Entry(f"{noun} {number}", json.dumps(own.path), main + in_use, more)


def _in_use_first(controls: list[Control]) -> tuple[list[Control], list[Control]]:
    """What is set stays in sight."""
    return [c for c in controls if c.value], [c for c in controls if not c.value]
