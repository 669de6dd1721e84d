"""A first mapping for unknown files, from their structure, names, values and paths."""

import glob
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.mapping.chains import ChainBuilder
from handoff.readers.mapping.columns import Column, columns_of
from handoff.readers.mapping.draft import results, stages
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.labels import guess_labels
from handoff.readers.mapping.draft.layout import Family, families_of
from handoff.readers.mapping.draft.rows import guess_grouping
from handoff.readers.mapping.expressions import literal
from handoff.readers.mapping.fields import sample_scopes
from handoff.readers.mapping.language import MAX_GLOBS, compile_mapping
from handoff.readers.mapping.reader import MappedReader
from handoff.readers.mapping.records import scope_of
from handoff.readers.mapping.samples import context_columns, records_a_file, sample_records
from handoff.readers.mapping.scope import Record, TooCostly
from handoff.readers.reading import unpacked
from handoff.readers.sources import Source
from scoring.format import parse_chain
from scoring.score import score_chain
from scoring.values import InvalidValue, clean

_LABELS = ("id", "task", "model", "condition", "repeat")
_LAYOUT = ("experiment", "files", "records", "group", "order", "tree", "joins", "when")
_JOIN = "second file"
RULE_WARNING = (
    "The rule of the answer check is a guess: the common one that best repeats the stored "
    "verdicts. It finds wrong verdicts only once it is the rule that you mean."
)
_TRIED_RECORDS = 150


def draft_mapping(sources: Iterable[Source]) -> dict[str, Any]:
    """Always a valid mapping: an empty one where no file can be read."""
    with unpacked(sources) as (files, _):
        families, twins = families_of(files)
        if not families:
            return {}
        main, *others = families
        mapping = dict(main.layout)
        records = main.records
        if "tree" not in mapping and (grouping := guess_grouping(_columns(records))):
            plan, count = compile_mapping(mapping | grouping), records_a_file(len(main.files))
            groups = [r for s in main.files for r in sample_records(Document(s), plan, count)]
            if groups:
                mapping, records = mapping | grouping, groups
    join, joined = _guess_join(records, others)
    unread = [*twins, *(source for family in others for source in family.files)]
    globs = _exclusions([s for s in unread if s.name not in join.get("files", [])], main.files)
    mapping = {"files": globs, **mapping, "joins": join and {_JOIN: join}}
    mapping |= _guess_chain(mapping, records, joined)
    drafted: dict[str, Any] = clean({key: value for key, value in mapping.items() if value})
    return drafted


def redraft(files: list[Source], mapping: dict[str, Any]) -> dict[str, Any]:
    """Keeps how the mapping finds its records in unpacked files, and guesses the rest afresh."""
    layout = {key: mapping[key] for key in _LAYOUT if mapping.get(key)}
    with suppress(TooCostly):
        scopes = list(sample_scopes(files, MappedReader(layout)))
        joined = [
            column
            for name in layout.get("joins", {})
            for column in columns_of(
                [s.joined.get(name) for s in scopes], f"joined({literal(name)})"
            )
        ]
        if scopes:
            layout |= _guess_chain(layout, [scope.record for scope in scopes], joined)
    drafted: dict[str, Any] = clean({key: value for key, value in layout.items() if value})
    return drafted


def _columns(records: list[Record]) -> list[Column]:
    return [*columns_of([record.value for record in records]), *context_columns(records)]


