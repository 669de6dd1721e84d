"""Whether rows are the stages of runs, and what gathers them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from handoff.readers.mapping.columns import Column, combinations, words_of
from handoff.readers.mapping.draft import lists, texts, verdicts
from handoff.readers.mapping.draft import vocabulary as v
from handoff.readers.mapping.draft.design import design_of, is_condition
from handoff.readers.mapping.draft.places import place_columns
from handoff.readers.mapping.draft.runs import Runs
from handoff.readers.mapping.expressions import quote
from handoff.readers.mapping.language import Mapping

_NUMBERING = (*v.NUMBER, "name", "order", "count", "type")
_FEEDBACK = ("feedback", "critique", "reflection", "refined", "revised", "revision")


def filled_columns(runs: Runs) -> list[str]:
    """Labels that a table gives once, with blanks below: no two rows in a row state one."""
    if not all(document.was_table for document in runs.documents):
        return []
    names = (*v.TASK, *v.MODEL, *v.CONDITION, *v.CHAIN, *v.REPEAT, *v.KEY, "id")
    return [
        column.path[0]
        for column in runs.fields
        if v.named(column, names) and not v.named(column, v.OUTPUT, v.SCORE, v.ERROR)
        if column.values[0] is not None and column.filled <= 0.6
        if all(a is None or b is None for a, b in pairwise(column.values))
    ]


def groupings_of(runs: Runs) -> Iterator[tuple[Mapping, float]]:
    """Each with the odds that it gives the runs."""
    fields = texts.with_text_in_parts([c for c in runs.fields if len(c.path) <= 2])
    places = [*place_columns(runs.records)]
    stages = [
        c for c in fields if len(c.levels) > 1 and v.best([c], v.STAGE, v.is_label, _NUMBERING)
    ]
    stages += [c for c in places if len(c.levels) > 1 and _steps_in(c.levels)]
    wrote = texts.outputs_among(fields, texts.Evidence(is_record=False))
    if (link := lists.parent_link(fields)) and wrote and wrote[0].filled > 0.8:
        yield _linked(runs, fields, *link)
    if not stages:
        yield from _by_flow(runs, fields, wrote)
        return
    context = [c for c in runs.context if c.is_scalar]
    keys = _keys(fields, context, places, stages, runs.file)
    across = _spans_files(keys, stages, fields, runs.file)
    if any(stage in places for stage in stages) and not across:
        return
    keys = [key for key in keys if across or key not in places]
    same = keys if across else [runs.file, *keys]
    if not 0 < combinations(same) < 0.9 * len(runs.records):
        return
    layout: Mapping = {"group": [key.expression for key in keys] or ["path()[-1]"]}
    if across:
        layout["across_files"] = True
    if wrote and wrote[0].filled < 0.9 and any(v.named(c, v.SPEAKER) for c in stages):
        layout["filter"] = wrote[0].expression
    if order := _order(stages, fields, places, same, across):
        layout["order"] = order
    # Files that all have every task, each with a verdict, may as well be conditions.
    is_grid = combinations([*keys, *stages]) == combinations(keys) * combinations(stages)
    is_full = is_grid and any(c in places for c in stages)
    yield layout, _odds(fields, stages, same, wrote) - 1.5 * is_full


def _steps_in(names: set[str]) -> list[str]:
    """Files or folders that are named for the steps of one run, in their order."""
    if all(v.has(name, v.STEP) and any(map(str.isdecimal, name)) for name in names):
        return sorted(names, key=lambda name: [int(w) for w in words_of(name) if w.isdecimal()])
    firsts = [name for name in names if v.has(name, v.FIRST, ("draft", "plan", "forward"))]
    later = [name for name in names if name not in firsts and v.has(name, v.ROLES)]
    if len(firsts) != 1 or len(later) + 1 < len(names):
        return []
    roles = {name: max(v.ROLES.index(w) for w in words_of(name) if w in v.ROLES) for name in later}
    return [*firsts, *sorted(later, key=lambda name: (roles[name], name))]


def _run_ids(fields: list[Column]) -> list[Column]:
    return [
        c for c in fields if v.is_label(c) and v.best([c], v.CHAIN, v.is_label, (*v.NUMBER, "name"))
    ]


def _keys(
    fields: list[Column],
    context: list[Column],
    places: list[Column],
    stages: list[Column],
    file: Column,
) -> list[Column]:
    """What tells one run's rows from another's. What changes with the stage does not."""
    rows = len(file.values)
    steady = [c for c in (*fields, *context) if c.is_scalar and len(c.levels) < rows]
    steady = [c for c in steady if len(c.levels) < 2 or not c.follows_from(stages)]
    keys = [c for c in context if c.path == ("key",) and c in steady]
    design = design_of([c for c in steady if c not in keys], [*keys, *places], stages)
    ids = [c for c in _run_ids(steady) if c.filled > 0.95]
    is_log = ids and any(c.levels & {"user", "assistant"} for c in stages)
    chosen: list[Column] = ids[:1]
    for column in [] if is_log else dict.fromkeys([*design.columns, *keys, *ids]):
        told = [*chosen, *stages]
        is_task = column is design.task and not ids
        if is_task or column in places or not column.follows_from([file, *told]):
            chosen.append(column)
    return list(dict.fromkeys(chosen))


def _spans_files(
    keys: list[Column], stages: list[Column], fields: list[Column], file: Column
) -> bool:
    """The same run comes back in another file, and with other stages."""
    if not keys or file.follows_from(keys):
        return False
    ids = [c for c in fields if v.named(c, ("uuid", "timestamp"))] if _run_ids(keys) else []
    return file.follows_from([*keys, *stages, *ids[:1]])


def _order(
    stages: list[Column],
    fields: list[Column],
    places: list[Column],
    same: list[Column],
    across: bool,
) -> str | None:
    if place := next((stage for stage in stages if stage in places), None):
        steps = enumerate(_steps_in(place.levels), 1)
        numbered = ", ".join(f"{quote(name)}: `{number}`" for number, name in steps)
        return f"get({{{numbered}}}, {place.expression})"
    numbers = [c for c in stages if v.is_number(c) and c.filled == 1]
    times = [c for c in fields if across and v.named(c, ("timestamp",))]
    exact = (c for c in numbers if combinations([*same, c]) >= 0.9 * len(c.values))
    found = next(exact, None) or next(iter(times), None)
    return found.expression if found else None


def _odds(
    fields: list[Column], stages: list[Column], same: list[Column], wrote: list[Column]
) -> float:
    rows = len(stages[0].values)
    groups: dict[tuple[str | None, ...], list[int]] = defaultdict(list)
    for row, key in enumerate(zip(*(column.labels for column in same), strict=True)):
        groups[key].append(row)
    sizes = Counter(map(len, groups.values()))
    odds = -0.5 if all(v.named(c, v.STEP_OR_REPEAT) for c in stages) else 2.0
    odds += 1.0 if wrote else -1.0
    odds += 1.5 * (sizes.most_common(1)[0][1] < 0.9 * len(groups))
    odds += 1.5 * any(v.named(c, _FEEDBACK) for c in fields if c.is_prose)
    odds -= 4.0 * any(c.kind == "list" and v.named(c, v.STAGE_LIST) for c in fields)
    odds -= 3.0 * any(len(c.levels) == rows for c in _run_ids(fields))
    is_talk = any(c.levels & {"user", "assistant"} for c in stages)
    odds -= 3.0 * (not is_talk and combinations([*same, *stages]) < 0.7 * rows)
    odds -= 2.0 * any(is_condition(c) or v.are_models(c.levels) for c in stages)
    claims = [c for c in verdicts.claims_among(fields) if c.odds + 1 >= verdicts.LIKELY]
    if claims:
        odds += 2.0 if len(claims[0].column.present) <= 1.1 * len(groups) else -0.5
    steps = [pair for members in groups.values() for pair in pairwise(members)]
    return odds + 3.0 * _flows(steps, fields, wrote)


def _flows(steps: list[tuple[int, int]], fields: list[Column], wrote: list[Column]) -> bool:
    """Whether what one row wrote is in what the next one received."""
    inputs = [c for c in fields if c.is_prose and c not in wrote]
    return any(
        texts.comes_back([out.values[a] for a, _ in steps], [given.values[b] for _, b in steps])
        and not texts.comes_back(out.values, given.values)
        for out in wrote[:3]
        for given in inputs[:4]
    )


def _by_flow(
    runs: Runs, fields: list[Column], wrote: list[Column]
) -> Iterator[tuple[Mapping, float]]:
    """Rows that nothing numbers are steps if each is given what the one before wrote."""
    labels = [c for c in fields if v.is_label(c) and 1 < len(c.levels) < len(c.values)]
    keys = [c for c in labels if v.named(c, v.CHAIN, v.TASK, v.ID, v.CONDITION, v.REPEAT)]
    cells = list(zip(*(column.labels for column in (runs.file, *keys)), strict=True))
    steps = [(row, row + 1) for row, (a, b) in enumerate(pairwise(cells)) if a == b]
    if _flows(steps, fields, wrote):
        yield {"group": [key.expression for key in keys] or ["path()[-1]"]}, 3.0


def _linked(runs: Runs, fields: list[Column], ids: Column, parent: Column) -> tuple[Mapping, float]:
    layout: Mapping = {"links": v.expressions(id=ids, parent=parent)}
    if combinations([runs.file, ids]) < len(runs.records):
        keys = design_of([c for c in fields if c is not parent], [], [ids]).columns
        layout["group"] = [key.expression for key in dict.fromkeys([*_run_ids(fields), *keys])]
    branches = len(parent.levels) < len(parent.present)
    return layout, 5.5 if branches else 1.0
