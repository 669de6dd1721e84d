"""What each shape of file is to the main one: more runs, more fields, a repetition, or totals."""

import glob
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal

from handoff.readers.mapping.columns import Column, combinations, is_prose, spread
from handoff.readers.mapping.draft import measures, texts, verdicts
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.layouts import Layout, are_totals
from handoff.readers.mapping.draft.places import place_columns
from handoff.readers.mapping.draft.profile import Sampled
from handoff.readers.mapping.draft.runs import Mapping, Runs
from handoff.readers.mapping.draft.shapes import size_of
from handoff.readers.mapping.draft.stages import stages_of
from handoff.readers.mapping.language import MAX_GLOBS
from handoff.readers.mapping.records import selects
from handoff.readers.mapping.samples import path_columns
from handoff.readers.sources import Source

Part = Literal["runs", "joined", "left out"]


@dataclass(eq=False)
class Pile:
    """Files of one shape, as their likeliest layout reads them."""

    layouts: list[Layout]
    part: Part = "runs"
    # How it would be joined on, if it can be.
    join: Mapping = field(default_factory=dict)
    # Whether the other part that it could have is a likely one.
    is_unsure: bool = False

    @property
    def runs(self) -> Runs:
        return self.layouts[0].runs

    @property
    def documents(self) -> list[Sampled]:
        return self.layouts[0].documents

    @cached_property
    def written(self) -> list[Column]:
        if self.runs.has_rows:
            return stages_of([self.runs.rows], [], texts.Evidence()).sources
        return stages_of(self.runs.fields, [], texts.Evidence()).sources

    @cached_property
    def has_verdict(self) -> bool:
        return any(c.odds >= verdicts.LIKELY for c in verdicts.claims_among(self.runs.fields))

    @cached_property
    def measured(self) -> set[str]:
        return set(measures.score_fields(self.runs.fields, ()))

    @cached_property
    def are_totals(self) -> bool:
        is_each_files = len(self.runs.records) <= len(self.documents)
        has_runs = self.has_verdict or any(c.is_prose or not c.is_scalar for c in self.written)
        return not has_runs and (is_each_files or are_totals(self.runs.fields))

    @property
    def holds_runs(self) -> bool:
        return not self.are_totals and bool(self.written or self.has_verdict or self.measured)

    @cached_property
    def outputs(self) -> set[str]:
        values = (value for column in self.written for value in spread(column.present, 3_000))
        return {text for text in texts.texts_in(list(values)) if len(text) > 60 and is_prose(text)}


def arrange(piles: list[Pile]) -> list[Pile]:
    """Gives each its part. The main one comes first."""
    main, *others = sorted(piles, key=_importance, reverse=True)
    for pile in others:
        fuller = pile.outputs and _share(main.outputs, pile.outputs) > 0.9
        if fuller and len(pile.measured) + pile.has_verdict > len(main.measured) + main.has_verdict:
            others[others.index(pile)], main = main, pile
    for pile in others:
        _relate(pile, main, [p for p in (main, *others[: others.index(pile)]) if p.part == "runs"])
    return [main, *others]


def _importance(pile: Pile) -> tuple[bool, bool, bool, int]:
    return pile.holds_runs, bool(pile.written), not pile.are_totals, size_of(pile.documents)


def _relate(pile: Pile, main: Pile, taken: list[Pile]) -> None:
    pile.join = _join(pile.runs, main.runs) if len(taken) == 1 else {}
    known = {column.expression for column in main.runs.fields}
    adds = any(c.expression not in known for c in pile.runs.fields if c.kind != "empty")
    joins: Part = "joined" if pile.join and adds else "left out"
    repeats = max(_share(pile.outputs, other.outputs) for other in taken)
    is_copy = any(repeated(pile.runs, other.runs) > 0.5 for other in taken)
    pile.are_totals |= _sums_up(pile, main)
    if not pile.holds_runs:
        pile.part = joins
    elif (repeats > 0.4 and len(pile.outputs) > 20) or is_copy:
        pile.part, pile.is_unsure = joins, not is_copy and repeats < 0.9
    elif not pile.written and all(v.has(d.source.name, v.COPY) for d in pile.documents):
        pile.part = "left out"
    elif (pile.has_verdict and main.has_verdict) or not pile.join:
        pile.part = "runs" if pile.written or not main.written else "left out"
        pile.is_unsure = not pile.written
    elif not pile.written:
        # Scores under the names that the main runs have are another condition's.
        is_rival = bool(pile.measured & main.measured)
        pile.part = joins if not is_rival else "left out" if main.written else "runs"
        pile.is_unsure = is_rival
    else:
        is_step = _is_a_step(pile, main) or _is_a_step(main, pile)
        pile.part = joins if is_step else "runs"
        pile.is_unsure = not is_step and pile.has_verdict != main.has_verdict


def _sums_up(pile: Pile, main: Pile) -> bool:
    """A few records that have neither the main runs' tasks nor their fields."""
    count, runs = len(pile.runs.records), len(main.runs.records)
    names = [document.source.name for document in pile.documents]
    is_few = count * 4 <= runs or all(v.has(name, v.SUMMARY) for name in names)
    shared = [
        own
        for own, _ in _shared_labels(pile.runs, main.runs)
        if own.path and own in pile.runs.fields
    ]
    has_tasks = any(_is_id(column) or column.is_prose for column in shared)
    has_text = any(column.is_prose or not column.is_scalar for column in pile.written)
    return is_few and not has_tasks and not (has_text and count > 2 * len(pile.documents))


