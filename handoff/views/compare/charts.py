"""The figure builder: its choices, its presets, and the figure that the address asks for."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from handoff.errors import BadQuery
from handoff.output.charts import axes, courses
from handoff.output.charts.build import build, x_named
from handoff.output.charts.figure import Figure
from handoff.output.charts.spec import (
    BY_VALUE,
    CHECKS,
    DIFFERENCES,
    DISTRIBUTION,
    HEAT,
    MARKS,
    OTHER_X,
    POINTS,
    SCALES,
    SORTS,
    STAGE,
    TRIES,
    USAGE,
    WORST,
    Misfit,
    Spec,
    builder_url,
)
from handoff.queries import measures
from handoff.queries.comparisons import ALL_PAIRS
from handoff.queries.corrected import correcting
from handoff.queries.groups import group_by
from handoff.views.common.figures import spec_of
from handoff.views.common.scope import Link
from handoff.views.compare.comparing import Comparing


def charts(scope: Comparing) -> dict[str, Any]:
    """A refusal is shown beside the form, where it can be put right."""
    asked = _asked(scope)
    try:
        asked, figure = _nearest(scope, asked)
    except BadQuery as error:
        return _controls(scope, asked) | {"problem": str(error)}
    spec = figure.spec or asked
    marks = [
        (mark, Link(title, builder_url(scope, replace(spec, mark=mark, baseline="", pairs=""))))
        for mark, title in MARKS.items()
        if mark in figure.marks
    ]
    # A preset names its mark. Where that is the fittest anyway, it follows the next choice.
    held = "" if figure.marks[:1] == (asked.mark,) else asked.mark
    return _controls(scope, replace(spec, mark=held)) | {
        "chart": figure,
        "table": figure.table if figure else None,
        "marks": marks,
        "scales": [(name, title) for name, title in SCALES.items() if name in figure.scales],
        "titles": _titles(figure, spec),
        "pin_query": figure.builder.partition("?")[2],
        "can_correct": spec.rates or _can_correct(scope, spec),
        "baselines": _baselines(scope, spec),
        "sorts": _sorts(figure, spec),
    }


def _asked(scope: Comparing) -> Spec:
    """Without an `x`, it is the factor that the tab compares, in a colour for each model."""
    spec = spec_of(scope.query)
    if not spec.x:
        # Where no chain has a condition, the one row is better named by anything that it has.
        named = (n for n in (scope.by, "model", "task", "id") if _is_recorded(scope, n))
        x = next(named, scope.by)
        series = scope.series or ""
        is_apart = scope.given["series"] or _is_crossed(scope, scope.by, series)
        spec = replace(spec, x=x, colour=spec.colour or (series if is_apart else ""))
    return replace(spec, x=x_named(scope.results, spec.x))


def _is_recorded(scope: Comparing, factor: str) -> bool:
    if factor not in scope.results.groupable:
        # One that was asked for is refused later, by name.
        return bool(factor == scope.given["by"])
    return bool((scope.results.levels(factor).codes[scope.rows] >= 0).any())


def _titles(figure: Figure, spec: Spec) -> list[tuple[str, str, str]]:
    """The field, label and value of each title that can be set."""
    names = {"score": "the measure", "x": figure.x.name}
    names |= {"colour": figure.colour.name, "panel": figure.panel.name}
    fields = {f"{role}_title": name for role, name in names.items() if name}
    return [(field, name, getattr(spec, field)) for field, name in fields.items()]


def _baselines(scope: Comparing, spec: Spec) -> dict[str, str]:
    if not spec.baseline:
        return {}
    levels = axes.axis_of(scope.results, scope.rows, spec.x, axes.MAX_GAPS + 1)
    return {ALL_PAIRS: "None"} | levels.labels


def _sorts(figure: Figure, spec: Spec) -> list[tuple[str, str]]:
    of_x, of_rows = not figure.x.numbers and len(figure.x.labels) > 2, figure.mark == HEAT
    is_of_gaps = figure.mark == DIFFERENCES
    fit = [name for name in SORTS if name == spec.sort or (of_x if name == BY_VALUE else of_rows)]
    return [(name, SORTS[name]) for name in fit if spec.x not in OTHER_X and not is_of_gaps]


def _can_correct(scope: Comparing, spec: Spec) -> bool:
    if spec.x in OTHER_X or spec.mark == DIFFERENCES:
        return False
    by = list(filter(None, [spec.x, spec.colour, spec.panel]))
    return bool(correcting(scope, measures.find(scope.results, spec.score), by))


def _is_crossed(scope: Comparing, first: str, second: str) -> bool:
    """Whether the second has few levels, and is no mere part of the first."""
    if not second or axes.count(scope.results, scope.rows, second) > axes.MAX_COLOURS:
        return False
    pairs = group_by(scope.results, scope.rows, [first, second])
    return len(pairs) > axes.count(scope.results, scope.rows, first)


def _nearest(scope: Comparing, spec: Spec) -> tuple[Spec, Figure]:
    """The form changes a field at a time, so one that no longer fits goes back to its default."""
    try:
        return spec, build(scope, spec)
    except Misfit as misfit:
        return _nearest(scope, spec.without(misfit.field))


def _controls(scope: Comparing, spec: Spec) -> dict[str, Any]:
    results, rows = scope.results, scope.rows
    of_chains = dict(measures.choices(results, rows))
    of_stages = courses.choices(scope)
    others = [STAGE] * bool(of_stages) + [TRIES] * (len(scope.whole.reliability) > 1)
    others += [name for name in USAGE if scope.whole.usage(name.partition(".")[2])]
    factors = [*scope.factor_choices(), *(name for name, _ in scope.filter_choices())]
    factors += [n for n in (spec.x, spec.colour, spec.panel) if n not in ("", CHECKS, *OTHER_X)]
    scores = {STAGE: of_stages, TRIES: {measures.OUTCOME: "Pass rate"}}.get(spec.x, of_chains)
    if spec.score:
        scores = scores | {spec.score: scores.get(spec.score, spec.score)}
    presets = dict(_presets(scope, spec, others))
    if courses.ALL_CARRIED in of_stages:
        presets["Each check"] = Spec(STAGE, CHECKS, score=courses.ALL_CARRIED, mark=HEAT)
    return {
        "spec": spec,
        "scores": list(scores.items()),
        "factors": list(dict.fromkeys(factors)),
        "each_check": CHECKS * (spec.x == STAGE and spec.score.startswith(measures.CHECK)),
        "other_x": [(name, title) for name, title in OTHER_X.items() if name in (*others, spec.x)],
        "presets": [Link(title, builder_url(scope, preset)) for title, preset in presets.items()],
    }


def _presets(scope: Comparing, spec: Spec, others: list[str]) -> Iterator[tuple[str, Spec]]:
    """They keep the figure's leading factor and, where it is one of whole chains, its measure."""
    colour = "" if spec.colour == CHECKS else spec.colour
    by = (colour or scope.by) if spec.x in OTHER_X else spec.x
    score = "" if spec.x in (STAGE, TRIES) else spec.score
    yield "Ranked", Spec(by, score=score, mark=POINTS, sort="value")
    if {"model", "condition"} <= set(scope.varying):
        yield "Model × condition", Spec("condition", "model", score=score, mark=HEAT)
    senders = [name for name in scope.factor_choices() if name.startswith("model.")]
    for sender, receiver in pairwise(senders[:2]):
        yield "Sender × receiver", Spec(receiver, sender, score=score, mark=HEAT)
    if by != "task" and axes.count(scope.results, scope.rows, "task") > 1:
        yield "Hardest tasks", Spec(by, "task", score=score, mark=HEAT, sort=WORST)
    if score and score != measures.OUTCOME and not score.startswith(measures.CHECK):
        yield "Distribution", Spec(by, score=score, mark=DISTRIBUTION)
    for x in others:
        title = {STAGE: "From stage to stage", TRIES: "Over k tries"}.get(x)
        against = f"Against {x.partition('.')[2].removesuffix('_ms')}"
        yield title or against, Spec(x, by, score="" if title else score)
