"""A figure of pass rates, with the rates that people's labels give beside the grader's."""

from dataclasses import replace

from handoff.output.charts.figure import Axis, Figure, Point
from handoff.output.charts.spec import DISTRIBUTION, HEAT, SCATTER, Misfit, Spec
from handoff.output.table import Value
from handoff.output.tables.agreement import kappa_in_words
from handoff.output.tables.corrected import corrected_value
from handoff.queries.corrected import correcting
from handoff.queries.measures import Measure
from handoff.queries.subset import Subset
from scoring.statistics.correction import MIN_LABELS

_RAW, _CORRECTED = "by the grader", "corrected"
_METHOD = "prediction-powered where corrected"


def with_corrected(scope: Subset, spec: Spec, measure: Measure, figure: Figure) -> Figure:
    """They take the colours or else the panels. With neither free, they stand alone."""
    factors = (spec.x, spec.colour, spec.panel)
    is_of_rates = figure.mark not in (DISTRIBUTION, SCATTER)
    by = list(filter(None, factors))
    if not (found := is_of_rates and correcting(scope, measure, by)):
        needed = f"a figure of pass rates, and {MIN_LABELS} random labels for a mark"
        raise Misfit("rates", f"Corrected rates take {needed}.")
    groups = {tuple(g.group.levels.get(name, "") for name in factors): g for g in found.groups}
    points = []
    for point in figure.points:
        graded = groups.get((point.x, point.colour, point.panel))
        if graded and isinstance(value := corrected_value(scope, graded), Value):
            # It rests on the same verdicts, and a caption pools what all its marks rest on.
            value = replace(value, basis=point.value.basis)
            points.append(replace(point, value=value, method=_METHOD))
    lacking = len(figure.points) - len(points)
    warnings = [f"Groups with too few random labels to be corrected: {lacking:,}."] * bool(lacking)
    note = "A corrected rate estimates what people would find. Its n counts their random labels."
    notes = [*figure.notes, note, f"The grader {kappa_in_words(found.whole)}."]
    figure = replace(figure, warnings=figure.warnings + warnings, notes=notes)
    both = Axis("rate", {_RAW: _RAW, _CORRECTED: _CORRECTED})

    def paired(role: str) -> list[Point]:
        sides = ((_RAW, figure.points), (_CORRECTED, points))
        return [replace(p, **{role: side}) for side, each in sides for p in each]  # type: ignore[arg-type]

    title = f"{figure.title}, raw and corrected"
    if not spec.colour and figure.mark != HEAT:
        return replace(figure, title=title, colour=both, points=paired("colour"))
    if not spec.panel:
        return replace(figure, title=title, panel=both, points=paired("panel"))
    quantity = f"{figure.quantity}, corrected"
    return replace(figure, title=f"{figure.title}, corrected", quantity=quantity, points=points)
