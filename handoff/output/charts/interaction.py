"""A measure along one factor, with a line for each level of another."""

from handoff.output.charts.figure import LEGEND, Chart, chart, label, marker, trace
from handoff.output.charts.rates import Point, intervals, linked, measure_axis
from handoff.queries.measures import Measure
from scoring.statistics.units import Floats


def interaction(
    title: str, points: list[Point], x: str, numbers: Floats | None, measure: Measure
) -> Chart:
    """Lines that are not parallel show an interaction. `numbers` place a numeric factor's codes."""
    names = {point.group.codes[x]: point.group.labels[x] for point in points}
    places = {
        code: place if numbers is None else float(numbers[code])
        for place, code in enumerate(sorted(names))
    }
    lines: dict[str, list[Point]] = {}
    for point in points:
        lines.setdefault(point.outer if len(point.group.codes) > 1 else "", []).append(point)
    for line in lines.values():
        line.sort(key=lambda point: places[point.group.codes[x]])
    # Set a little apart, so that equal points do not hide each other.
    nudge = (max(places.values()) - min(places.values())) * 0.012
    traces = [
        trace(
            "scatter",
            x=[places[p.group.codes[x]] + (index - (len(lines) - 1) / 2) * nudge for p in line],
            y=[p.estimate.mean for p in line],
            name=label(line[0].outer_label, 40),
            mode="lines+markers",
            marker=marker(index),
            line={"width": 1.5},
            error_y=intervals(line) | {"thickness": 1, "width": 0},
            **linked(line),
        )
        for index, line in enumerate(lines.values())
    ]
    xaxis = {
        "title": label(x, 60),
        "tickvals": list(places.values()),
        "ticktext": [label(names[code], 16) for code in places],
        "showgrid": False,
        "zeroline": False,
    }
    # The title names the measure, which would not fit along so short an axis.
    yaxis = measure_axis(measure) | {"title": "With 95% intervals"}
    layout = {"showlegend": len(lines) > 1, "legend": LEGEND, "yaxis": yaxis}
    return chart(title, traces, height=290 + 14 * len(lines), xaxis=xaxis, **layout)
