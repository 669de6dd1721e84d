"""A figure for print, one or two columns wide. It needs matplotlib, and no browser."""

import io
import math
import threading
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import style, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from handoff.output import display
from handoff.output.charts.figure import Figure
from handoff.output.charts.fonts import Fonts, fonts_for
from handoff.output.charts.geometry import Geometry, Look, Series, pieces, wrapped
from handoff.output.charts.spec import DISTRIBUTION, HEAT, LINES, SCATTER
from handoff.output.terminal import printable

# In inches, by the number of columns.
WIDTHS = {1: 3.3, 2: 6.9}
_MAX_HEIGHT = 9.0
# About the width of a character and the height of a line.
_LETTER, _LINE = 0.058, 0.115
_STYLE = {
    "pdf.fonttype": 42,
    "svg.hashsalt": "handoff",
    # Users' text stays text, whatever dollar signs it holds.
    "text.parse_math": False,
    **dict.fromkeys(("font.size", "xtick.labelsize", "ytick.labelsize", "legend.fontsize"), 7),
    **dict.fromkeys(("axes.labelsize", "axes.titlesize", "figure.labelsize"), 7.5),
    **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.5),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "axes.formatter.useoffset"), False),
    **{"axes.axisbelow": True, "grid.color": "0.88", "grid.linewidth": 0.4},
}
# matplotlib's settings and fonts belong to the whole process.
_drawing = threading.Lock()


def draw(figure: Figure, form: str, columns: int) -> bytes:
    """The same values give the same bytes. The caption is among the file's properties."""
    about = {"Title": printable(figure.title)}
    about["Subject" if form == "pdf" else "Description"] = printable(figure.caption)
    undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(form, {})
    with _drawing:
        fonts, file = fonts_for(figure), io.BytesIO()
        with style.context(["default", _STYLE | {"font.family": fonts.families}]):
            sheet = _Printer(Geometry(figure), fonts, columns).sheet()
            sheet.savefig(file, format=form, dpi=300, metadata=about | undated)
    return file.getvalue()


def _plain(value: float, _position: object) -> str:
    return f"{round(value, 12) + 0:,.10g}".replace("-", "−")


def _inches(line: str) -> float:
    """Capitals, digits and Chinese are wider than the usual letter."""
    width, _, _ = text_to_path.get_text_width_height_descent(line, FontProperties(), ismath=False)
    return width / 72


