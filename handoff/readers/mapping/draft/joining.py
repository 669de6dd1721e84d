"""The labels by which records of other files are found for a run."""

from collections.abc import Iterator

from handoff.readers.mapping.columns import Column, combinations
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.places import place_columns
from handoff.readers.mapping.draft.runs import Runs
from handoff.readers.mapping.language import Mapping
from handoff.readers.mapping.samples import path_columns


def join_of(runs: Runs, main: Runs) -> Mapping:
    """Each of its records must be one run's, or one task's, by the labels that both have."""
    if not runs.records or runs.has_rows or "header" in runs.layout:
        return {}
    pairs = list(shared_labels(runs, main))
    chosen: list[tuple[Column, Column]] = []
    for pair in sorted(pairs, key=lambda each: -len(each[0].levels)):
        if not chosen or not pair[0].follows_from([own for own, _ in chosen]):
            chosen.append(pair)
    keys = set(zip(*(own.labels for own, _ in chosen), strict=True))
    asked = set(zip(*(theirs.labels for _, theirs in chosen), strict=True))
    is_mostly_used = len(keys & asked) * 4 > len(keys) or any(c.is_prose for c in runs.fields)
    if len(runs.records) == 1:
        key = on = ["'all'"]
    elif (
        len(keys) >= 0.9 * len(runs.records)
        and len(keys & asked) * 2 > len(asked)
        and is_mostly_used
    ):
        key, on = ([column.expression for column in side] for side in zip(*chosen, strict=True))
    else:
        return {}
    if set(runs.documents) == set(main.documents):
        key, on = [*key, "path()"], [*on, "path()"]
    return {"records": runs.layout.get("records"), "key": key, "on": on}


def shared_labels(runs: Runs, main: Runs) -> Iterator[tuple[Column, Column]]:
    def labels(of: Runs) -> list[Column]:
        own = [c for c in of.fields if len(c.path) <= 2 and c.is_scalar and c.kind != "boolean"]
        own = [c for c in own if not v.says(c, v.SCORE, v.VERDICT, v.OUTPUT, v.DURATION, v.COUNT)]
        own = [c for c in own if v.is_text(c) or v.named(c, v.NUMBER, v.TASK, v.FACTOR, v.REPEAT)]
        own = [
            c
            for c in own
            if (not v.named(c, v.TEXT, v.ROLES, v.GRADE) and not c.is_verdict) or is_id(c)
        ]
        keys = [c for c in of.context if v.is_text(c) or c.path == ("key",)]
        return [
            c
            for c in (*own, *keys, *path_columns(of.records), *place_columns(of.records))
            if combinations([c]) > 1
        ]

    theirs = labels(main)
    for own in labels(runs):
        alike = [
            c for c in theirs if c.path == own.path or (is_id(c) and is_id(own)) or v.is_text(c)
        ]
        alike = [c for c in alike if len(c.levels & own.levels) * 2 > len(c.levels)]
        if alike:
            yield own, max(alike, key=lambda c: (c.path == own.path, len(c.levels & own.levels)))


def is_id(column: Column) -> bool:
    return v.named(column, v.ID, ("qid", "file", "folder"))