def _guess_chain(
    layout: dict[str, Any], records: list[Record], joined: list[Column]
) -> dict[str, Any]:
    own = columns_of([record.value for record in records])
    context = list(context_columns(records))
    if "tree" in layout:
        own = []  # the root's fields are those of a stage
    elif "group" in layout:
        own = [column for column in own if _is_the_chains(column, records)]
    labels = guess_labels([*own, *context], stages.starting_text(own))
    if "tree" in layout and "id" in labels.named:
        labels.named["task"] = labels.named.pop("id")
    if "tree" in layout or "group" in layout:
        rows = [row for record in records for row in (record.rows or [])[:20]]
        stage = stages.stage_of_items("rows()", rows, [(r.rows or [None])[0] for r in records])
        drafted = [stage] if stage else []
    else:
        unlabelled = [c for c in own if c not in labels.named.values() or c.is_prose]
        drafted = stages.guess_stages(unlabelled, labels.named.get("condition"))
    outer = [c for c in own if not _is_in_stage(c, drafted)] + joined
    verdict, answer = results.verdict_field(outer), stages.answer_field(outer)
    usage = results.total_usage(own)
    if "group" in layout and drafted:
        usage = {}  # each row has its own
    mapping: dict[str, Any] = {
        **{key: labels.named[key].expression for key in _LABELS if key in labels.named},
        "factors": v.expressions(**labels.factors),
        "error": results.error_expression(own),
        "answer": answer and answer.expression,
        "claimed": v.expressions(passed=verdict),
        "scores": results.score_fields(outer),
        "total_usage": usage,
        "stages": drafted,
        "checks": results.listed_checks(outer),
    }
    expected = results.expected_field(outer, answer)
    if expected and (drafted or answer):
        check = {"name": "answer", **v.expressions(expected=expected, claimed=verdict)}
        options = [check | {"rule": rule} for rule in results.rules_for(expected)]
        mapping["description"] = RULE_WARNING
        basis = {key: mapping[key] or None for key in ("answer", "stages")}
        mapping["checks"].append(max(options, key=lambda c: _agreement(basis, c, records)))
    return mapping


def _is_the_chains(column: Column, groups: list[Record]) -> bool:
    """A verdict or an error, or a field on which the rows of a group never differ."""
    name = column.path[0]
    return v.says(column, (*v.VERDICT, *v.ERROR)) or all(
        row.get(name) in (None, group.value.get(name))
        for group in groups
        for row in group.rows or []
    )


def _is_in_stage(column: Column, drafted: list[stages.Stage]) -> bool:
    return any(
        column.expression in stage.get("scores", {}).values()
        if "each" not in stage
        else stage["each"].startswith("numbered") and any(map(str.isdecimal, column.words))
        for stage in drafted
    )


def _agreement(basis: dict[str, Any], check: dict[str, Any], records: list[Record]) -> int:
    """How many claimed verdicts a rule repeats: the authors' own rule repeats the most."""
    plan = compile_mapping(basis | {"checks": [check]})
    count = 0
    for record in records[:: len(records) // _TRIED_RECORDS + 1]:
        with suppress(InvalidValue, TooCostly):
            chain = parse_chain(ChainBuilder(plan, scope_of(record), {}).build())
            count += score_chain(chain).disagrees is False
    return count


def _guess_join(records: list[Record], others: list[Family]) -> tuple[dict[str, Any], list[Column]]:
    """Files of another shape whose records carry the same unique key, and something new."""
    columns = columns_of([record.value for record in records])
    known = {column.expression for column in columns}
    keys = [c for c in columns if v.is_label(c) and v.says(c, v.ID) and _is_unique(c)]
    for family in others[:10]:
        theirs = columns_of([record.value for record in family.records])
        pairs = [
            (key, other)
            for key in keys
            for other in theirs
            if v.says(other, v.ID) and _is_unique(other)
            if len(key.levels & other.levels) * 2 > min(len(key.levels), len(other.levels))
        ]
        if pairs and "tree" not in family.layout and any(c.expression not in known for c in theirs):
            key, other = pairs[0]
            by_key = dict(zip(other.labels, family.records, strict=True))
            values = [by_key[label].value if label in by_key else None for label in key.labels]
            names = sorted({glob.escape(source.name) for source in family.files})[:MAX_GLOBS]
            join = {"files": names, **family.layout, "key": other.expression, "on": key.expression}
            return join, columns_of(values, f"joined({literal(_JOIN)})")
    return {}, []


def _is_unique(column: Column) -> bool:
    return len(column.levels) == len(column.values) > 1


def _exclusions(unread: list[Source], read: list[Source]) -> list[str]:
    """Each by its name or, where a file that is read has that name too, with its folder."""
    names = {source.name.lower() for source in read}
    tails = (PurePosixPath(s.path).parts[-2 if s.name.lower() in names else -1 :] for s in unread)
    return sorted({"!" + glob.escape("/".join(tail)) for tail in tails})[:MAX_GLOBS]
