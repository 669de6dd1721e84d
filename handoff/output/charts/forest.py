"""Differences with their intervals, a row each."""

from dataclasses import replace

from handoff.errors import BadQuery
from handoff.output.charts import axes
from handoff.output.charts.figure import Axis, Figure, Point
from handoff.output.charts.spec import DIFFERENCES, Misfit, Spec, builder_url
from handoff.output.charts.words import filter_notes
from handoff.output.display import SHARE, Unit
from handoff.output.table import Value
from handoff.queries.caveats import broken_runs, mixed_routes
from handoff.queries.comparisons import ALL_PAIRS, Finding, compare_levels, usual_baseline
from handoff.queries.measures import Measure
from handoff.queries.subset import Subset

TEST_NAMES = {"mcnemar": "McNemar", "fisher": "Fisher"}
_CLEAR = {"clear": "Clear after Holm", "not clear": "Not clear"}


def of_differences(scope: Subset, spec: Spec, measure: Measure) -> Figure:
    results, rows = scope.results, scope.rows
    marks = axes.fitting(results, rows, spec, measure)
    axes.chosen(marks, DIFFERENCES)
    try:
        findings = compare_levels(results, rows, spec.x, [spec.pairs], measure, spec.baseline)
    except BadQuery as error:
        field = "pairs" if spec.pairs else "baseline" if spec.baseline else "mark"
        raise Misfit(field, str(error)) from None
    if not (figure := forest(scope, spec, findings)):
        raise Misfit("mark", f"A figure takes 1 to {axes.MAX_GAPS} differences that can be tested.")
    return replace(figure, marks=marks)


def evidence_url(scope: Subset, spec: Spec, finding: Finding, side: str = "") -> str:
    """The tasks that differ or, without any, the two sides' chains."""
    if not (finding.comparison.a_only or finding.comparison.b_only):
        return scope.among({spec.x: (finding.a, finding.b)}).chains_url()
    kept = {"by": spec.x, "baseline": spec.baseline, "pairs": spec.pairs, "score": spec.score}
    others = {"with": scope.results.slugs[1:]}
    return scope.url("compare", "flips", **kept, **others, a=finding.a, b=finding.b, side=side)


def forest(scope: Subset, spec: Spec, made: list[Finding]) -> Figure | None:
    """Of the comparisons that the spec asks for. None where none was tested, or too many."""
    results, tested = scope.results, [f for f in made if f.comparison.p is not None]
    if not 0 < len(tested) <= axes.MAX_GAPS:
        return None
    measure, findings = made[0].measure, [finding.shown(results, spec.x) for finding in tested]
    spec = replace(spec, score=measure.name, mark=DIFFERENCES, sort="")
    if not (spec.pairs or spec.baseline):
        usual = usual_baseline(results, scope.rows, spec.x, measure)
        spec = replace(spec, baseline=usual or ALL_PAIRS)
    links = [evidence_url(scope, spec, finding) for finding in tested]
    of, basis = measure.unit, scope.basis(measure)
    unit = Unit(of.write_gap, of.write_gaps, of.write_gap, of.scale, of.suffix)
    points = []
    for finding, href in zip(findings, links, strict=True):
        c, name = finding.comparison, f"{finding.b} − {finding.a}"
        n = c.pairs if c.paired else c.n_a + c.n_b
        value = Value(c.difference, unit, n or 0, low=c.low, high=c.high, basis=basis, href=href)
        value = replace(value, least=c.least, most=c.most, left_out={"unscored": c.unscored})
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
        f"Differences by {spec.x_title or scope.results.called(spec.x)}",
        f"Difference in {spec.score_title or measure.statistic}" + ", in points" * (of is SHARE),
        unit,
        points,
        Axis("comparison", {point.x: point.x for point in points}),
        Axis("finding", _CLEAR, muted="not clear"),
        mark=DIFFERENCES,
        better=measure.better,
        counted=" or ".join(sorted(kinds)),
        has_zero_line=True,
        notes=[f"Tests: {', '.join(tests)}, with Holm's correction.", *caveats],
        warnings=mixed_routes(results, scope.rows, spec.x),
        spec=spec,
        builder=builder_url(scope, spec),
    )
