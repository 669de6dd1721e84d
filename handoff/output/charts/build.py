"""From a spec and some chains to a figure's values."""

from dataclasses import replace

import numpy as np

from handoff.errors import BadQuery
from handoff.output import display
from handoff.output.charts import axes, courses
from handoff.output.charts.corrected import with_corrected
from handoff.output.charts.courses import Course, Curve
from handoff.output.charts.figure import Axis, Figure, Point, Spread
from handoff.output.charts.spec import (
    DISTRIBUTION,
    HEAT,
    LINES,
    MAX_TITLE,
    OTHER_X,
    POINTS,
    SCATTER,
    STAGE,
    TITLED,
    TRIES,
    USAGE,
    Misfit,
    Spec,
    builder_url,
)
from handoff.output.table import Value
from handoff.output.tables.groups import value_on
from handoff.queries import drift, measures
from handoff.queries.caveats import broken_runs, warnings
from handoff.queries.groups import Group, group_by
from handoff.queries.measures import Measure
from handoff.queries.results import Results
from handoff.queries.subset import Subset
from handoff.queries.trails import in_running_order
from scoring.values import excerpt

MAX_POINTS = 4_000
_BINS = 21


def build(scope: Subset, spec: Spec) -> Figure:
    """Raises `BadQuery` for a spec that makes no figure of these results."""
    spec = replace(spec, x=x_named(scope.results, spec.x))
    for field, earlier in (("colour", [spec.x]), ("panel", [spec.x, spec.colour])):
        if (factor := getattr(spec, field)) and factor in earlier:
            raise Misfit(
                field, f"“{factor}” is already in the figure, so it cannot be the {field}."
            )
    for field in TITLED:
        if len(getattr(spec, f"{field}_title")) > MAX_TITLE:
            raise BadQuery(f"The title of {TITLED[field]} is longer than {MAX_TITLE} characters.")
    if spec.x in (STAGE, TRIES):
        if spec.rates:
            raise Misfit("rates", "Corrected rates are drawn along a factor.")
        find = courses.over_stages if spec.x == STAGE else courses.over_tries
        return axes.titled(of_course(scope, spec, find(scope, spec.score)), spec)
    measure = _measure(scope, spec.score)
    figure = axes.scaled(_of_measure(scope, spec, measure), spec)
    figure = with_corrected(scope, spec, measure, figure) if spec.rates else figure
    return axes.titled(figure, spec)


def x_named(results: Results, asked: str) -> str:
    short = {name.partition(".")[2]: name for name in OTHER_X}
    return asked if asked in results.groupable else short.get(asked, asked)


def _measure(scope: Subset, asked: str) -> Measure:
    try:
        return measures.chosen(scope.results, scope.rows, asked, own_first=True)
    except BadQuery:
        of_stages = drift.score_names(scope.results, scope.results.everything)
        if asked in (*of_stages, courses.ALL_CARRIED):
            raise Misfit("score", f"“{asked}” is measured at each stage: make x `stage`.") from None
        raise


def _of_measure(scope: Subset, spec: Spec, measure: Measure) -> Figure:
    results, rows, is_scatter = scope.results, scope.rows, spec.x in USAGE
    marks = (SCATTER,) if is_scatter else axes.fitting(results, rows, spec, measure)
    mark = axes.chosen(marks, spec.mark)
    most_colours = axes.MAX_LEVELS if mark in (HEAT, SCATTER) else axes.MAX_COLOURS
    panel = axes.axis_of(results, rows, spec.panel, axes.MAX_PANELS, measure)
    colour = axes.axis_of(results, rows, spec.colour, most_colours, measure)
    rows, left_out = axes.rows_on(results, rows, panel, colour), []
    if is_scatter:
        x = Axis(OTHER_X[spec.x])
    elif mark == LINES and axes.is_numeric(results, spec.x):
        x = axes.along_numbers(axes.axis_of(results, rows, spec.x, axes.MAX_NUMBERS))
        if unplaced := int((results.levels(spec.x).codes[rows] < 0).sum()):
            left_out = [f"Chains without {spec.x} are not drawn: {unplaced:,}."]
    else:
        x = axes.axis_of(results, rows, spec.x, axes.MAX_LEVELS, measure, bool(spec.sort))
    by = list(filter(None, [spec.panel, spec.colour, "" if is_scatter else spec.x]))
    rows = rows if is_scatter else axes.rows_on(results, rows, x)
    groups = group_by(results, rows, by)
    _require_few(len(groups))
    edges = _edges(measure.values[rows]) if mark == DISTRIBUTION else []
    points = [_point(scope, spec, group, measure, edges) for group in groups]
    if is_scatter and (unplaced := sum(point.across is None for point in points)):
        left_out = [f"Groups that do not record it are not drawn: {unplaced:,}."]
        points = [point for point in points if point.across]
    quantity = measure.title
    if mark == DISTRIBUTION:
        # A score keeps its own name, as it was written.
        quantity = (
            measure.noun if measure.name in results.scores.names else measure.noun.capitalize()
        )
    quantity = spec.score_title or quantity
    lead = (
        f"Distribution of {spec.score_title or measure.noun}" if mark == DISTRIBUTION else quantity
    )
    along = f"by {spec.x_title or spec.x}"
    if is_scatter:
        along = f"against {spec.x_title or x.name[0].lower() + x.name[1:]}"
    spec = replace(spec, score=measure.name, mark=mark)
    drawn = scope.whole if len(rows) == len(scope.rows) else Group(results, rows, {})
    uneven = [] if {"task", "id"} & set(by) else warnings(groups, measure)
    broken = broken_runs(results, rows, measure)
    return Figure(
        *(_title(lead, along, spec), quantity, measure.unit, points, x, colour, panel, mark, marks),
        better=measure.better,
        edges=edges,
        warnings=[*axes.cut_notes(x, colour, panel), *left_out, *uneven, *broken],
        notes=[*_totals(drawn, measure), *filter_notes(scope)],
        spec=spec,
        builder=builder_url(scope, spec),
    )


