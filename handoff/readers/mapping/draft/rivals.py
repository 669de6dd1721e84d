"""Mappings that differ from a given one in what varied, or in what counts as a pass."""

import math
from collections.abc import Iterator

from handoff.readers.mapping.columns import Column, combinations
from handoff.readers.mapping.draft import rules, verdicts
from handoff.readers.mapping.draft.compose import (
    Pool,
    as_condition,
    free_name,
    level_expression,
    merged,
)
from handoff.readers.mapping.draft.design import MAX_LEVELS
from handoff.readers.mapping.draft.search import Search
from handoff.readers.mapping.draft.trial import Trial
from handoff.readers.mapping.language import Mapping, readings_of

_UNLIKELY = 3.5

# A mapping, and by how much it trails.
Rival = tuple[Mapping, float]


def other_runs(trial: Trial, search: Search, margin: float) -> Iterator[Rival]:
    """A mapping stands where the likeliest proposal with about its number of runs does.

    With none such, it is behind them all, unless it leaves runs out on purpose.
    """
    proposals = sorted(search.proposals(), key=lambda each: each.behind)
    own = next((p for p in proposals if abs(p.count - trial.count) <= 0.05 * trial.count), None)
    is_narrowed = any(r.get("when") or r.get("filter") for r, _, _ in trial.readings)
    for proposal in proposals:
        behind = proposal.behind - (own.behind if own else 0)
        is_asked = behind < margin and proposal is not own and (own or not is_narrowed)
        if is_asked or (margin == math.inf and proposal.behind < _UNLIKELY):
            yield search.mapping_of(proposal), behind


def missed_factors(trial: Trial, pool: Pool) -> list[Column]:
    """What seems to have varied, and is told by none of the mapping's factors."""
    return [
        c
        for c in pool.design.varied
        if not c.follows_from(trial.varied) and not _is_a_stages(trial, c)
    ]


def hidden_factors(trial: Trial, pool: Pool) -> list[Column]:
    """What tells apart runs that the mapping takes for repeats of each other, if many are."""
    told = [trial.task, *trial.varied]
    repeat = trial.column("repeat")
    if not trial.task.levels and len(trial.file.levels) < 2:
        return []
    alike = combinations(
        told if "path()" in repeat.expression and _is_dated(repeat) else [*told, repeat]
    )
    if alike > 0.75 * trial.count:
        return []
    options = [*pool.design.rivals, *pool.places, trial.file]
    few = [
        c for c in options if 1 < len(c.levels) <= MAX_LEVELS and len(c.levels) * 2 <= trial.count
    ]
    return [c for c in few if combinations([*told, c]) > 1.3 * alike][:2]


def _is_dated(column: Column) -> bool:
    return all(sum(map(str.isdecimal, level)) > 5 for level in column.levels)


def _is_a_stages(trial: Trial, column: Column) -> bool:
    stages = [stage for _, plan, _ in trial.readings for stage in plan.get("stages", [])]
    return any(
        stage["model"].text.endswith(column.expression) for stage in stages if "model" in stage
    )


def other_designs(trial: Trial, pool: Pool) -> Iterator[Rival]:
    design, current = pool.design, [c for c in trial.varied if c.path != ("model",)]
    if missed_factors(trial, pool):
        has_model = design.model is None or design.model.follows_from(trial.varied)
        yield _with_factors(trial, pool, design.factors if has_model else design.varied), 0
    for column in hidden_factors(trial, pool):
        yield _with_factors(trial, pool, [*current, column]), 0.6
    parts = [c for c in design.rivals if c.follows_from(current) and len(c.levels) > 1]
    if len(parts) > 1 and combinations(parts[:2]) == combinations(current):
        yield _with_factors(trial, pool, parts[:2]), 2.5
    whole = [
        c
        for c in design.rivals
        if c.filled > 0.9 and (c not in parts or combinations([c]) < len(trial.cells))
    ]
    for column in [c for c in whole if c in parts or not c.follows_from(trial.varied)][:3]:
        yield _with_factors(trial, pool, [column] if column in parts else [*current, column]), 3
    for column in current:
        yield _with_factors(trial, pool, [other for other in current if other is not column]), 4


def _with_factors(trial: Trial, pool: Pool, columns: list[Column]) -> Mapping:
    """`columns` are the pool's, or the trial's own. Those that follow from the last give way."""
    columns = [c for c in columns if c is columns[-1] or not c.follows_from(columns[-1:])]
    readings = []
    for index, (reading, _, _) in enumerate(trial.readings):
        named: Mapping = {}
        for column in columns:
            if column in trial.varied:
                own = reading["factors"] if column.path != ("condition",) else reading
                expression = own.get(column.path[0]) if isinstance(own, dict) else None
            else:
                side = pool.side(column, index)
                expression = side and level_expression(side)
            if expression:
                named[free_name(column.path[-1], named) if named else "condition"] = expression
        fixed = {
            c.path[0]: c.expression
            for c in trial.factors
            if c not in trial.varied and c.path != ("model",)
        }
        named = fixed | named
        readings.append(reading | as_condition(named.pop("condition", None)) | {"factors": named})
    return merged(readings)


def other_claims(trial: Trial, pool: Pool) -> Iterator[Rival]:
    """Other stored verdicts of the main shape, and none at all."""
    claims = [claim for claim in pool.contents[0].claims if claim.odds >= 0.9]
    own = trial.claims[: len(pool.shapes[0].records)]
    current = next((c.odds for c in claims if c.column.values == own), verdicts.LIKELY)
    plain, *others = readings_of(rules.with_rule(trial, [], None))
    has_rule = bool(trial.readings[0][0].get("checks"))
    for claim in claims[:5]:
        pairs = zip(claim.column.values, own, strict=True)
        differs = any(theirs is not None and theirs != ours for theirs, ours in pairs)
        if (differs or has_rule) and claim.column.filled > 0.6:
            reading = plain | {"claimed": {"passed": claim.column.expression}}
            yield merged([reading, *others]), current - claim.odds if differs else 3
    if any(claim is not None for claim in trial.claims) or has_rule:
        yield merged([each | {"claimed": None, "checks": None} for each in (plain, *others)]), 9


def keys_of(pool: Pool) -> list[Column]:
    """Each shape's answer key, if all have one."""
    keys = [key for shape in pool.contents if (key := rules.key_of(shape))]
    return keys if len(keys) == len(pool.contents) else []


def other_checks(trial: Trial, pool: Pool) -> Iterator[Rival]:
    keys = keys_of(pool)
    for rule in rules.rules_for(keys[0]) if keys else []:
        yield rules.with_rule(trial, keys, rule), 2.4
    first, *others = readings_of(trial.mapping)
    if not first.get("checks") and (checks := verdicts.listed_checks(pool.contents[0].fields)):
        yield merged([first | {"checks": checks}, *others]), 3