class _Printer:
    def __init__(self, geometry: Geometry, fonts: Fonts, columns: int) -> None:
        self.geometry, self.figure, self.fonts = geometry, geometry.figure, fonts
        self.width, count = WIDTHS[columns], len(geometry.panels)
        self.across = 1 if columns == 1 else 2 if count == 4 else min(count, 3)
        self.down = math.ceil(count / self.across)
        self.name_width = 22 if columns == 1 else 40
        if self.figure.mark == HEAT or self.across > 1:
            # Columns of cells, or panels side by side, need the room more.
            self.name_width = 16 if columns == 1 else 28
        down = self.figure.colour if self.figure.mark == HEAT else self.figure.x
        self.row_names = [self.text(name, self.name_width, 3) for name in down.labels.values()]
        margin = 0.6
        if self.figure.mark == HEAT:
            longest = max(len(line) for name in self.row_names for line in name.split("\n"))
            margin = 0.95 + longest * _LETTER
        self.panel_width = (self.width - margin) / self.across
        most, most_turned = (max(int(self.panel_width * each), 5) for each in (4.5, 7.5))
        self.ticks = geometry.ticks(most, most_turned)
        self.tick_letters = self.panel_width * self._narrowest() / _LETTER - 0.5

    def _narrowest(self) -> float:
        """The least room between two names below a panel, as a share of its width."""
        if self.figure.mark != LINES or len(self.ticks) < 2:
            return 1 / len(self.ticks)
        low, high = self.geometry.place_span
        return min(after - before for before, after in pairwise(self.ticks)) / (high - low)

    def text(self, text: str, width: float, lines: int = 2) -> str:
        return "\n".join(wrapped(self.fonts.spelt(text), max(int(width), 6), lines))

    def sheet(self) -> Sheet:
        geometry, figure = self.geometry, self.figure
        legend = [] if figure.mark == HEAT else geometry.legend
        names = [self.text(name, 40, 1) for name, _ in legend]
        fit = int(self.width / (0.5 + _LETTER * max(map(len, names), default=0))) or 1
        legend_rows = math.ceil(len(names) / fit)
        height = self.down * (self._height() + 0.22 * bool(figure.panel)) + 0.5
        height += 0.15 * (legend_rows + bool(legend)) + 0.3 * bool(self.fonts.lacking)
        height = min(height + self._height_of_ticks(), _MAX_HEIGHT)
        sheet = Sheet(figsize=(self.width, height), layout="constrained")
        grid = sheet.subplots(self.down, self.across, squeeze=False, sharex=True, sharey=True)
        panels: list[Axes] = list(grid.flat)
        for axes, (level, heading) in zip(panels, geometry.panels, strict=False):
            (self._heat if figure.mark == HEAT else self._marks)(axes, level)
            axes.set_title(self.text(heading, self.panel_width / _LETTER - 6), pad=4)
        for spare in range(len(geometry.panels), len(panels)):
            panels[spare].remove()
            panels[spare - self.across].tick_params(labelbottom=True)
        self._name_axes(sheet, panels[0], height)
        if figure.mark == HEAT:
            used = panels[: len(geometry.panels)]
            bar = sheet.colorbar(used[0].collections[0], ax=used, pad=0.02, aspect=12 * height)
            bar.set_label(self.text(figure.value_title, (height - 0.2) / _LETTER, 3))
            bar.ax.yaxis.set_major_formatter(self._numbers())
            bar.ax.set_frame_on(False)
        if legend:
            sheet.legend(
                [Line2D([], [], **self._style(look)) for _, look in legend],
                names,
                title=self.text(figure.colour.title, self.width / _LETTER - 8),
                loc="outside upper center",
                ncols=math.ceil(len(names) / legend_rows),
                **{"frameon": False, "columnspacing": 1.2, "handletextpad": 0.4, "borderpad": 0},
                handlelength=3 if figure.mark == LINES else 1,
            )
        return sheet

    def _height(self) -> float:
        """Of one panel."""
        geometry, figure = self.geometry, self.figure
        rows, lines = len(self.row_names), max(name.count("\n") + 1 for name in self.row_names)
        if figure.mark == HEAT:
            return max(rows * max(0.3, lines * _LINE + 0.04), 1.3)
        if not geometry.is_rows:
            return min(max(self.panel_width * 0.66, 1.5), 2.4)
        lane = 0.2 if figure.mark == DISTRIBUTION else 0.1
        return rows * (max(lines * _LINE, lane * geometry.lanes) + 0.06) + 0.1

    def _name_axes(self, sheet: Sheet, first: Axes, height: float) -> None:
        figure, geometry = self.figure, self.geometry
        below, beside = geometry.x_title, figure.value_title
        if geometry.is_rows:
            below, beside = beside, below
        elif figure.mark == HEAT:
            beside = figure.colour.title
        letters = self.width / _LETTER - 8
        if len(geometry.panels) == 1:
            first.set_xlabel(self.text(below, letters - 6))
            first.set_ylabel(self.text(beside, (height - 0.6) / _LETTER, 3))
            below = ""
        else:
            sheet.supylabel(self.text(beside, height / _LETTER - 4))
        if lines := [self.text(line, letters) for line in (below, self.fonts.warning) if line]:
            sheet.supxlabel("\n".join(lines))

    def _numbers(self) -> ticker.Formatter:
        if self.geometry.suffix:
            return ticker.PercentFormatter(decimals=0)
        return ticker.FuncFormatter(_plain)

    def _style(self, look: Look) -> dict[str, Any]:
        dash = ((0, look.dash) if look.dash else "-") if self.figure.mark == LINES else "none"
        size = (2.6 if self.geometry.has_bands else 3.8) * (1.4 if look.marker == "*" else 1)
        return {"color": look.colour, "marker": look.marker, "linestyle": dash, "ms": size, "lw": 1}

    def _marks(self, axes: Axes, panel: str) -> None:
        geometry, figure = self.geometry, self.figure
        for series in geometry.series(panel):
            self._series(axes, series)
        values = axes.xaxis if geometry.is_rows else axes.yaxis
        values.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 2.5, 5, 10]))
        values.set_major_formatter(self._numbers())
        values.grid(True)
        if not geometry.is_rows:
            axes.set(ylim=geometry.span, xlim=geometry.place_span)
            if figure.mark == SCATTER:
                axes.xaxis.set_major_formatter(ticker.FuncFormatter(_plain))
                axes.xaxis.set_major_locator(ticker.MaxNLocator(4))
            else:
                self._name_below(axes)
            return
        axes.set_yticks(range(len(self.row_names)), self.row_names)
        axes.set(xlim=geometry.span, ylim=geometry.place_span)
        axes.tick_params(axis="y", length=0)
        for row in range(1, len(self.row_names) * (geometry.lanes > 1)):
            axes.axhline(row - 0.5, color="0.8", linewidth=0.4)
        if figure.has_zero_line:
            axes.axvline(0, color="0.3", linewidth=0.6)

    def _tick_names(self) -> tuple[list[str], bool]:
        """Those below a panel, and whether they are turned so as not to run into each other."""
        names = [self.fonts.spelt(name) for name in self.ticks.values()]
        words = (word.strip() for name in names for word in pieces(name))
        if max(map(len, words), default=0) <= self.tick_letters:
            level = [self.text(name, self.tick_letters, 3) for name in names]
            lines = (line for name in level for line in name.split("\n"))
            if max(map(_inches, lines)) <= self.tick_letters * _LETTER:
                return level, False
        return [self.text(name, 24, 1) for name in names], True

    def _height_of_ticks(self) -> float:
        if self.geometry.is_rows:
            return 0
        names, is_turned = self._tick_names()
        if is_turned:
            return max(map(len, names)) * _LETTER * 0.75
        return max(name.count("\n") for name in names) * _LINE

    def _name_below(self, axes: Axes) -> None:
        names, is_turned = self._tick_names()
        angle = 40 if self.tick_letters > 2.5 else 90
        turned: dict[str, Any] = {
            "rotation": angle,
            "ha": "right",
            "va": "center",
            "rotation_mode": "anchor",
        }
        axes.set_xticks(list(self.ticks), names, **(turned if is_turned else {}))

    def _series(self, axes: Axes, series: Series) -> None:
        geometry, (look, marks) = self.geometry, series
        if not marks:
            return
        place, value, low, high, least, most = np.array([mark[1:] for mark in marks]).T
        bars, order = (axes.hlines, 1) if geometry.is_rows else (axes.vlines, -1)
        faint: dict[str, Any] = {"color": look.colour, "linewidth": 0}
        for mark in marks:
            if mark.point.spread:
                axes.fill(*np.array(geometry.outline(mark)).T, alpha=0.35, **faint)
            if self.figure.mark == SCATTER and not geometry.legend:
                name = self.text(self.figure.colour.labels[mark.point.colour], 16, 1)
                at = mark.place, mark.value
                axes.annotate(name, at, (3, 2), textcoords="offset points", fontsize=5)
        if geometry.has_bands:
            ends = [np.where(np.isnan(end), value, end) for end in (low, high)]
            axes.fill_between(place, ends[0], ends[1], alpha=0.18, **faint)
        else:
            bars(place, low, high, color=look.colour, linewidth=0.9)
        is_open, drawn = ~np.isnan(least), self._style(look)
        bars(place[is_open], least[is_open], most[is_open], look.colour, linewidth=4, alpha=0.4)
        axes.plot(*(value, place)[::order], **drawn)
        hollow: dict[str, Any] = drawn | {"linestyle": "none", "markerfacecolor": "white"}
        axes.plot(*(value[is_open], place[is_open])[::order], **hollow)

    def _heat(self, axes: Axes, panel: str) -> None:
        geometry, figure, cells = self.geometry, self.figure, self.geometry.cells(panel)
        shades = np.array([list(map(geometry.shade, row)) for row in cells])
        low, high = (end * figure.unit.scale for end in figure.shade_span)
        colours = "Blues_r" if figure.better == "lower" else "Blues"
        edges = (np.arange(size + 1) - 0.5 for size in shades.shape[::-1])
        mesh = axes.pcolormesh(
            *edges, shades, cmap=colours, vmin=low, vmax=high, ec="white", lw=0.5
        )
        parts = (part for p in figure.drawn for part in geometry.written(p).split(" to "))
        is_written = max(map(len, parts)) <= self.tick_letters and len(cells) * self.down <= 45
        for (row, column), shade in np.ndenumerate(shades):
            point = cells[row][column]
            if is_written or not point:
                text = geometry.written(point).replace(" to ", "–\n") if point else display.DASH
                is_dark = point and sum(np.ravel(mesh.to_rgba(np.array([shade])))[:3]) < 1.55
                ink = "white" if is_dark else "black"
                axes.text(column, row, text, ha="center", va="center", color=ink, fontsize=6.5)
        axes.set_yticks(range(len(cells)), self.row_names)
        self._name_below(axes)
        axes.set(ylim=(len(cells) - 0.5, -0.5), frame_on=False)
        axes.tick_params(length=0)
