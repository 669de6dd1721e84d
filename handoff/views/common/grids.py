"""Groups of chains as tables for a page. Every figure links to the chains that it counts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from handoff.output import display
from handoff.output.charts.rates import Point
from handoff.queries.selection import USAGE
from handoff.queries.tables import Group, Rate, group_by, provenance, warnings
from handoff.views.common.scope import Scope
from scoring.statistics.intervals import Estimate

MAX_ROWS = 250
MAX_MATRIX_LEVELS = 40


@dataclass(frozen=True)
class Cell:
    text: str = display.DASH
    note: str = ""
    href: str = ""
    # "label" starts a row; "warn" marks a count that needs a look.
    kind: str = ""
    # From 0 to 1, for a tinted background.
    heat: float | None = None
    # The exact figures, for a download: the cell's own under "", and the others by name.
    values: Mapping[str, float | str | None] = field(default_factory=dict)


def count_cell(count: int | None, href: str = "", kind: str = "") -> Cell:
    """A count of nothing is quiet, and opens nothing."""
    href, kind = (href, kind) if count else ("", "quiet")
    return Cell(display.count(count), href=href, kind=kind, values={"": count})


def values_of(estimate: Estimate, **counts: int) -> dict[str, float | None]:
    counts = counts or {"n": estimate.n}
    return {"": estimate.mean, **counts, "low": estimate.low, "high": estimate.high}


@dataclass
class Grid:
    """The first `labels` headings are over text; the rest are over figures."""

    title: str
    headings: list[str]
    rows: list[list[Cell]]
    labels: int = 1
    notes: list[str] = field(default_factory=list)


Column = tuple[str, Callable[[Group], Cell]]


def figures_table(scope: Scope, by: Sequence[str], most_columns: int) -> Grid:
    """A row for each group, and only the columns that the data can fill."""
    groups = group_by(scope.results, scope.rows, by)
    scores = scope.results.scores.names_in(scope.rows)
    checks = scope.results.marks.names_in(scope.rows)
    columns = [
        *_outcome_columns(scope),
        *(_score_column(scope, name) for name in scores[:most_columns]),
        *(_check_column(scope, name) for name in checks[:most_columns]),
        *_usage_columns(scope),
    ]
    has_figures = scores or scope.whole.rate.estimate.n
    notes = warnings(groups) if has_figures and "task" not in by else []
    notes += rows_left_out(scope, len(groups))
    if (hidden := len(scores[most_columns:]) + len(checks[most_columns:])) > 0:
        notes.append(f"{hidden:,} more checks and scores have no column here.")
    rows = [
        label_cells(scope, group) + [cell(group) for _, cell in columns]
        for group in groups[: scope.row_limit(MAX_ROWS)]
    ]
    return Grid(f"By {' and '.join(by)}", [*by, *(h for h, _ in columns)], rows, len(by), notes)


def matrix(scope: Scope, down: str, across: str, score: str | None, title: str) -> Grid | None:
    """The pass rate, or the mean `score`, at each pair of levels. None if it would not fit.

    Where nothing is measured, the cells count chains.
    """
    results = scope.results
    lefts, tops = (results.levels(name).present(scope.rows) for name in (down, across))
    if max(len(lefts), len(tops)) > MAX_MATRIX_LEVELS:
        return None
    groups = group_by(results, scope.rows, [down, across])
    measured = scope.whole.estimate(score).n > 0
    cells = {
        tuple(group.codes.values()): measure_cell(scope, group, score, tinted=True)
        if measured
        else count_cell(group.chains, scope.chains_url(group))
        for group in groups
    }
    rows = []
    for group in group_by(results, scope.rows, [down]):
        across_cells = [cells.get((group.codes[down], top), Cell()) for top in tops]
        rows.append(label_cells(scope, group) + across_cells)
    headings = [f"{down} ↓  {across} →", *map(results.levels(across).name, tops)]
    if not measured:
        return Grid(f"{title}, in chains", headings, rows)
    return Grid(title, headings, rows, notes=warnings(groups, score))


def label_cells(scope: Scope, group: Group) -> list[Cell]:
    href = scope.chains_url(group)
    return [Cell(level, href=href, kind="label") for level in group.levels.values()]


def rows_left_out(scope: Scope, count: int) -> list[str]:
    if count <= scope.row_limit(MAX_ROWS):
        return []
    return [f"The first {MAX_ROWS} of {count:,} rows. A download has them all."]


def basis_notes(scope: Scope, score: str | None) -> list[str]:
    notes, whole = provenance(scope.whole, score), scope.whole
    if whole.unscored and whole.rate.estimate.n and not score:
        notes.append(f"Chains that are unscored: {whole.unscored:,} of {whole.chains:,}.")
    return notes


def point(scope: Scope, group: Group, score: str | None) -> Point:
    """A group's figure for a chart, with the words and the link of its cell in a table."""
    cell = measure_cell(scope, group, score)
    estimate, caption = group.estimate(score), f"{cell.text} · {cell.note}"
    if group.unscored and not score:
        estimate = replace(estimate, low=group.least.low, high=group.most.high)
        caption += f" · {group.unscored:,} unscored"
    return Point(group, estimate, caption, cell.href, cell.text)


