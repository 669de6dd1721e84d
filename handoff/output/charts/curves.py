"""A share or a mean score from stage to stage: a curve for each group, with its intervals."""

from typing import Any

from handoff.output import display
from handoff.output.charts.figure import PALETTE, Chart, chart, error_bars, label, trace
from handoff.output.table import Value
from handoff.queries.trails import in_running_order

# By stage, in the order that they ran.
Curve = dict[str, Value]
MAX_CURVES = len(PALETTE)
# Past this many stages, intervals are bands rather than bars, and only some stages are named.
_FEW_STAGES = 12
_SYMBOLS = ["circle", "square", "diamond", "triangle-up", "x", "cross", "star", "triangle-down"]


def stages_of(curves: dict[str, Curve]) -> list[str]:
    return in_running_order(list(curve) for curve in curves.values())


def curves_chart(title: str, curves: dict[str, Curve], measure: str) -> Chart:
    drawn = dict(list(curves.items())[:MAX_CURVES])
    stages = stages_of(drawn)
    place = dict(zip(stages, _places(stages), strict=True))
    step = (place[stages[-1]] - place[stages[0]]) / max(len(stages) - 1, 1) if stages else 0
    is_few = len(stages) <= _FEW_STAGES
    bands, lines = [], []
    for index, (name, curve) in enumerate(drawn.items()):
        # Set a little apart, so that equal points do not hide each other.
        nudge = (index - (len(drawn) - 1) / 2) * 0.03 * step * is_few
        places = [place[stage] + nudge for stage in curve]
        values = list(curve.values())
        intervals = error_bars([(v.value, v.low, v.high) for v in values])
        if not is_few:
            bands.append(_band(places, values, index))
        hover = [(name, f"at {stage}: {v.text}", v.note) for stage, v in curve.items()]
        lines.append(
            trace(
                "scatter",
                x=places,
                y=[v.value for v in values],
                name=label(name, 40),
                mode="lines+markers",
                line={"color": PALETTE[index], "width": 2},
                marker={"symbol": _SYMBOLS[index], "size": 8 if len(stages) < 40 else 5},
                error_y=intervals if is_few else None,
                legendgroup=str(index),
                customdata=[v.href for v in values],
                hovertext=["<br>".join(label(line, 60) for line in text) for text in hover],
                hoverinfo="text",
            )
        )
    named = stages[:1]
    for stage in stages[1:]:
        if place[stage] - place[named[-1]] >= step * (len(stages) - 1) / _FEW_STAGES:
            named.append(stage)
    xaxis = {
        "title": "Stage (with 95% intervals)",
        "tickvals": [place[stage] for stage in named],
        "ticktext": [label(stage, 16) for stage in named],
        "showgrid": False,
        "zeroline": False,
    }
    yaxis: dict[str, Any] = {"title": label(measure, 40, 1), "zeroline": False}
    if any(value.unit is display.SHARE for curve in drawn.values() for value in curve.values()):
        yaxis |= {"range": [-0.03, 1.03], "tickformat": ".0%"}
    legend = {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0}
    layout = {"xaxis": xaxis, "yaxis": yaxis, "legend": legend, "showlegend": len(drawn) > 1}
    return chart(title, bands + lines, height=300, **layout)


def _places(stages: list[str]) -> list[int]:
    """Stages named 1, 2, 10 stand at those numbers, so that a curve's slope is true."""
    numbers = [int(stage) for stage in stages if stage.isdecimal() and len(stage) < 7]
    is_counting = len(numbers) == len(stages) and numbers == sorted(set(numbers))
    return numbers if is_counting else list(range(len(stages)))


def _band(places: list[float], values: list[Value], index: int) -> dict[str, Any]:
    """It closes to the curve where there is no interval."""
    highs = [v.value if v.high is None else v.high for v in values]
    lows = [v.value if v.low is None else v.low for v in values]
    return trace(
        "scatter",
        x=places + places[::-1],
        y=highs + lows[::-1],
        mode="none",
        fill="toself",
        fillcolor=PALETTE[index],
        opacity=0.16,
        legendgroup=str(index),
        showlegend=False,
        hoverinfo="skip",
    )
