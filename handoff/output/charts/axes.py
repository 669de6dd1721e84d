"""A factor as an axis of a figure, and the marks that fit some axes."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from handoff.output.charts import scales
from handoff.output.charts.figure import Axis, Figure
from handoff.output.charts.spec import (
    BY_VALUE,
    DIFFERENCES,
    DISTRIBUTION,
    HEAT,
    LINES,
    LOG,
    MARKS,
    MAX_LEVELS,
    OTHER_X,
    POINTS,
    WORST,
    Misfit,
    Spec,
)
from handoff.queries.effects import numbers_of
from handoff.queries.measures import Measure
from handoff.queries.ranking import places
from handoff.queries.results import MISSING, Results
from scoring.statistics.units import Codes

MAX_COLOURS = 8
MAX_PANELS = 12
MAX_GAPS = 60
# Of a numeric factor, along a line.
MAX_NUMBERS = 200
# Past this many rows of points, a heat map comes first.
_MAX_ROWS = 120
# Their numbers are names, and no quantity.
_NAMING = ("task", "id", "repeat")


def count(results: Results, rows: Codes, factor: str) -> int:
    return len(results.levels(factor).present(rows)) if factor else 1


def is_numeric(results: Results, factor: str) -> bool:
    return factor not in _NAMING and numbers_of(results, factor) is not None


def axis_of(
    results: Results,
    rows: Codes,
    factor: str,
    most: int,
    measure: Measure | None = None,
    sort: str = "",
) -> Axis:
    """In the experiment's order. Of too many levels it keeps the best or, unranked, the first."""
    if not factor:
        return Axis()
    levels = results.levels(factor)
    codes = [int(code) for code in levels.present(rows)]
    kept = "first"
    if measure and (sort or len(codes) > most):
        ranked, ranks = places(results, rows, factor, measure)
        ranked = ranked[np.argsort(-ranks, kind="stable")] if sort == WORST else ranked
        kept = "highest" if (measure.sign > 0) != (sort == WORST) else "lowest"
        codes = list(dict.fromkeys([*ranked.tolist(), *codes]))
    cut = f"{kept} {most} of {len(codes):,}" * (len(codes) > most)
    return replace(of_levels(results, factor, map(levels.name, codes[:most])), cut=cut)


def of_levels(results: Results, factor: str, levels: Iterable[str]) -> Axis:
    labels = {name: results.preferences.label(factor, name) for name in levels}
    return Axis(factor, labels, called=results.called(factor))


def along_numbers(axis: Axis) -> Axis:
    """A chain without the factor has no place on a line."""
    numbers = {level: float(level) for level in axis.labels if level != MISSING}
    labels = {level: axis.labels[level] for level in sorted(numbers, key=numbers.__getitem__)}
    return replace(axis, labels=labels, numbers={level: numbers[level] for level in labels}, cut="")


def rows_on(results: Results, rows: Codes, *axes: Axis) -> Codes:
    keep = np.ones(len(rows), bool)
    for axis in filter(None, axes):
        keep &= results.levels(axis.name).among(list(axis.labels), rows)
    return rows[keep]


def cut_notes(*axes: Axis) -> list[str]:
    return [f"Only the {a.cut} levels of {a.heading} are drawn." for a in axes if a.cut]


def scaled(figure: Figure, spec: Spec) -> Figure:
    numbers = list((figure.x.numbers or {}).values()) if figure.mark == LINES else []
    fit = scales.fitting(numbers, are_doses=spec.x not in OTHER_X)
    if spec.scale and spec.scale not in fit:
        needed = "lines along three or more numbers" + ", all above 0" * (spec.scale == LOG)
        raise Misfit("scale", f"The scale “{spec.scale}” takes {needed}.")
    return replace(figure, scale=spec.scale or next(iter(fit), ""), scales=fit)


def titled(figure: Figure, spec: Spec) -> Figure:
    def called(role: str, axis: Axis, title: str) -> Axis:
        if title and not axis:
            raise Misfit(f"{role}_title", f"This figure has no {role} to give a title.")
        return replace(axis, called=title or axis.called)

    return replace(
        figure,
        x=called("x", figure.x, spec.x_title),
        colour=called("colour", figure.colour, spec.colour_title),
        panel=called("panel", figure.panel, spec.panel_title),
    )


def fitting(results: Results, rows: Codes, spec: Spec, measure: Measure) -> tuple[str, ...]:
    """For a factor along x. The fittest comes first."""
    across, colours = count(results, rows, spec.x), count(results, rows, spec.colour)
    is_numbers = is_numeric(results, spec.x)
    fits = {
        POINTS: True,
        LINES: 1 < across <= (MAX_NUMBERS if is_numbers else MAX_LEVELS),
        HEAT: bool(spec.colour),
        DISTRIBUTION: not measure.is_binary,
        DIFFERENCES: not (spec.colour or spec.panel) and (1 < across <= MAX_GAPS + 1 or spec.pairs),
    }
    is_hop = all(name.startswith("model.") for name in (spec.x, spec.colour))
    is_whole = bool((results.levels(spec.x).codes[rows] >= 0).all())
    wanted = [
        (HEAT, is_hop or colours > MAX_COLOURS),
        (LINES, is_numbers and is_whole and spec.sort != BY_VALUE),
        (HEAT, across * colours > _MAX_ROWS),
        (DISTRIBUTION, across == colours == 1),
    ]
    order = [*(mark for mark, is_wanted in wanted if is_wanted), *fits]
    return tuple(mark for mark in dict.fromkeys(order) if fits[mark])


def chosen(marks: tuple[str, ...], asked: str) -> str:
    if asked and asked not in marks:
        fit = ", ".join(mark for mark in MARKS if mark in marks)
        raise Misfit("mark", f"The mark “{asked}” does not fit this figure. These do: {fit}.")
    return asked or marks[0]
