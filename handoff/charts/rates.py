"""Pass rates or mean scores as bars, with their intervals."""

from dataclasses import dataclass

import plotly.graph_objects as go

from handoff.charts.figure import Chart, category_axis, chart, error_bars, label
from scoring.statistics.intervals import Estimate


@dataclass(frozen=True)
class Bar:
    name: str
    estimate: Estimate
    caption: str
    href: str


def rate_bars(title: str, bars: list[Bar], score: str | None) -> Chart:
    estimates = [bar.estimate for bar in bars]
    common = {
        "y": list(range(len(bars))),
        "x": [estimate.mean for estimate in estimates],
        "customdata": [bar.href for bar in bars],
        "hovertext": [f"{label(bar.name, 60)}<br>{label(bar.caption, 60)}" for bar in bars],
        "hoverinfo": "text",
    }
    intervals = error_bars([(e.mean, e.low, e.high) for e in estimates])
    traces = [
        go.Bar(**common, orientation="h", width=0.6, opacity=0.75),
        # The point keeps a rate of 0 visible and clickable.
        go.Scatter(**common, mode="markers", error_x=intervals, meta="ink"),
    ]
    measure = f"Mean {label(score, 60)}" if score else "Pass rate"
    scale = {} if score else {"range": [-0.01, 1.01], "tickformat": ".0%"}
    return chart(
        title,
        traces,
        height=70 + 40 * len(bars),
        showlegend=False,
        xaxis={"title": f"{measure}, with its 95% interval", **scale},
        yaxis=category_axis([bar.name for bar in bars]),
    )
