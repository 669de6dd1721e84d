"""pass^k as k grows."""

from handoff.output.charts.figure import LEGEND, Chart, chart, label, marker, trace
from handoff.output.table import Value


def reliability_curves(curves: list[tuple[str, list[Value]]]) -> Chart:
    """Each curve is a name and its values from k = 1. A bar shows what the unscored could add."""
    traces = [
        trace(
            "scatter",
            x=list(range(1, len(values) + 1)),
            y=[at.least for at in values],
            error_y={
                "array": [(at.most or 0) - (at.least or 0) for at in values],
                "arrayminus": [0] * len(values),
                "visible": any(at.is_open for at in values),
            },
            name=label(name, 40),
            mode="lines+markers",
            marker=marker(index),
            customdata=[at.href for at in values],
            hovertext=[
                f"{label(name, 60)}<br>pass^{k} {at.text}, {at.note}"
                for k, at in enumerate(values, 1)
            ],
            hoverinfo="text",
        )
        for index, (name, values) in enumerate(curves)
    ]
    most = max(len(values) for _, values in curves)
    return chart(
        "pass^k by the number of tries",
        traces,
        height=320,
        showlegend=len(curves) > 1,
        legend=LEGEND,
        xaxis={"title": "Tries, k", "dtick": 1 + most // 16},
        yaxis={"title": "All k pass", "range": [-0.02, 1.02], "tickformat": ".0%"},
    )
