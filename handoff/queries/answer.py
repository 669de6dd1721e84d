"""An experiment's result in a few sentences: which level leads, and whether the lead is real."""

import math
from dataclasses import dataclass, field

from handoff import figures
from handoff.queries.comparisons import ALL_PAIRS_UP_TO, MAX_PAIRS, Finding, compare_levels
from handoff.queries.results import Results
from handoff.queries.tables import Group, group_by
from scoring.statistics.distributions import ALPHA
from scoring.statistics.significance import FEWEST_FLIPS
from scoring.statistics.units import Codes
from scoring.statistics.wording import format_p

MAX_NAME = 70
MAX_LISTED = 3


@dataclass(frozen=True)
class Answer:
    """`findings` are those of `compare_levels` with this `baseline`, which is the evidence."""

    headline: str
    detail: str
    caveats: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    baseline: str | None = None


def answer(results: Results, rows: Codes, by: str, score: str | None) -> Answer | None:
    """None where nothing is measured."""
    if (count := len(results.levels(by).present(rows))) > MAX_PAIRS + 1:
        return Answer(
            f"There are {count:,} levels of {by}, too many to rank.",
            "Filter them, or name pairs to compare.",
        )
    groups = ranked(results, rows, by, score)
    if not groups:
        return None
    leader, *rest = groups
    claimed = not score and all(g.on_claims == g.rate.estimate.n for g in groups)
    source = "By the files' own verdicts, " if claimed else ""
    name, figure = short(leader.levels[by]), _figure(leader, score)
    measure = f"mean {short(score)}" if score else "pass rate"
    if not rest:
        subject = f"{source}the" if source else "The"
        alone = f"Only {name} has results" if count > 1 else f"There is no second {by}"
        return Answer(f"{subject} {measure} is {figure}.", f"{alone}, so no gap can be tested.")

    baseline = leader.levels[by] if count > ALL_PAIRS_UP_TO else None
    findings = compare_levels(results, rows, by, (), score, baseline)
    against = {
        other: finding
        for finding in findings
        for own, other in ((finding.a, finding.b), (finding.b, finding.a))
        if own == leader.levels[by]
    }
    nearest = against[rest[0].levels[by]]
    beaten = [
        other
        for other in (group.levels[by] for group in rest)
        if against[other].is_clear and _lead(against[other], other) > 0
    ]
    tied = [g for g in groups if math.isclose(_mean(g, score), _mean(leader, score))]
    if len(tied) > 1:
        names = _listed([group.levels[by] for group in tied])
        headline = f"{names} tie for the highest {measure}, {_value(leader, score)}."
        detail = f"So no single {by} is best."
        beaten = [other for other in beaten if other not in {g.levels[by] for g in tied}]
    else:
        # Whether a higher score is better is not recorded.
        is_best = len(beaten) == len(rest) and not score
        standing = f"is the best {by}, passing" if is_best else f"has the highest {measure},"
        headline = f"{name} {standing} {figure}."
        detail = _verdict(nearest, rest[0].levels[by], len(findings))
    if len(beaten) < len(rest):
        if beaten:
            detail += f" {name if len(tied) > 1 else 'It'} is clearly ahead of {_listed(beaten)}."
        elif len(rest) > 1:
            detail += f" {name if len(tied) > 1 else 'It'} is not clearly ahead of any other {by}."
    return Answer(source + headline, detail, nearest.caveats, findings, baseline)


def ranked(results: Results, rows: Codes, by: str, score: str | None) -> list[Group]:
    """The levels that have a result, highest first."""
    groups = [group for group in group_by(results, rows, [by]) if group.estimate(score).n]
    return sorted(groups, key=lambda group: -_mean(group, score))


def short(name: str) -> str:
    """A long name, such as a route of many models, without its middle."""
    return name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 25]}…{name[-24:]}"


def _verdict(finding: Finding, runner_up: str, tests: int) -> str:
    found, lead = finding.comparison, _lead(finding, runner_up)
    gap = _amount(abs(lead), finding.score)
    basis = f"over {found.n_a + found.n_b:,} unpaired chains"
    if found.paired:
        basis = f"on the same {found.pairs:,} tasks" if found.pairs > 1 else "on one shared task"
    p = f"{'Holm ' if tests > 1 else ''}{format_p(finding.p_holm)}"
    subject = f"Its lead over {short(runner_up)}"
    if lead <= 0:
        standing = f"{gap} behind" if lead else "level"
        return f"{subject} does not hold like for like: it is {standing} {basis} ({p})."
    if finding.is_clear:
        has_rival_cause = found.confounded or not (found.paired or found.single_task)
        verdict = (
            "is more than chance, but may have another cause" if has_rival_cause else "is real"
        )
        return f"{subject} {verdict}: {gap} {basis} ({p})."
    reach = ""
    if found.p is not None and found.p < ALPHA:
        reach = f", though it would count as clear in a comparison made alone ({format_p(found.p)})"
    elif found.detectable is not None:
        reach = f", where it takes about {_amount(found.detectable, finding.score)} to tell"
    elif found.paired and found.pairs < FEWEST_FLIPS:
        reach = f", and it takes {FEWEST_FLIPS} tasks for any gap to show"
    return f"{subject} may be chance: {gap} {basis} ({p}){reach}."


def _lead(finding: Finding, over: str) -> float:
    return (finding.comparison.difference or 0.0) * (1 if finding.a == over else -1)


def _mean(group: Group, score: str | None) -> float:
    return group.estimate(score).mean or 0.0


def _value(group: Group, score: str | None) -> str:
    return (figures.number if score else figures.percent)(group.estimate(score).mean)


def _figure(group: Group, score: str | None) -> str:
    n = group.estimate(score).n
    return f"{_value(group, score)} ({f'n={n:,}' if score else f'{group.rate.passed:,}/{n:,}'})"


def _amount(size: float, score: str | None) -> str:
    if score:
        return figures.number(size)
    points = figures.percent(size).removesuffix("%")
    return "1 point" if points == "1" else f"{points} points"


def _listed(names: list[str]) -> str:
    shown = [short(name) for name in names[: MAX_LISTED + 1]]
    if len(names) > MAX_LISTED + 1:
        shown[-1] = f"{len(names) - MAX_LISTED:,} others"
    return " and ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))
