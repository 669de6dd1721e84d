"""From a spec and some chains to a figure's values."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from handoff.errors import BadQuery
from handoff.output import display
from handoff.output.charts import axes, courses
from handoff.output.charts.along import of_course
from handoff.output.charts.corrected import with_corrected
from handoff.output.charts.figure import Axis, Figure, Point, Spread
from handoff.output.charts.forest import of_differences
from handoff.output.charts.spec import (
    BY_VALUE,
    CHECKS,
    DIFFERENCES,
    DISTRIBUTION,
    HEAT,
    LINES,
    MAX_LEVELS,
    MAX_TITLE,
    OTHER_X,
    SCATTER,
    STAGE,
    TITLED,
    TRIES,
    USAGE,
    Misfit,
    Spec,
    builder_url,
)
from handoff.output.charts.words import filter_notes, title_of
from handoff.output.table import Value
from handoff.output.tables.groups import value_on
from handoff.queries import drift, measures
from handoff.queries.caveats import broken_runs, warnings
from handoff.queries.groups import Group, group_by
from handoff.queries.measures import Measure
from handoff.queries.results import Results
from handoff.queries.subset import Subset

MAX_POINTS = 4_000
_BINS = 21


def build(scope: Subset, spec: Spec, shown: Mapping[str, list[str]] | None = None) -> Figure:
    """Raises `BadQuery` for a spec that makes no figure of these results.

    A page that pages through levels gives those `shown`. In the builder they are its filter.
    """
    spec = replace(spec, x=x_named(scope.results, spec.x))
    for field, earlier in (("colour", [spec.x]), ("panel", [spec.x, spec.colour])):
        if (factor := getattr(spec, field)) and factor in earlier:
            raise Misfit(
                field, f"“{factor}” is already in the figure, so it cannot be the {field}."
            )
    for field in TITLED:
        if len(getattr(spec, f"{field}_title")) > MAX_TITLE:
            raise BadQuery(f"The title of {TITLED[field]} is longer than {MAX_TITLE} characters.")
    is_of_gaps = spec.mark == DIFFERENCES and spec.x not in OTHER_X
    for field in ("baseline", "pairs"):
        if getattr(spec, field) and not is_of_gaps:
            raise Misfit(field, f"`{field}` goes with the mark “{DIFFERENCES}”.")
    if spec.rates and (is_of_gaps or spec.x in (STAGE, TRIES)):
        raise Misfit("rates", "Corrected rates are drawn along a factor, and not as differences.")
    if spec.x in (STAGE, TRIES):
        find = courses.over_stages if spec.x == STAGE else courses.over_tries
        return axes.titled(of_course(scope, spec, find(scope, spec.score)), spec)
    if spec.colour == CHECKS:
        raise Misfit("colour", "A colour for each check takes `stage` along x.")
    measure = _measure(scope, spec.score)
    if is_of_gaps:
        return axes.titled(axes.scaled(of_differences(scope, spec, measure), spec), spec)
    figure = axes.scaled(_of_measure(scope, spec, measure, shown or {}), spec)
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


def _of_measure(
    scope: Subset, spec: Spec, measure: Measure, shown: Mapping[str, list[str]]
) -> Figure:
    results, rows, is_scatter = scope.results, scope.rows, spec.x in USAGE
    marks = (SCATTER,) if is_scatter else axes.fitting(results, rows, spec, measure)
    mark = axes.chosen(marks, spec.mark)
    some = {
        name: tuple(of) for name, of in shown.items() if len(of) < axes.count(results, rows, name)
    }

    def axis(factor: str, most: int, sort: str = "") -> Axis:
        if factor in shown:
            return axes.of_levels(results, factor, shown[factor])
        return axes.axis_of(results, rows, factor, most, measure, sort)

    x_sort, colour_sort = (spec.sort, "") if spec.sort == BY_VALUE else ("", spec.sort)
    most_colours = MAX_LEVELS if mark in (HEAT, SCATTER) else axes.MAX_COLOURS
    panel, colour = axis(spec.panel, axes.MAX_PANELS), axis(spec.colour, most_colours, colour_sort)
    rows, left_out = axes.rows_on(results, rows, panel, colour), []
    if is_scatter:
        x = Axis(OTHER_X[spec.x])
    elif mark == LINES and axes.is_numeric(results, spec.x):
        x = axes.along_numbers(axes.axis_of(results, rows, spec.x, axes.MAX_NUMBERS))
        if unplaced := int((results.levels(spec.x).codes[rows] < 0).sum()):
            left_out = [f"Chains without {spec.x} are not drawn: {unplaced:,}."]
    else:
        x = axis(spec.x, MAX_LEVELS, x_sort)
    by = list(filter(None, [spec.panel, spec.colour, "" if is_scatter else spec.x]))
    rows = rows if is_scatter else axes.rows_on(results, rows, x)
    groups = group_by(results, rows, by)
    if not shown:
        _require_few(len(groups))
    if mark == HEAT and not panel and not shown:
        links = {name: scope.within({spec.colour: name}).chains_url() for name in colour.labels}
        colour = replace(colour, links=links)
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
    along = f"by {spec.x_title or results.called(spec.x)}"
    if is_scatter:
        along = f"against {spec.x_title or x.name[0].lower() + x.name[1:]}"
    spec = replace(spec, score=measure.name, mark=mark)
    drawn = scope.whole if len(rows) == len(scope.rows) else Group(results, rows, {})
    uneven = [] if {"task", "id"} & set(by) else warnings(groups, measure)
    broken, scope = broken_runs(results, rows, measure), scope.among(some)
    return Figure(
        title_of(scope, lead, along, spec),
        *(quantity, measure.unit, points, x, colour, panel, mark, marks),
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
    point = Point(value, x, colour, panel, group.on(measure).estimate.method, group=group)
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


def _require_few(points: int) -> None:
    if points > MAX_POINTS:
        raise BadQuery(
            f"This figure would have {points:,} points, and the most is {MAX_POINTS:,}. "
            "Filter the chains, or leave out the colour or the panels."
        )
