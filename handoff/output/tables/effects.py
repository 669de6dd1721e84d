"""Which factors matter, as a table for a page or a command."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from handoff.output import display
from handoff.output.table import AnyCell, Cell, Table, label, p_cell
from handoff.queries.effects import Analysis, title
from handoff.queries.groups import Group
from scoring.statistics.effects import Effect
from scoring.statistics.terms import Term


def effects_table(
    analysis: Analysis, link: Callable[[Term], str] = lambda _term: "", most: int | None = None
) -> Table:
    found, unit = analysis.found, analysis.measure.unit

    def share(effect: Effect) -> Cell:
        return Cell(display.percent(effect.share), heat=effect.share, values={"": effect.share})

    def slope(effect: Effect) -> Cell:
        if effect.slope is None:
            return Cell()
        values = {"": effect.slope.slope, "low": effect.slope.low, "high": effect.slope.high}
        shown = {k: v if v is None else v * unit.scale for k, v in values.items()}
        text, low, high = display.number(shown[""]), shown["low"], shown["high"]
        note = "" if low is None else display.number_range(low, high, text)
        return Cell(text, note, values=shown)

    def verdict(effect: Effect) -> Cell:
        if effect.is_clear:
            return Cell("clear", kind="clear")
        return Cell("not tested" if effect.p is None else "not clear", kind="quiet")

    columns: dict[str, Callable[[Effect], AnyCell]] = {
        "Factor": lambda effect: label(
            title(analysis.results, effect.factors), link(effect.factors)
        ),
        "Share of variance": share,
        "p": lambda effect: p_cell(effect.p),
        "Holm p": lambda effect: p_cell(effect.p_holm),
        "Finding": verdict,
    }
    points = " (points)" * (unit.scale == 100)
    heading = f"Change per unit of the factor{points}"
    if any(effect.slope for effect in found.effects):
        columns[heading] = slope
    rows = [[cell(effect) for cell in columns.values()] for effect in found.effects[:most]]
    notes = list(analysis.warnings)
    if hidden := len(found.effects) - len(rows):
        notes.append(f"{hidden:,} smaller terms are not shown. A download has them all.")
    rests_on = Group(analysis.results, analysis.rows, {}).on(analysis.measure).basis
    fields = {heading: f"Slope for each 1{points}"}
    return Table("Which factors matter", list(columns), rows, 1, notes, rests_on, fields=fields)


def command_table(analysis: Analysis, answer: dict[str, Any]) -> Table:
    notes = [answer["sentence"], *answer["warnings"]]
    return replace(effects_table(analysis), notes=notes, records=answer["effects"])
