"""What all charts share. A point's `customdata` is the address that a click on it opens."""

import html
import textwrap
from dataclasses import dataclass
from typing import Any

# Told apart with the common kinds of colour blindness, on a light page and on a dark one.
PALETTE = ["#4c78d9", "#e08a1e", "#1f9e89", "#c4569d", "#8a6fd6", "#a3752f", "#52b3e0", "#888f9b"]
_SYMBOLS = ["circle", "square", "diamond", "triangle-up", "x", "triangle-down", "cross", "star"]
LEGEND = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}


@dataclass(frozen=True)
class Chart:
    """For templates/parts/chart.html. `title` is read out, and names a downloaded picture."""

    title: str
    figure: dict[str, Any]

    @property
    def height(self) -> int:
        return int(self.figure["layout"]["height"])


def trace(kind: str, **properties: Any) -> dict[str, Any]:
    """As plain JSON. Plotly's own classes would slow the server's start and every page."""
    return {"type": kind} | {name: value for name, value in properties.items() if value is not None}


def chart(title: str, traces: list[dict[str, Any]], height: int, **layout: Any) -> Chart:
    """An axis's `title` may be given as text."""
    defaults = {"colorway": PALETTE, "margin": {"l": 8, "r": 16, "t": 8, "b": 8}, "dragmode": False}
    layout = {**defaults, "height": height, "xaxis": {}, "yaxis": {}, **layout}
    for name in layout:
        if name.startswith(("xaxis", "yaxis")):
            axis = layout[name]
            named = {"title": {"text": axis["title"]}} if "title" in axis else {}
            layout[name] = axis | named | {"automargin": True, "fixedrange": True}
    return Chart(title, {"data": traces, "layout": layout})


def label(text: str, width: int = 24, lines: int = 3) -> str:
    """Plotly reads HTML in labels, so users' text is escaped.

    Long names wrap. The longest lose their middle, since names often differ only at the end.
    """
    text = " ".join(text.split())
    wrapped = textwrap.wrap(text[: 2 * width * lines], width)
    if len(wrapped) > lines:
        tail = width // 2 if lines == 1 else width - 1
        wrapped[lines - 1 :] = [f"{wrapped[lines - 1][: width - 1 - tail]}…{text[-tail:]}"]
    return "<br>".join(html.escape(line, quote=False) for line in wrapped)


def marker(index: int) -> dict[str, Any]:
    """A series' look: its shape differs as well as its colour."""
    look = index % len(PALETTE)
    return {"color": PALETTE[look], "symbol": _SYMBOLS[look], "size": 9}


def category_axis(names: list[str]) -> dict[str, Any]:
    """For points placed at 0, 1, 2..., so that no name is taken for a number or a date."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [label(name) for name in names],
        "range": [len(names) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
        "ticks": "",
        "ticklabelstandoff": 8,
    }


def error_bars(points: list[tuple[float | None, float | None, float | None]]) -> dict[str, Any]:
    """From each point's (value, low, high). A point with no interval gets no bar."""

    def gap(upper: float | None, lower: float | None) -> float | None:
        return None if upper is None or lower is None else upper - lower

    return {
        "array": [gap(high, value) for value, _, high in points],
        "arrayminus": [gap(value, low) for value, low, _ in points],
        "thickness": 1.5,
        "width": 4,
    }
