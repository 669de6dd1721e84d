"""A figure along the stages, or over k tries."""

from dataclasses import replace

from handoff.output.charts import axes
from handoff.output.charts.courses import Course, Curve
from handoff.output.charts.figure import Axis, Figure, Point
from handoff.output.charts.spec import (
    CHECKS,
    HEAT,
    LINES,
    MAX_LEVELS,
    OTHER_X,
    POINTS,
    STAGE,
    Misfit,
    Spec,
    builder_url,
)
from handoff.output.charts.words import filter_notes, title_of
from handoff.queries.caveats import warnings
from handoff.queries.groups import Group, group_by
from handoff.queries.subset import Subset
from handoff.queries.trails import in_running_order

Known = list[tuple[Group, Curve]]


def of_course(scope: Subset, spec: Spec, course: Course, known: Known | None = None) -> Figure:
    """`known` are the first groups' curves, where a page has already worked them out."""
    panel = axes.axis_of(scope.results, course.rows, spec.panel, axes.MAX_PANELS)
    most = (len(known) if known else MAX_LEVELS) if spec.mark == HEAT else axes.MAX_COLOURS
    if spec.colour == CHECKS:
        colour, groups, curves = _of_checks(scope, course, panel, most)
    else:
        colour = axes.axis_of(scope.results, course.rows, spec.colour, most)
        known = known or [(g, course.curve(g)) for g in _groups(scope, course, panel, colour)]
        known = known[: len(colour.labels) * len(panel.labels)]
        groups = [group for group, _ in known]
        curves = [(group, group.levels.get(spec.colour, ""), curve) for group, curve in known]
    points = [
        Point(value, step, level, group.levels.get(spec.panel, ""), course.method)
        for group, level, curve in curves
        for step, value in curve.items()
    ]
    steps = in_running_order(list(curve) for *_, curve in curves)
    is_few = len(steps) <= MAX_LEVELS
    marks = (LINES, *[POINTS] * is_few, *[HEAT] * bool(colour))
    spec = replace(spec, score=course.score, mark=axes.chosen(marks, spec.mark))
    x = Axis(OTHER_X[spec.x], {step: step for step in steps}, _counted(steps))
    quantity = spec.score_title or course.quantity
    along = "at each stage" if spec.x == STAGE else "by k"
    title = title_of(scope, quantity, f"by {spec.x_title}" if spec.x_title else along, spec)
    uneven = [] if {"task", "id"} & {spec.colour, spec.panel} else warnings(groups)
    chains = sum(group.chains for group in groups)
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


def _groups(scope: Subset, course: Course, *by: Axis) -> list[Group]:
    rows = axes.rows_on(scope.results, course.rows, *by)
    return group_by(scope.results, rows, [axis.name for axis in by if axis])


def _of_checks(
    scope: Subset, course: Course, panel: Axis, most: int
) -> tuple[Axis, list[Group], list[tuple[Group, str, Curve]]]:
    if not course.checks:
        raise Misfit("colour", "A colour for each check takes carried checks along the stages.")
    names, groups = dict(list(course.checks.items())[:most]), _groups(scope, course, panel)
    cut = f"first {most} of {len(course.checks):,}" * (len(course.checks) > most)
    curves = [(group, *each) for group in groups for each in course.of_each(group, names)]
    return Axis("fact", names, cut=cut), groups, curves


def _counted(steps: list[str]) -> dict[str, float] | None:
    """Stages named 1, 2, 10 stand at those numbers, so that a curve's slope is true."""
    numbers = [float(step) for step in steps if step.isdecimal() and len(step) < 7]
    is_counting = len(numbers) == len(steps) and numbers == sorted(set(numbers))
    return dict(zip(steps, numbers, strict=True)) if is_counting else None
