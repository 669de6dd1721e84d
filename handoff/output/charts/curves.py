"""A share or a mean score from stage to stage: a curve for each group, with its intervals."""

from dataclasses import dataclass, field
from typing import Any

from handoff.output import display
from handoff.output.charts.figure import PALETTE, Chart, chart, error_bars, label, trace
from handoff.queries.drift import Point
from handoff.queries.survival import Tally
from handoff.queries.trails import in_running_order
from scoring.statistics.intervals import Estimate
from scoring.survival import Event

MAX_CURVES = len(PALETTE)
# Past this many stages, intervals are bands rather than bars, and only some stages are named.
_FEW_STAGES = 12
_SYMBOLS = ["circle", "square", "diamond", "triangle-up", "x", "cross", "star", "triangle-down"]


@dataclass(frozen=True)
class Stop:
    stage: str
    estimate: Estimate
    figure: str
    note: str
    href: str = ""
    counts: dict[str, int] = field(default_factory=dict)


def held_stop(tally: Tally, href: str = "") -> Stop:
    e = tally.estimate
    held = display.share(tally.count(Event.HELD), tally.n, e.mean)
    note = f"{held} · {display.percent_range(e.low, e.high)}"
    chains = f" · {e.n:,} chain{'s' * (e.n != 1)}" if e.n != tally.n else ""
    counts = {"count": tally.count(Event.HELD), "n": tally.n} | ({"chains": e.n} if chains else {})
    return Stop(tally.stage, e, display.percent(e.mean), note + chains, href, counts)


def mean_stop(point: Point, href: str = "") -> Stop:
    e = point.estimate
    interval = "" if e.low is None else f" · {display.number_range(e.low, e.high)}"
    return Stop(point.stage, e, display.number(e.mean), f"n={e.n:,}{interval}", href)


def survival_curves(title: str, curves: dict[str, list[Stop]], measure: str = "Held") -> Chart:
    """`curves` has each group's name, and a `held_stop` for each of its tallies."""
    return _curves(title, curves, {"title": measure, "range": [-0.03, 1.03], "tickformat": ".0%"})


def drift_curves(title: str, curves: dict[str, list[Stop]], score: str) -> Chart:
    """`curves` has each group's name, and a `mean_stop` for each of its points."""
    return _curves(title, curves, {"title": f"Mean {label(score, 40)}", "zeroline": False})


def stages_of(curves: dict[str, list[Stop]]) -> list[str]:
    return in_running_order([stop.stage for stop in stops] for stops in curves.values())


def _curves(title: str, curves: dict[str, list[Stop]], yaxis: dict[str, Any]) -> Chart:
    drawn = dict(list(curves.items())[:MAX_CURVES])
    stages = stages_of(drawn)
    place = dict(zip(stages, _places(stages), strict=True))
    step = (place[stages[-1]] - place[stages[0]]) / max(len(stages) - 1, 1) if stages else 0
    is_few = len(stages) <= _FEW_STAGES
    bands, lines = [], []
    for index, (name, stops) in enumerate(drawn.items()):
        # Set a little apart, so that equal points do not hide each other.
        nudge = (index - (len(drawn) - 1) / 2) * 0.03 * step * is_few
        places = [place[stop.stage] + nudge for stop in stops]
        estimates = [stop.estimate for stop in stops]
        intervals = error_bars([(e.mean, e.low, e.high) for e in estimates])
        if not is_few:
            bands.append(_band(places, estimates, index))
        hover = [(name, f"at {s.stage}: {s.figure}", s.note) for s in stops]
        lines.append(
            trace(
                "scatter",
                x=places,
                y=[e.mean for e in estimates],
                name=label(name, 40),
                mode="lines+markers",
                line={"color": PALETTE[index], "width": 2},
                marker={"symbol": _SYMBOLS[index], "size": 8 if len(stages) < 40 else 5},
                error_y=intervals if is_few else None,
                legendgroup=str(index),
                customdata=[stop.href for stop in stops],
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
    legend = {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0}
    layout = {"xaxis": xaxis, "yaxis": yaxis, "legend": legend, "showlegend": len(drawn) > 1}
    return chart(title, bands + lines, height=360, **layout)


def _places(stages: list[str]) -> list[int]:
    """Stages named 1, 2, 10 stand at those numbers, so that a curve's slope is true."""
    numbers = [int(stage) for stage in stages if stage.isdecimal() and len(stage) < 7]
    is_counting = len(numbers) == len(stages) and numbers == sorted(set(numbers))
    return numbers if is_counting else list(range(len(stages)))


def _band(places: list[float], estimates: list[Estimate], index: int) -> dict[str, Any]:
    """It closes to the curve where there is no interval."""
    highs = [e.mean if e.high is None else e.high for e in estimates]
    lows = [e.mean if e.low is None else e.low for e in estimates]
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
