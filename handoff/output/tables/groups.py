"""Groups of chains as tables. On a page, every figure links to the chains that it counts."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from handoff.output import display
from handoff.output.table import AnyCell, Cell, Table, Value, count_cell, label
from handoff.queries import measures
from handoff.queries.caveats import broken_in_any_mean, broken_runs, provenance, warnings
from handoff.queries.groups import Group, group_by
from handoff.queries.measures import Measure
from handoff.queries.subset import Subset
from handoff.queries.tables import Grouped

MAX_ROWS = 250
# Scripts read these names from downloads.
_FIELDS = {"Disagreements": "Wrong claims"}

Column = tuple[str, Callable[[Group], AnyCell]]


def figures_table(scope: Subset, by: Sequence[str], measure: Measure, most_columns: int) -> Table:
    """A row for each group, and only the columns that the data can fill. `measure` comes first."""
    groups = group_by(scope.results, scope.rows, by)
    scores = scope.results.scores.names_in(scope.rows)
    checks = scope.results.marks.names_in(scope.rows)
    names = [*scores[:most_columns], *(measures.CHECK + name for name in checks[:most_columns])]
    columns = _led_by(scope, measure, _outcome_columns(scope), names)
    notes = warnings(groups, measure) if measure.is_in(scope.rows) and "task" not in by else []
    notes += broken_in_any_mean(scope.results, scope.rows, measure)
    notes += rows_left_out(scope, len(groups))
    if (hidden := len(scores[most_columns:]) + len(checks[most_columns:])) > 0:
        notes.append(f"{hidden:,} more checks and scores have no column here.")
    return _table(scope, by, groups, columns, notes)


def brief_table(scope: Subset, by: Sequence[str], measure: Measure) -> Table:
    """The measure and the outcomes, without the other scores, the checks or the usage."""
    groups = group_by(scope.results, scope.rows, by)
    lead = [] if measure.is_outcome else [_column(scope, measure)]
    notes = warnings(groups, measure) if measure.is_in(scope.rows) else []
    notes += broken_runs(scope.results, scope.rows, measure) + rows_left_out(scope, len(groups))
    return _table(scope, by, groups, [*lead, *_outcome_columns(scope)], notes)


def terminal_table(scope: Subset, grouped: Grouped) -> Table:
    """Of `handoff table`. A terminal has no room for the checks, which its CSV has."""
    columns = _outcome_columns(scope)
    if (k := min((group.most_tries for group in grouped.groups), default=0)) > 1:
        columns.append((f"pass^{k}", lambda group: reliability_cell(scope, group, k)))
    columns = _led_by(scope, grouped.measure, columns, scope.results.scores.names_in(scope.rows))
    return _table(scope, grouped.by, grouped.groups, columns, grouped.warnings)


def _led_by(scope: Subset, first: Measure, outcome: list[Column], names: list[str]) -> list[Column]:
    lead = [] if first.is_outcome else [_column(scope, first)]
    rest = [_column(scope, measures.find(scope.results, n)) for n in names if n != first.name]
    # Of usage, only latency's column is already a mean.
    usage = [column for column in _usage_columns(scope) if column[0] != first.title]
    return [*lead, *outcome, *rest, *usage]


def _table(
    scope: Subset, by: Sequence[str], groups: list[Group], columns: list[Column], notes: list[str]
) -> Table:
    rows = [
        label_cells(scope, group) + [cell(group) for _, cell in columns]
        for group in groups[: scope.row_limit(MAX_ROWS)]
    ]
    called = list(map(scope.results.called, by))
    headings = [*called, *(heading for heading, _ in columns)]
    fields = _FIELDS | measures.fields_of(headings) | dict(zip(called, by, strict=True))
    return Table(f"By {' and '.join(called)}", headings, rows, len(by), notes, fields=fields)


def label_cells(scope: Subset, group: Group) -> list[AnyCell]:
    href = scope.chains_url(group)
    return [label(level, href) for level in group.labels.values()]


def rows_left_out(scope: Subset, count: int) -> list[str]:
    if count <= scope.row_limit(MAX_ROWS):
        return []
    return [f"The first {MAX_ROWS} of {count:,} rows. A download has them all."]


def basis_notes(scope: Subset, measure: Measure | None = None) -> list[str]:
    """By default, of the outcome."""
    measure = measure or measures.outcome(scope.results)
    notes, whole = provenance(scope.whole, measure), scope.whole
    if (unscored := whole.on(measure).unscored) and measure.is_in(scope.rows):
        notes.append(f"Chains that are unscored: {unscored:,} of {whole.chains:,}.")
    return notes


def value_on(scope: Subset, group: Group, measure: Measure, tinted: bool = False) -> AnyCell:
    """A tinted cell stands alone, so it also counts the chains that a table has columns for."""
    summary, left_out = group.on(measure), {}
    if measure.is_verdict and (tinted or not measure.is_outcome):
        left_out = {"error": group.errors * tinted, "unscored": summary.unscored}
    if not summary.estimate.n:
        href = scope.chains_url(group) if tinted else ""
        empty = Value(None, measure.unit, 0, left_out=left_out, href=href)
        return empty if empty.note else Cell()
    is_tinted = tinted and measure.within == (0, 1)
    value = Value.of(
        summary.estimate,
        measure.unit,
        count=summary.passed if measure.is_verdict else None,
        left_out=left_out,
        basis=scope.basis(measure, group.rows),
        href=scope.chains_url(group, **measure.having),
        tints=((1, 0) if measure.sign < 0 else (0, 1)) if is_tinted else None,
    )
    if not summary.unscored:
        return value
    # Chains that fail a rule are decided before the rest, so the scored alone can mislead.
    least, most = summary.least, summary.most
    return replace(value, least=least.mean, most=most.mean, low=least.low, high=most.high)


def reliability_cell(scope: Subset, group: Group, k: int, figure: str = "pass_all") -> AnyCell:
    return reliability_value(scope, group, k, figure) if k <= group.most_tries else Cell()


def reliability_value(scope: Subset, group: Group, k: int, figure: str = "pass_all") -> Value:
    """pass^k or, for "pass_any", pass@k."""
    ends = [each[k - 1] for each in group.reliability_bounds]
    least, most = (getattr(end, figure) for end in ends)
    value = Value(least, display.SHARE, ends[0].tasks, least=least, most=most, counted="task")
    href = scope.chains_url(group, outcome="unbroken" if group.unscored else "scored")
    return replace(value, basis=scope.basis(rows=group.rows), href=href)


def _outcome_columns(scope: Subset) -> list[Column]:
    def tally(count: int | None, group: Group, kind: str = "", **options: str) -> Cell:
        return count_cell(count, scope.chains_url(group, **options), kind)

    def claimed(group: Group) -> Cell:
        if group.claims is None:
            return Cell()
        text = f"{group.claims.total:,.0f}/{group.claims.n:,}"
        values = {"count": int(group.claims.total), "n": group.claims.n}
        return Cell(text, href=scope.chains_url(group, claimed="any"), values=values)

    whole = scope.whole
    rate = "Pass rate (claimed)" if whole.on_claims == whole.rate.estimate.n else "Pass rate"
    columns: list[tuple[object, Column]] = [
        (whole.rate.estimate.n < whole.chains, ("Chains", lambda g: tally(g.chains, g))),
        (whole.rate.estimate.n, (rate, lambda g: value_on(scope, g, whole.rate.measure))),
        (whole.errors, ("Errors", lambda g: tally(g.errors, g, "warn", outcome="error"))),
        (
            whole.unscored and whole.rate.estimate.n,
            ("Unscored", lambda g: tally(g.unscored, g, outcome="unscored")),
        ),
        (whole.claims and whole.on_claims < whole.claims.n, ("Claimed passes", claimed)),
        (
            whole.claims and whole.disagreements is not None,
            ("Disagreements", lambda g: tally(g.disagreements, g, "warn", disagrees="yes")),
        ),
    ]
    return [column for wanted, column in columns if wanted]


def _usage_columns(scope: Subset) -> list[Column]:
    def column(name: str, heading: str, show: Callable[[float], str], is_sum: bool) -> Column:
        def cell(group: Group) -> Cell:
            if (used := group.usage(name)) is None:
                return Cell()
            notes = [f"{show(used.mean)} per chain"] if is_sum else []
            notes += [f"n={used.n:,}"] if used.n < group.chains else []
            text = show(used.total if is_sum else used.mean)
            values = {"": used.total, "mean": used.mean} if is_sum else {"ms": used.mean}
            href = scope.chains_url(group, has=name)
            return Cell(text, " · ".join(notes), href, values=values | {"n": used.n})

        return heading, cell

    kinds = [
        ("tokens", "Tokens", display.count, True),
        ("latency_ms", "Mean latency", display.duration, False),
        ("cost", "Cost", display.number, True),
    ]
    return [column(*kind) for kind in kinds if scope.whole.usage(kind[0])]


def _column(scope: Subset, measure: Measure) -> Column:
    """A score or a check goes by its own name."""
    is_named = measure.is_verdict or measure.name in scope.results.scores.names
    heading = measure.noun if is_named else measure.title
    heading += " (claimed)" * (scope.basis(measure) == "claimed")
    return heading, lambda group: value_on(scope, group, measure)
