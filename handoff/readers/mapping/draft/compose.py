"""From runs to a whole mapping: labels over all shapes, and each shape's own fields."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from handoff.readers.mapping.columns import Column, combinations
from handoff.readers.mapping.draft import measures, verdicts
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.design import Design, design_of
from handoff.readers.mapping.draft.places import place_columns
from handoff.readers.mapping.draft.profile import Sampled
from handoff.readers.mapping.draft.runs import Runs
from handoff.readers.mapping.draft.stages import Stages, stages_of
from handoff.readers.mapping.draft.texts import Evidence
from handoff.readers.mapping.expressions import literal
from handoff.readers.mapping.language import READING, Mapping

_TASK_NAMES = (*v.TASK, *v.NUMBER)
_NAME = r'"[^"]+"|\w+'
_FIELD = re.compile(
    r"(?:not_null\()?(?:(?:parents\(\)\[\d+\]|header\(\)|joined\('[^']*'\))\.)?"
    rf"((?:{_NAME})(?:\.(?:{_NAME}))*)(?:, 'none'\))?"
)


class Pool:
    """The runs of all shapes as one table, since they are compared as one."""

    def __init__(self, shapes: list[Runs]) -> None:
        self.shapes = shapes
        # For each pooled column, what it is in each shape.
        self.sides: dict[Column, list[Column | None]] = {}
        self.fields = self._pooled([_label_fields(runs) for runs in shapes])
        keys = self._pooled([[c for c in runs.context if c.path == ("key",)] for runs in shapes])
        self.places = [*keys, *place_columns([r for runs in shapes for r in runs.records])]
        steps = "".join(str(runs.layout.get("order")) for runs in shapes)
        self.places = [place for place in self.places if f", {place.expression})" not in steps]
        documents = [document for runs in shapes for document in runs.documents]
        if len(set(documents)) < len(documents):
            names = [[_list_name(runs, documents)] for runs in shapes]
            self.places[len(keys) : len(keys)] = self._pooled(names)

    @cached_property
    def design(self) -> Design:
        return design_of(self.fields, self.places)

    @cached_property
    def contents(self) -> list["Shape"]:
        task, labels = self.design.task, self.design.columns
        return [
            Shape(runs, self.side(task, n), tuple(filter(None, (self.side(c, n) for c in labels))))
            for n, runs in enumerate(self.shapes)
        ]

    def side(self, column: Column | None, shape: int) -> Column | None:
        if column is None or column in self.sides:
            return column and self.sides[column][shape]
        start = sum(len(runs.records) for runs in self.shapes[:shape])
        values = column.values[start : start + len(self.shapes[shape].records)]
        return Column(column.expression, column.path, values)

    def _pooled(self, shapes: list[list[Column]]) -> list[Column]:
        rows: list[list[Column | None]] = []
        for shape, columns in enumerate(shapes):
            for column in columns:
                free = [row for row in rows if row[shape] is None] if shape else []
                fits = [row for row in free if _likeness(row, column)]
                row = max(fits, key=lambda each: _likeness(each, column), default=None)
                if row is None:
                    rows.append([None] * len(shapes))
                    row = rows[-1]
                row[shape] = column
        pooled = []
        for row in rows:
            lead = next(filter(None, row))
            sides = zip(row, self.shapes, strict=True)
            values = [
                x for c, runs in sides for x in (c.values if c else [None] * len(runs.records))
            ]
            pooled.append(lead if len(row) == 1 else Column(lead.expression, lead.path, values))
            self.sides[pooled[-1]] = row
        return pooled


def _list_name(runs: Runs, documents: list[Sampled]) -> Column:
    """What tells apart lists of runs in one file. Runs with files of their own go by those."""
    expression = literal(runs.name) if documents.count(runs.documents[0]) > 1 else "path()[-1]"
    return runs.column(expression, ("list",))


def _likeness(row: list[Column | None], column: Column) -> int:
    lead = next(filter(None, row))
    if lead.path[-1] == column.path[-1]:
        return 2 + (lead.expression == column.expression)
    are_ids = all(c.name_words <= {*_TASK_NAMES} for c in (lead, column))
    return int(are_ids and len(lead.levels & column.levels) * 2 > len(column.levels))


def _label_fields(runs: Runs) -> list[Column]:
    own = [c for c in runs.fields if c.is_scalar and runs.is_the_runs(c)]
    around = [c for c in runs.context if c.is_scalar and c.path != ("key",)]
    joins = runs.layout.get("joins", {}).items()
    keys = {f"joined({literal(name)}).{key}" for name, join in joins for key in join["key"]}
    around += [
        c for c in runs.joined if c.is_label and len(c.path) < 3 and c.expression not in keys
    ]
    # A number that a file states once is a total, unless it is called a setting.
    return own + [
        c for c in around if not v.is_number(c) or v.named(c, v.FACTOR, v.REPEAT, v.NUMBER)
    ]


@dataclass
class Shape:
    """What the runs of one shape hold."""

    runs: Runs
    task: Column | None
    labels: tuple[Column, ...]

    @cached_property
    def fields(self) -> list[Column]:
        return [*self.runs.fields, *self.runs.joined_to_each]

    @cached_property
    def stages(self) -> Stages:
        runs, evidence = self.runs, Evidence(self.task, self.labels)
        given = [column for column in (*runs.context, *runs.joined) if column.is_prose]
        if not runs.has_rows:
            return stages_of(self.fields, given, evidence)
        steady = [c for c in runs.fields if c.is_prose and runs.is_the_runs(c)]
        return stages_of([runs.rows], [*steady, *given], evidence)

    @cached_property
    def claims(self) -> list[verdicts.Claim]:
        lists = [c for c in self.stages.sources if c.kind == "list" and not self.runs.has_rows]
        lasts = [column for holder in lists[-1:] for column in verdicts.last_items(holder)]
        own = [column for column in self.fields if column not in self.labels]
        found = verdicts.claims_among([*own, *lasts])
        is_measured = any(v.is_number(c) and v.says(c, v.SCORE) for c in own)
        flags = [c for c in found if c.column.kind == "boolean" and len(c.column.levels) > 1]
        flags = [c for c in flags if not v.says(c.column, v.FAIL_WORDS, v.ERROR)]
        if len(flags) == 1 and not is_measured and found[0].odds < verdicts.POSSIBLE:
            # The only outcome that the runs have, under a name that says nothing.
            return [verdicts.Claim(flags[0].column, verdicts.POSSIBLE)]
        return found

    def mapping(self) -> Mapping:
        stages, fields = self.stages, self.fields
        claim = next((c.column for c in self.claims if c.odds >= verdicts.LIKELY), None)
        results = [c for c in (*stages.sources[-1:], claim) if c and c.filled > 0.5]
        error = verdicts.error_of(self.runs.fields, results)
        used = str(stages.entries)
        own = [c for c in fields if f"'{c.expression}'" not in used or self.runs.has_rows]
        taken = [*self.labels, *stages.sources, *stages.inner]
        taken += [c for c in own if _is_claim(c, claim)]
        steps = {self.runs.layout.get("order"), *self.runs.layout.get("group", [])}
        scored = [c for c in own if c.expression not in steps]
        if self.runs.has_rows and stages.entries:
            scored = [c for c in scored if measures.is_score(c) or self.runs.is_the_runs(c)]
        counted = ["tokens_" in str(entry) for entry in stages.entries]
        has_usage = (any(counted) and all(counted)) or self.runs.has_rows
        checks = verdicts.listed_checks(fields) if claim is None else []
        return {
            **v.expressions(error=error, answer=stages.answer),
            "claimed": v.expressions(passed=claim),
            "scores": measures.score_fields(scored, taken),
            "total_usage": {} if has_usage else measures.total_usage(self.runs.fields),
            "stages": stages.entries,
            "checks": [c for c in checks if "rule" not in c or stages.entries],
            "rerun": self._rerun(error),
        }

    def _rerun(self, error: Column | None) -> list[str]:
        """Where a run that crashed comes again with the same labels, and no other does."""
        keys = [c for c in self.labels if len(c.levels) > 1 and "path()" not in c.expression]
        if error is None or not error.present or not keys or self.runs.has_rows:
            return []
        cells = list(zip(*(column.labels for column in (self.runs.file, *keys)), strict=True))
        sound = [cell for cell, broke in zip(cells, error.values, strict=True) if not broke]
        again = combinations([self.runs.file, *keys]) < len(cells) and len({*sound}) == len(sound)
        return [column.expression for column in keys] if again else []


def _is_claim(column: Column, claim: Column | None) -> bool:
    return claim is not None and column.expression == claim.expression and column.kind == "boolean"


def compose(pool: Pool, files: list[list[str]]) -> Mapping:
    """`files` are each shape's patterns."""
    readings = []
    for index, shape in enumerate(pool.contents):
        own = shape.mapping()
        own |= _labels(pool, index, own)
        joins = shape.runs.layout.get("joins", {}).items()
        used = {name: join for name, join in joins if f"joined({literal(name)})" in str(own)}
        readings.append({"files": files[index], **shape.runs.layout, "joins": used, **own})
    return merged(readings)