def _is_a_step(pile: Pile, other: Pile) -> bool:
    """A later step or a grading: by its file's name, or as the only one with results."""
    names = [document.source.name for document in pile.documents]
    by_name = all(
        v.has(name, v.JUDGE, v.STAGE[:2], ("judged", "grades", "scored")) for name in names
    )
    graded = pile.has_verdict and not other.has_verdict and not other.measured
    return by_name or graded or all(v.says(column, v.JUDGE) for column in pile.written)


def _share(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / max(len(part), 1)


def repeated(runs: Runs, other: Runs) -> float:
    """The share of its records that the other has too, in all the fields that both have."""
    theirs = {c.expression: c for c in other.fields if c.is_scalar}
    both = [
        (c, theirs[c.expression]) for c in runs.fields if c.is_scalar and c.expression in theirs
    ]
    told = [own for own, _ in both if len(own.levels) > 1]
    results = (*v.OUTPUT, *v.SCORE, *v.VERDICT, *v.LESSER_VERDICT, *v.TEXT, *v.ROLES)
    if len(told) < 2 or not any(v.says(column, results) for column in told):
        return 0
    mine = set(zip(*(_rounded(own) for own, _ in both), strict=True))
    return len(mine & set(zip(*(_rounded(c) for _, c in both), strict=True))) / len(mine)


def _rounded(column: Column) -> list[str]:
    """As one value is written in JSON and in a table."""
    cut = 6 if v.is_number(column) else 200
    return [(label or "")[:cut].lower().strip().removesuffix(".0") for label in column.labels]


def _join(runs: Runs, main: Runs) -> Mapping:
    """Each of its records must be one run's, or one task's, by the labels that both have."""
    if not runs.records or runs.has_rows or "header" in runs.layout:
        return {}
    pairs = list(_shared_labels(runs, main))
    chosen: list[tuple[Column, Column]] = []
    for pair in sorted(pairs, key=lambda each: -len(each[0].levels)):
        if not chosen or not pair[0].follows_from([own for own, _ in chosen]):
            chosen.append(pair)
    keys = set(zip(*(own.labels for own, _ in chosen), strict=True))
    asked = set(zip(*(theirs.labels for _, theirs in chosen), strict=True))
    if len(runs.records) == 1:
        key = on = ["'all'"]
    elif len(keys) >= 0.9 * len(runs.records) and len(keys & asked) * 2 > len(asked):
        key, on = ([column.expression for column in side] for side in zip(*chosen, strict=True))
    else:
        return {}
    return {"records": runs.layout.get("records"), "key": key, "on": on}


def _shared_labels(runs: Runs, main: Runs) -> Iterator[tuple[Column, Column]]:
    def labels(of: Runs) -> list[Column]:
        own = [c for c in of.fields if len(c.path) == 1 and c.is_scalar and c.kind != "boolean"]
        own = [c for c in own if not v.says(c, v.SCORE, v.VERDICT, v.OUTPUT, v.DURATION, v.COUNT)]
        own = [c for c in own if v.is_text(c) or v.named(c, v.ID, v.TASK, v.FACTOR, v.REPEAT)]
        keys = [c for c in of.context if c.path == ("key",)]
        return [
            c
            for c in (*own, *keys, *path_columns(of.records), *place_columns(of.records))
            if combinations([c]) > 1
        ]

    theirs = labels(main)
    for own in labels(runs):
        alike = [c for c in theirs if c.path == own.path or (_is_id(c) and _is_id(own))]
        alike = [c for c in alike if len(c.levels & own.levels) * 2 > len(c.levels)]
        if alike:
            yield own, max(alike, key=lambda c: (c.path == own.path, len(c.levels & own.levels)))


def _is_id(column: Column) -> bool:
    return v.named(column, v.ID[:6], ("qid", "file", "folder"))


def globs_for(documents: list[Sampled], others: list[Source]) -> list[str]:
    """The fewest patterns that take these files, and any like them, but none of the others."""
    own = [document.source.path for document in documents]
    wanted = sorted({_tail(path, [other.path for other in others]) for path in own})
    unwanted = sorted({"!" + _tail(other.path, own) for other in others})
    return (wanted if len(wanted) < len(unwanted) else unwanted)[:MAX_GLOBS]


def names_for(documents: list[Sampled], others: list[Source]) -> list[str]:
    paths = [other.path for other in others]
    return sorted({_tail(document.source.path, paths) for document in documents})[:MAX_GLOBS]


def _tail(path: str, others: list[str]) -> str:
    """Its name or, where another file has that name too, as many of its folders as it takes."""
    parts = PurePosixPath(path).parts
    namesakes = [other for other in others if other.lower().endswith(parts[-1].lower())]
    tails = (glob.escape("/".join(parts[-size:])) for size in range(1, len(parts) + 1))
    fitting = (tail for tail in tails if not any(selects([tail], other) for other in namesakes))
    return next(fitting, glob.escape(path))
