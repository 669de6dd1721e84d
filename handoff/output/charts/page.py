"""A figure as JSON for Plotly, a plot for each panel. static/js/charts.js draws it.

Plotly's own classes would slow the server's start and every page. A point's `customdata` is the
address that a click on it opens. A heat map is no plot here, but `Figure.grid`.
"""

import html
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from handoff.output.charts.figure import Figure, Point
from handoff.output.charts.geometry import Geometry, Look, Mark, Series, wrapped
from handoff.output.charts.scales import evenness
from handoff.output.charts.spec import DISTRIBUTION, LINES, SCATTER

Json = dict[str, Any]
_BARE = {"showgrid": False, "zeroline": False, "ticks": "", "ticklabelstandoff": 8}


class Plot(NamedTuple):
    heading: str
    height: int
    json: Json


class Drawing(NamedTuple):
    plots: list[Plot]
    legend: list[tuple[str, Look]]
    # The title of a value axis that runs across. The page sets it, since Plotly cannot wrap one.
    below: str


def drawing(figure: Figure) -> Drawing:
    geometry, plots = Geometry(figure), []
    for panel, heading in geometry.panels:
        traces, height, axes = _marks(geometry, panel)
        layout = {
            **{
                name: axis | {"automargin": True, "fixedrange": True} for name, axis in axes.items()
            },
            "margin": {"l": 8, "r": 16, "t": 8, "b": 8},
            # Plotly would keep a short plot 64 px high, at the cost of its labels' room.
            "minreducedheight": 16,
            **{"height": height, "dragmode": False, "showlegend": False},
        }
        if geometry.is_rows:
            # The rows' names, for a plot with room to spare.
            layout["meta"] = {"roomy": _named(geometry.ticks(), 44)["ticktext"]}
        plots.append(Plot(heading, height, {"data": traces, "layout": layout}))
    return Drawing(plots, geometry.legend, _quantity(figure) * geometry.is_rows)


def _quantity(figure: Figure) -> str:
    has_bars = figure.mark != DISTRIBUTION and any(p.value.low is not None for p in figure.drawn)
    return figure.value_title + ", 95% interval" * has_bars


def _label(text: str, width: int = 24, lines: int = 3) -> str:
    """Plotly reads HTML in labels, so users' text is escaped."""
    return "<br>".join(html.escape(line, quote=False) for line in wrapped(text, width, lines))


def _known(values: Iterable[float]) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values]


def _named(ticks: dict[float, str], width: int = 20) -> Json:
    """Marks stand at numbers, so that no name is taken for a number or a date."""
    return {
        "tickvals": list(ticks),
        "ticktext": [_label(t, width) for t in ticks.values()],
        **_BARE,
    }


def _across(ticks: dict[float, str]) -> Json:
    """Plotly drops a name that would overhang, and picks a slant by the mean gap, not the least."""
    slants = [0, -40, -90] if evenness(list(ticks)) > 0.7 else [0, -90]
    return _named(ticks, 16) | {"ticklabeloverflow": "allow", "autotickangles": slants}


def _titled(text: str, width: int = 36, lines: int = 3) -> Json:
    return {"title": {"text": _label(text, width, lines), "standoff": 10, "font": {"size": 12}}}


def _hover(figure: Figure, point: Point) -> str:
    return "<br>".join(_label(line, 60, 5) for line in figure.hover(point))


