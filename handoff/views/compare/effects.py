"""The top of the Compare tab: which factors matter, with the chief interaction or slope drawn."""

from functools import partial
from typing import Any

from handoff.output.charts.figure import Chart
from handoff.output.charts.interaction import interaction
from handoff.output.charts.rates import MAX_SERIES
from handoff.output.tables.effects import effects_table
from handoff.output.tables.groups import MAX_MATRIX_LEVELS, point
from handoff.queries.effects import Analysis, numbers_of
from handoff.queries.tables import group_by
from handoff.views.compare.comparing import Comparing
from scoring.statistics.terms import Term

MAX_TERMS = 10


def summary(scope: Comparing) -> dict[str, Any] | None:
    """None where it would only repeat the comparisons of the one factor."""
    analysis = Analysis(scope.results, scope.rows, scope.measure)
    found = analysis.found.effects
    if len(found) < 2 and not any(effect.slope for effect in found):
        return None

    def link(term: Term) -> str:
        anew = partial(scope.part_url, by=term[0], baseline=None, pairs=None)
        return anew("charts", series=term[1]) if term[1:] else f"{anew()}#levels"

    clear = [effect for effect in found if effect.is_clear]
    terms = [e.factors for e in clear if e.factors[1:]] + [e.factors for e in clear if e.slope]
    return {
        "sentence": analysis.sentence,
        "table": effects_table(analysis, link, scope.row_limit(MAX_TERMS)),
        "chart": next(filter(None, (_chart(scope, term) for term in terms)), None),
    }


def _chart(scope: Comparing, term: Term) -> Chart | None:
    """A numeric factor, or else the one with the shorter names, runs along the axis."""
    results, rows, measure = scope.results, scope.rows, scope.measure
    for name in term:
        rows = rows[results.levels(name).codes[rows] >= 0]
    counts = {name: len(results.levels(name).present(rows)) for name in term}
    numbers = {name: numbers_of(results, name) for name in term}
    longest = {name: max(map(len, results.levels(name).names)) for name in term}
    *series, x = sorted(
        term, key=lambda n: (counts[n] > MAX_SERIES, numbers[n] is not None, -longest[n])
    )
    if counts[x] > MAX_MATRIX_LEVELS or any(counts[name] > MAX_SERIES for name in series):
        return None
    groups = group_by(results, rows, [*series, x])
    points = [point(scope, group, measure) for group in groups if measure.is_in(group.rows)]
    title = f"{measure.title} by {x}" + "".join(f", for each {name}" for name in series)
    return interaction(title, points, x, numbers[x], measure)