def _point(scope: Subset, spec: Spec, group: Group, measure: Measure, edges: list[float]) -> Point:
    cell = value_on(scope, group, measure, tinted=True)
    value = cell if isinstance(cell, Value) else Value(None, measure.unit, 0)
    x, colour, panel = (group.levels.get(name, "") for name in (spec.x, spec.colour, spec.panel))
    point = Point(value, x, colour, panel, group.on(measure).estimate.method)
    if edges and value.n:
        scores = measure.values[group.rows]
        scores = scores[np.isfinite(scores)]
        quartiles = np.quantile(scores, [0, 0.25, 0.5, 0.75, 1]).tolist()
        counts = np.histogram(scores, edges)[0].tolist()
        return replace(point, spread=Spread._make([*quartiles, counts]))
    if spec.x in USAGE and (used := group.usage(spec.x.partition(".")[2])):
        return replace(point, across=Value(used.mean, display.NUMBER, used.n))
    return point


def _edges(values: np.ndarray) -> list[float]:
    """The lowest and highest values are in the middle of their bins, as are a rating's steps."""
    if not (known := values[np.isfinite(values)]).size:
        return []
    low, high = float(known.min()), float(known.max())
    step = (high / (_BINS - 1) - low / (_BINS - 1)) or (abs(low) or 1.0) / _BINS
    return [low + step * (edge - 0.5) for edge in range(_BINS + 1 if high > low else 2)]


def _totals(whole: Group, measure: Measure) -> list[str]:
    estimate = whole.on(measure).estimate
    tasks = f", on {estimate.tasks:,} tasks" if estimate.tasks > 1 else ", on one task"
    notes = [f"Chains in all: {estimate.n:,}{tasks * bool(estimate.tasks)}."]
    if rest := whole.chains - estimate.n:
        why = "broke or are unscored" if measure.is_outcome else "lack this measure"
        notes.append(f"Not counted, since they {why}: {rest:,}.")
    return notes


def of_course(
    scope: Subset, spec: Spec, course: Course, known: list[tuple[Group, Curve]] | None = None
) -> Figure:
    """`known` are the first groups' curves, where a page has already worked them out."""
    results, rows = scope.results, course.rows
    most_colours = axes.MAX_LEVELS if spec.mark == HEAT else axes.MAX_COLOURS
    panel = axes.axis_of(results, rows, spec.panel, axes.MAX_PANELS)
    colour = axes.axis_of(results, rows, spec.colour, most_colours)
    if known is None:
        by = list(filter(None, [spec.panel, spec.colour]))
        groups = group_by(results, axes.rows_on(results, rows, panel, colour), by)
        known = [(group, course.curve(group)) for group in groups]
    known = known[: len(colour.labels) * len(panel.labels)]
    points = [
        Point(value, step, level(spec.colour, ""), level(spec.panel, ""), course.method)
        for group, curve in known
        for level in [group.levels.get]
        for step, value in curve.items()
    ]
    steps = in_running_order(list(curve) for _, curve in known)
    is_few = len(steps) <= axes.MAX_LEVELS
    marks = (LINES, *[POINTS] * is_few, *[HEAT] * (is_few and bool(colour)))
    spec = replace(spec, score=course.score, mark=axes.chosen(marks, spec.mark))
    x = Axis(OTHER_X[spec.x], {step: step for step in steps}, _counted(steps))
    quantity = spec.score_title or course.quantity
    along = "at each stage" if spec.x == STAGE else "by k"
    title = _title(quantity, f"by {spec.x_title}" if spec.x_title else along, spec)
    by_task = {"task", "id"} & {spec.colour, spec.panel}
    uneven = [] if by_task else warnings([group for group, _ in known])
    chains = sum(group.chains for group, _ in known)
    figure = Figure(
        *(title, quantity, course.unit, points, x, colour, panel, spec.mark, marks),
        better=course.better,
        counted=course.counted,
        warnings=axes.cut_notes(colour, panel) + uneven,
        notes=[f"Chains in all: {chains:,}."] * (spec.x == STAGE)
        + [*course.notes, *filter_notes(scope)],
        spec=spec,
        builder=builder_url(scope, spec),
    )
    return axes.scaled(figure, spec)


def _counted(steps: list[str]) -> dict[str, float] | None:
    """Stages named 1, 2, 10 stand at those numbers, so that a curve's slope is true."""
    numbers = [float(step) for step in steps if step.isdecimal() and len(step) < 7]
    is_counting = len(numbers) == len(steps) and numbers == sorted(set(numbers))
    return dict(zip(steps, numbers, strict=True)) if is_counting else None


def _title(quantity: str, along: str, spec: Spec) -> str:
    named = (spec.colour, spec.colour_title), (spec.panel, spec.panel_title)
    each = " and ".join(title or factor for factor, title in named if factor)
    return f"{quantity} {along}" + f", for each {each}" * bool(each)


def filter_notes(scope: Subset) -> list[str]:
    parts = "; ".join(excerpt(text, 120) for text, _ in scope.selection.parts())
    return [f"Only chains with {parts}."] if parts else []


def _require_few(points: int) -> None:
    if points > MAX_POINTS:
        raise BadQuery(
            f"This figure would have {points:,} points, and the most is {MAX_POINTS:,}. "
            "Filter the chains, or leave out the colour or the panels."
        )
