"""Differences with their intervals, a row each."""

from handoff.output.charts.build import filter_notes
from handoff.output.charts.figure import Axis, Figure, Point
from handoff.output.display import SHARE, Unit
from handoff.output.table import Value
from handoff.queries.caveats import broken_runs
from handoff.queries.comparisons import Finding
from handoff.queries.subset import Subset

TEST_NAMES = {"mcnemar": "McNemar", "fisher": "Fisher"}
_CLEAR = {"clear": "Clear after Holm", "not clear": "Not clear"}


def forest(scope: Subset, title: str, findings: list[Finding], links: list[str]) -> Figure:
    """The findings are of one measure, and each has a difference."""
    measure = findings[0].measure
    of, basis = measure.unit, scope.basis(measure)
    unit = Unit(of.write_gap, of.write_gaps, of.write_gap, of.scale, of.suffix)
    points = []
    for finding, href in zip(findings, links, strict=True):
        c, name = finding.comparison, f"{finding.b} − {finding.a}"
        n = c.pairs if c.paired else c.n_a + c.n_b
        value = Value(c.difference, unit, n or 0, low=c.low, high=c.high, basis=basis, href=href)
        clear = "clear" if finding.is_clear else "not clear"
        method = "paired by task" if c.paired else "unpaired"
        points.append(Point(value, name, clear, method=method, words=finding.sentence))
    tests = dict.fromkeys(TEST_NAMES.get(t, t) for f in findings if (t := f.comparison.test))
    common = [note for note in findings[0].caveats if all(note in f.caveats for f in findings)]
    own = [f"{f.b} − {f.a}: {note}" for f in findings for note in f.caveats if note not in common]
    caveats = [*common, *own, *broken_runs(scope.results, scope.rows, measure)]
    caveats += filter_notes(scope)
    kinds = {"pairs" if finding.comparison.paired else "chains" for finding in findings}
    return Figure(
        title,
        f"Difference in {measure.statistic}" + ", in points" * (of is SHARE),
        unit,
        points,
        Axis("comparison", {point.x: point.x for point in points}),
        Axis("finding", _CLEAR, muted="not clear"),
        better=measure.better,
        counted=" or ".join(sorted(kinds)),
        has_zero_line=True,
        notes=[f"Tests: {', '.join(tests)}, with Holm's correction.", *caveats],
    )
