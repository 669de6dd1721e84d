"""Differences with their intervals, a row each."""

from handoff.output.charts.figure import (
    LEGEND,
    PALETTE,
    Chart,
    category_axis,
    chart,
    error_bars,
    label,
    trace,
)
from handoff.queries.comparisons import Finding

_KINDS = (
    (True, "Clear after Holm", {"color": PALETTE[0], "symbol": "circle", "size": 10}),
    (False, "Not clear", {"color": PALETTE[-1], "symbol": "circle-open", "size": 9}),
)


def forest(title: str, findings: list[Finding], links: list[str]) -> Chart:
    """The findings are of one measure, and each has a difference."""
    measure = findings[0].measure
    scale = measure.unit.scale

    def scaled(value: float | None) -> float | None:
        return None if value is None else value * scale

    traces = []
    for is_clear, name, marker in _KINDS:
        rows = [row for row, finding in enumerate(findings) if finding.is_clear == is_clear]
        found = [findings[row].comparison for row in rows]
        bounds = [(scaled(c.difference), scaled(c.low), scaled(c.high)) for c in found]
        traces.append(
            trace(
                "scatter",
                x=[difference for difference, _, _ in bounds],
                y=rows,
                name=name,
                mode="markers",
                marker=marker,
                error_x=error_bars(bounds),
                customdata=[links[row] for row in rows],
                hovertext=[label(findings[row].sentence, 60, lines=5) for row in rows],
                hoverinfo="text",
            )
        )
    sides = [[label(name, 26, lines=1) for name in (f.b, f.a)] for f in findings]
    is_long = any(len(b + a) > 22 for b, a in sides)
    names = [("<br>− " if is_long else " − ").join(pair) for pair in sides]
    unit = "points" if scale == 100 else label(measure.noun, 40)
    return chart(
        title,
        traces,
        height=100 + (36 if is_long else 26) * len(findings),
        showlegend=True,
        legend=LEGEND,
        xaxis={
            "title": f"Difference in {unit}, 95% interval",
            "ticksuffix": measure.unit.suffix,
            "rangemode": "tozero",
            "zerolinewidth": 2,
        },
        yaxis=category_axis([""] * len(names)) | {"ticktext": names},
    )
