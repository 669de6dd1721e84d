"""pass^k as k grows."""

from handoff.output import display
from handoff.output.charts.figure import LEGEND, Chart, chart, label, marker, trace
from scoring.statistics.reliability import Reliability


def reliability_curves(curves: list[tuple[str, list[Reliability], str]]) -> Chart:
    """Each curve is a name, its values, and the address of its chains."""
    traces = [
        trace(
            "scatter",
            x=[at.k for at in values],
            y=[at.pass_all for at in values],
            name=label(name, 40),
            mode="lines+markers",
            marker=marker(index),
            customdata=[href] * len(values),
            hovertext=[
                f"{label(name, 60)}<br>pass^{at.k} {display.percent(at.pass_all)}, n={at.tasks:,}"
                for at in values
            ],
            hoverinfo="text",
        )
        for index, (name, values, href) in enumerate(curves)
    ]
    most = max(len(values) for _, values, _ in curves)
    return chart(
        "pass^k by the number of tries",
        traces,
        height=320,
        showlegend=len(curves) > 1,
        legend=LEGEND,
        xaxis={"title": "Tries, k", "dtick": 1 + most // 16},
        yaxis={"title": "All k pass", "range": [-0.02, 1.02], "tickformat": ".0%"},
    )
