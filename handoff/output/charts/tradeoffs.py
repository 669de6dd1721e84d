"""Quality against what it took: tokens, cost or latency."""

from dataclasses import replace

from handoff.output import display
from handoff.output.charts.figure import LEGEND, Chart, chart, label, marker, trace
from handoff.output.charts.rates import MAX_SERIES, Point, intervals, linked, measure_axis
from handoff.queries.measures import Measure

_USAGE = {"tokens": "tokens", "cost": "cost", "latency_ms": "latency in ms"}


def against_usage(points: list[Point], levels: dict[str, str], measure: Measure) -> list[Chart]:
    """A chart for each kind of usage that two or more of the points record."""
    charts = []
    for column, name in _USAGE.items():
        placed = []
        for point in points:
            if column != measure.name and (used := point.group.usage(column)):
                caption = f"{point.caption}; {name} {display.number(used.mean)} (n={used.n:,})"
                placed.append((used.mean, replace(point, caption=caption)))
        if len(placed) > 1:
            charts.append(_scatter(name, placed, levels, measure))
    return charts


def _scatter(
    usage: str, placed: list[tuple[float, Point]], levels: dict[str, str], measure: Measure
) -> Chart:
    # Too many levels for a legend share one look, and are named on hover.
    series = [[level] for level in levels] if len(levels) <= MAX_SERIES else [list(levels)]
    traces = []
    for index, members in enumerate(series):
        own = [point for _, point in placed if point.level in members]
        traces.append(
            trace(
                "scatter",
                x=[x for x, point in placed if point.level in members],
                y=[point.estimate.mean for point in own],
                name=label(levels[members[0]], 40),
                mode="markers",
                marker=marker(index),
                error_y=intervals(own) | {"thickness": 1, "width": 0},
                **linked(own),
            )
        )
    return chart(
        f"{measure.title} against {usage}",
        traces,
        height=380,
        showlegend=len(series) > 1,
        legend=LEGEND,
        xaxis={"title": f"Mean {usage} per chain", "rangemode": "tozero"},
        yaxis=measure_axis(measure),
    )
