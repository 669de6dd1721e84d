"""The top of the Compare tab: which factors matter, with the chief interaction or slope drawn."""

from functools import partial
from typing import Any

from handoff.output.charts import axes
from handoff.output.charts.build import build
from handoff.output.charts.figure import Figure
from handoff.output.charts.spec import LINES, MAX_LEVELS, Spec
from handoff.output.tables.effects import effects_table
from handoff.queries.effects import Analysis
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


def _chart(scope: Comparing, term: Term) -> Figure | None:
    """A numeric factor, or else the one with the shorter names, runs along the axis."""
    results = scope.results
    counts = {name: axes.count(results, scope.rows, name) for name in term}

    def fitness(name: str) -> tuple[bool, bool, int]:
        longest = max(map(len, results.levels(name).names))
        return counts[name] > axes.MAX_COLOURS, axes.is_numeric(results, name), -longest

    *colour, x = sorted(term, key=fitness)
    if counts[x] > MAX_LEVELS or any(counts[name] > axes.MAX_COLOURS for name in colour):
        return None
    return build(scope, Spec(x, "".join(colour), score=scope.measure.name, mark=LINES))
