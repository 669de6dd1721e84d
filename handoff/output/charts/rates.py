"""Pass rates or mean scores: as bars, as dots grouped by a second factor, and as a heat map."""

from dataclasses import dataclass
from typing import Any

from handoff.output.charts.figure import (
    LEGEND,
    PALETTE,
    Chart,
    category_axis,
    chart,
    error_bars,
    label,
    marker,
    trace,
)
from handoff.output.display import SHARE
from handoff.queries.measures import Measure
from handoff.queries.tables import Group
from scoring.statistics.intervals import Estimate

MAX_SERIES = len(PALETTE)


@dataclass(frozen=True)
class Point:
    """A group of one level, or of two: first the second factor's, then the compared one's."""

    group: Group
    estimate: Estimate
    caption: str
    href: str
    figure: str
    unscored: int = 0

    @property
    def level(self) -> str:
        return [*self.group.levels.values()][-1]

    @property
    def outer(self) -> str:
        return next(iter(self.group.levels.values()))

    @property
    def outer_label(self) -> str:
        return next(iter(self.group.labels.values()))

    @property
    def hover(self) -> str:
        return "<br>".join(label(text, 60) for text in (*self.group.labels.values(), self.caption))


def rate_bars(title: str, points: list[Point], measure: Measure) -> Chart:
    common = {"y": list(range(len(points))), "x": _means(points), **linked(points)}
    traces = [
        trace("bar", **common, orientation="h", width=0.6, opacity=0.75),
        # The point keeps a rate of 0 visible and clickable.
        trace("scatter", **common, mode="markers", error_x=intervals(points), meta="ink"),
        # Plotly draws an axis only for a trace that uses it.
        trace("scatter", x=[], y=[], yaxis="y2"),
    ]
    names = [point.group.label for point in points]
    counts = [
        f"n={p.estimate.n:,}" + (f"<br>{p.unscored:,} unscored" if p.unscored else "")
        for p in points
    ]
    return chart(
        title,
        traces,
        height=60 + max(row_height(names), 37 * any("<br>" in n for n in counts)) * len(points),
        showlegend=False,
        xaxis=measure_axis(measure),
        yaxis=category_axis(names),
        yaxis2=category_axis(counts) | {"ticktext": counts, "overlaying": "y", "side": "right"},
    )


def grouped_rates(
    title: str, points: list[Point], levels: dict[str, str], measure: Measure
) -> Chart:
    """`levels` has the display name of each level of the compared factor."""
    named = {point.outer: point.outer_label for point in points}
    outers, labels = list(named), list(named.values())
    traces = []
    for index, level in enumerate(levels):
        own = [point for point in points if point.level == level]
        offset = 0.8 * ((index + 0.5) / len(levels) - 0.5)
        traces.append(
            trace(
                "scatter",
                x=_means(own),
                y=[outers.index(point.outer) + offset for point in own],
                name=label(levels[level], 40),
                mode="markers",
                marker=marker(index),
                error_x=intervals(own) | {"width": 0},
                **linked(own),
            )
        )
    dividers = {"tickvals": [i + 0.5 for i in range(len(outers) - 1)], "showgrid": True}
    return chart(
        title,
        traces,
        height=110 + max(row_height(labels), 14 + 13 * len(levels)) * len(outers),
        legend=LEGEND,
        xaxis=measure_axis(measure),
        yaxis=category_axis(labels) | {"minor": dividers},
    )


def heat_map(title: str, points: list[Point], levels: dict[str, str], measure: Measure) -> Chart:
    outers = {point.outer: point.outer_label for point in points}
    at = {(point.outer, point.level): point for point in points}
    cells = [[at.get((outer, level)) for level in levels] for outer in outers]
    heat = trace(
        "heatmap",
        z=[[p and p.estimate.mean for p in row] for row in cells],
        text=[[f"{p.figure}<br>n={p.estimate.n:,}" if p else "" for p in row] for row in cells],
        hovertext=[[p and p.hover for p in row] for row in cells],
        customdata=[[p and p.href for p in row] for row in cells],
        texttemplate="%{text}",
        hoverinfo="text",
        hoverongaps=False,
        # Light throughout, so that one dark ink reads on every cell, in both themes.
        colorscale=[[0, "#eef2fc"], [1, "#7099ec"]],
        textfont={"color": "#12151a"},
        showscale=False,
        xgap=2,
        ygap=2,
        # The deeper colour is for the better result.
        reversescale=measure.sign < 0,
        **({"zmin": 0, "zmax": 1} if measure.unit is SHARE else {}),
    )
    across, down = (category_axis(list(names.values())) for names in (levels, outers))
    across |= {"range": [-0.5, len(levels) - 0.5], "side": "top"}
    return chart(title, [heat], 90 + 48 * len(outers), xaxis=across, yaxis=down)


def row_height(names: list[str]) -> int:
    """Room for the label with the most lines."""
    return 24 + 13 * max((label(name).count("<br>") for name in names), default=0)


def linked(points: list[Point]) -> dict[str, Any]:
    hovers = [point.hover for point in points]
    return {"customdata": [p.href for p in points], "hovertext": hovers, "hoverinfo": "text"}


def intervals(points: list[Point]) -> dict[str, Any]:
    return error_bars([(p.estimate.mean, p.estimate.low, p.estimate.high) for p in points])


def measure_axis(measure: Measure) -> dict[str, Any]:
    axis = {"title": f"{label(measure.title, 60)}, 95% interval", "ticksuffix": measure.unit.suffix}
    return axis | {"range": [-0.02, 1.02], "tickformat": ".0%"} if measure.unit is SHARE else axis


def _means(points: list[Point]) -> list[float | None]:
    return [point.estimate.mean for point in points]