def _marks(geometry: Geometry, panel: str) -> tuple[list[Json], int, dict[str, Json]]:
    figure, series = geometry.figure, geometry.series(panel)
    traces = [trace for each in series for trace in _behind(geometry, each)]
    traces += [_trace(geometry, each) for each in series]
    values = {"range": geometry.span, "ticksuffix": geometry.suffix, "zerolinewidth": 2}
    values |= {"zeroline": figure.has_zero_line}
    places: Json = {"range": geometry.place_span, "zeroline": False}
    if not geometry.is_rows:
        places |= _titled(geometry.x_title)
        places |= {} if figure.mark == SCATTER else _across(geometry.ticks())
        return traces, 350, {"xaxis": places, "yaxis": values | _titled(_quantity(figure), 34, 4)}
    counts = {mark.place: _count(mark.point) for each in series for mark in each.marks}
    beside = places | _named(counts) | {"ticktext": list(counts.values())}
    beside |= {"overlaying": "y", "side": "right", "tickfont": {"size": 11}}
    places |= _named(geometry.ticks())
    if geometry.lanes > 1:
        between = [row + 0.5 for row in range(len(geometry.places) - 1)]
        places |= {"minor": {"tickvals": between, "showgrid": True}}
    lane = 26 if figure.mark == DISTRIBUTION else 17
    row = max(
        13 + 13 * _lines(places),
        9 + max(lane, 15 * _lines(beside)) * geometry.lanes * (1 + 0.15 * (geometry.lanes > 1)),
    )
    # Plotly draws an axis only for a trace that uses it.
    traces.append({"type": "scatter", "x": [], "y": [], "yaxis": "y2"})
    axes = {"xaxis": values, "yaxis": places, "yaxis2": beside}
    return traces, 44 + round(row * len(geometry.places)), axes


def _count(point: Point) -> str:
    if not point.value.n:
        return "no result"
    unscored = point.value.left_out.get("unscored")
    return f"n={point.value.n:,}" + (f"<br>{unscored:,} unscored" if unscored else "")


def _lines(axis: Json) -> int:
    return 1 + max((int(text.count("<br>")) for text in axis["ticktext"]), default=0)


def _placed(geometry: Geometry, values: Iterable[float], places: Iterable[float]) -> Json:
    along, across = ("x", "y") if geometry.is_rows else ("y", "x")
    return {"type": "scatter", along: _known(values), across: _known(places)}


def _trace(geometry: Geometry, series: Series) -> Json:
    figure, (look, marks) = geometry.figure, series
    shapes = [look.symbol + "-open" * mark.point.value.is_open for mark in marks]
    bars = {
        "array": _known(mark.high - mark.value for mark in marks),
        "arrayminus": _known(mark.value - mark.low for mark in marks),
        **{"color": look.colour, "thickness": 1.5, "width": 0, "visible": not geometry.has_bands},
    }
    dash = ",".join(f"{2 * length}px" for length in look.dash) or "solid"
    return _placed(geometry, (m.value for m in marks), (m.place for m in marks)) | {
        "mode": "lines+markers" if figure.mark == LINES else "markers",
        "marker": {"color": look.colour, "symbol": shapes, "size": 6 if geometry.has_bands else 9},
        "line": {"color": look.colour, "width": 1.75, "dash": dash},
        "error_x" if geometry.is_rows else "error_y": bars,
        "customdata": [mark.point.value.href for mark in marks],
        "hovertext": [_hover(figure, mark.point) for mark in marks],
        "hoverinfo": "text",
    }


def _behind(geometry: Geometry, series: Series) -> Iterator[Json]:
    """Bands, histograms and the spans of open verdicts."""
    look, marks = series
    gap, filled = (
        [(math.nan, math.nan)],
        {"mode": "none", "fill": "toself", "fillcolor": look.colour},
    )
    thick = {"mode": "lines", "line": {"color": look.colour, "width": 8}}
    spans = [[(m.least, m.place), (m.most, m.place)] for m in marks if m.point.value.is_open]
    shapes = [geometry.outline(mark) for mark in marks if mark.point.spread]
    for parts, style, opacity in (
        (spans, thick, 0.35),
        (shapes, filled, 0.35),
        ([_band(marks)] * geometry.has_bands, filled, 0.16),
    ):
        if corners := [corner for part in parts for corner in part + gap]:
            faint = {"opacity": opacity, "hoverinfo": "skip"}
            yield _placed(geometry, *zip(*corners, strict=True)) | style | faint


def _band(marks: list[Mark]) -> list[tuple[float, float]]:
    """It closes to the curve where there is no interval."""
    known = [mark for mark in marks if not math.isnan(mark.value)]
    highs = [(m.value if math.isnan(m.high) else m.high, m.place) for m in known]
    return highs + [(m.value if math.isnan(m.low) else m.low, m.place) for m in known[::-1]]