def merged(readings: list[Mapping]) -> Mapping:
    """What all the readings have alike is said once."""
    first, *others = [{key: r[key] for key in READING if r.get(key)} for r in readings]
    shared = {key: x for key, x in first.items() if all(other.get(key) == x for other in others)}
    if not others:
        return shared
    own = [{key: x for key, x in r.items() if key not in shared} for r in (first, *others)]
    return shared | {"readings": own}


def _labels(pool: Pool, shape: int, own: Mapping) -> Mapping:
    design = pool.design
    staged = [entry["model"] for entry in own["stages"] if "model" in entry]
    factors = {}
    for column in design.factors:
        side = pool.side(column, shape)
        if side is None and column is design.factors[0]:
            factors["condition"] = "path()[-1]"
        elif side and not (len(staged) > 1 and side.expression in staged):
            name = free_name(column.path[-1], factors) if factors else "condition"
            factors[name] = level_expression(side)
    named = {"task": design.task, "model": design.model, "repeat": design.repeat}
    labels = v.expressions(**{key: pool.side(column, shape) for key, column in named.items()})
    runs = pool.shapes[shape]
    ids = [c for c in runs.fields if len(c.levels) == len(c.values) > 1 and len(c.path) == 1]
    identifier = v.best(ids, (*v.CHAIN, *v.ID), v.is_label, beside=())
    if identifier and identifier.expression != labels.get("task"):
        labels["id"] = identifier.expression
    return labels | as_condition(factors.pop("condition", None)) | {"factors": factors}


def as_condition(expression: str | None) -> Mapping:
    """A field that becomes the condition keeps its name on pages. A key or a folder has none."""
    field = _FIELD.fullmatch(expression or "")
    path = [part.strip('"') for part in re.findall(_NAME, field[1])] if field else [""]
    name = " ".join(path[-2:]) if path[-1].lower() in (*v.NAMING, "type", "value") else path[-1]
    is_own = name.lower() not in ("", "condition") and "\\" not in name
    return {"condition": expression, "condition_name": name if is_own else None}


def free_name(name: str, taken: Collection[Any]) -> str:
    numbered = (f"{name} {number}" for number in range(2, len(taken) + 3))
    return next(option for option in (name, *numbered) if option not in taken)


def level_expression(column: Column) -> str:
    """Where a setting is null for some runs, that is a level too."""
    is_whole = None not in column.labels
    return column.expression if is_whole else f"not_null({column.expression}, 'none')"