def measure_cell(scope: Scope, group: Group, score: str | None, tinted: bool = False) -> Cell:
    if score is None:
        return _pass_rate_cell(scope, group, tinted)
    estimate = group.score(score)
    if estimate.mean is None:
        return Cell()
    interval = "" if estimate.low is None else display.number_range(estimate.low, estimate.high)
    note = " · ".join(filter(None, [f"n={estimate.n:,}", interval]))
    heat = estimate.mean if tinted and 0 <= estimate.mean <= 1 else None
    # For a name such as "cost", `has` means the usage.
    href = scope.chains_url(group, **{"has_score" if score in USAGE else "has": score})
    return Cell(display.number(estimate.mean), note, href, heat=heat, values=values_of(estimate))


def check_cell(scope: Scope, group: Group, name: str) -> Cell:
    href = scope.chains_url(group, check=name, check_outcome="scored")
    return _rate_cell(group.check(name), href)


def _pass_rate_cell(scope: Scope, group: Group, tinted: bool) -> Cell:
    """Chains that fail a rule are decided before the rest, so the scored alone can mislead."""
    cell = _rate_cell(group.rate, scope.chains_url(group, outcome="scored"), tinted)
    if group.unscored and group.rate.estimate.n:
        least, most = group.least, group.most
        cell = replace(
            cell,
            text=display.bounds(least.mean, most.mean),
            note=f"{group.rate.share} · {display.percent_range(least.low, most.high)}",
            heat=least.mean if tinted else None,
            values={**cell.values, "": None, "low": least.low, "high": most.high}
            | {"least": least.mean, "most": most.mean},
        )
    if not tinted or not (group.errors or group.unscored):
        return cell
    left_out = [(group.errors, "error"), (group.unscored, "unscored")]
    notes = [cell.note, *(f"{count:,} {what}" for count, what in left_out if count)]
    href = cell.href or scope.chains_url(group)
    values = {"": None, **cell.values, **{what: count for count, what in left_out if count}}
    return replace(cell, note=" · ".join(filter(None, notes)), href=href, values=values)


def _rate_cell(rate: Rate, href: str, tinted: bool = False) -> Cell:
    estimate = rate.estimate
    if not estimate.n:
        return Cell()
    note = f"{rate.share} · {display.percent_range(estimate.low, estimate.high)}"
    heat = estimate.mean if tinted else None
    values = values_of(estimate, count=rate.passed, n=estimate.n)
    return Cell(display.percent(estimate.mean), note, href, heat=heat, values=values)


def _outcome_columns(scope: Scope) -> list[Column]:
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
        (whole.rate.estimate.n, (rate, lambda g: measure_cell(scope, g, None))),
        (whole.errors, ("Errors", lambda g: tally(g.errors, g, "warn", outcome="error"))),
        (
            whole.unscored and whole.rate.estimate.n,
            ("Unscored", lambda g: tally(g.unscored, g, outcome="unscored")),
        ),
        (whole.claims and whole.on_claims < whole.claims.n, ("Claimed passes", claimed)),
        (
            whole.claims and whole.disagreements is not None,
            ("Wrong claims", lambda g: tally(g.disagreements, g, "warn", disagrees="yes")),
        ),
    ]
    return [column for wanted, column in columns if wanted]


def _usage_columns(scope: Scope) -> list[Column]:
    def column(name: str, heading: str, show: Callable[[float], str], is_sum: bool) -> Column:
        def cell(group: Group) -> Cell:
            if (used := group.usage(name)) is None:
                return Cell()
            notes = [f"{show(used.mean)} a chain"] if is_sum else []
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


def _score_column(scope: Scope, name: str) -> Column:
    return name, lambda group: measure_cell(scope, group, name)


def _check_column(scope: Scope, name: str) -> Column:
    decided = scope.results.marks.column(name, lambda mark: mark.basis not in ("claimed", None))
    only_claimed = not (decided == 1).any()
    return (f"{name} (claimed)" if only_claimed else name), lambda g: check_cell(scope, g, name)
