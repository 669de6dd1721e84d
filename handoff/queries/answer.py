"""An experiment's result in a few sentences: which level leads, and whether the lead is real."""

import math
from dataclasses import dataclass, field

from handoff.output import display
from handoff.queries.comparisons import (
    ALL_PAIRS_UP_TO,
    MAX_PAIRS,
    Finding,
    as_family,
    compare_levels,
    not_compared,
    recorded_levels,
    short,
)
from handoff.queries.results import Results
from handoff.queries.tables import Group, group_by
from scoring.statistics.distributions import ALPHA
from scoring.statistics.significance import FEWEST_FLIPS
from scoring.statistics.units import ROUNDING, Codes
from scoring.statistics.wording import format_p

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
    if (count := len(recorded_levels(results, rows, by))) > MAX_PAIRS + 1:
        return Answer(
            f"There are {count:,} levels of {by}, too many to rank.",
            "Filter them, or name pairs to compare.",
        )
    levels = group_by(results, rows, [by])
    # Chains without a level are in the answer only where no others have a result.
    if any(group.codes[by] >= 0 and group.estimate(score).n for group in levels):
        levels = [group for group in levels if group.codes[by] >= 0]
    groups = _highest_first(levels, score)
    if not groups:
        return None
    leader, *rest = groups
    rivals = [] if score else [g for g in levels if g is not leader and _may_pass(g, leader)]
    caveats = not_compared(results, rows, by, []) if leader.codes[by] >= 0 else []
    claimed = not score and all(g.on_claims == g.rate.estimate.n for g in groups)
    source = "By the files' own verdicts, " if claimed else ""
    name, figure = short(leader.levels[by]), _figure(leader, score)
    measure = f"mean {short(score)}" if score else "pass rate"
    if not rest and not rivals:
        subject = f"{source}the" if source else "The"
        alone = f"Only {name} has results" if count > 1 else f"There is no second {by}"
        headline = f"{subject} {measure}{f' of {name}' if caveats else ''} is {figure}."
        return Answer(headline, f"{alone}, so no gap can be tested.", caveats)

    baseline = leader.levels[by] if count > ALL_PAIRS_UP_TO and leader.codes[by] >= 0 else None
    findings = compare_levels(results, rows, by, (), score, baseline)
    if baseline:
        possible = math.comb(len(groups), 2)
        findings = as_family(findings, possible)
        caveats.append(
            f"The highest of {len(groups):,} levels was picked after the fact, so Holm p here "
            f"allows for all {possible:,} possible pairs."
        )
    if rivals:
        return Answer(*_undecided([leader, *rivals], by), caveats, findings, baseline)
    against = {
        other: finding
        for finding in findings
        for own, other in ((finding.a, finding.b), (finding.b, finding.a))
        if own == leader.levels[by]
    }
    tied = [g.levels[by] for g in groups if math.isclose(_mean(g, score), _mean(leader, score))]
    behind = [group.levels[by] for group in groups[len(tied) :]]
    beaten = [n for n in behind if against[n].is_clear and _lead(against[n], n) > 0]
    runner_up = rest[0].levels[by]
    if len(tied) > 1:
        headline = f"{_listed(tied)} tie for the highest {measure}."
        sentences = [f"{name} has {figure}."]
    else:
        # Whether a higher score is better is not recorded.
        is_best = len(beaten) == len(rest) and not score
        standing = f"is the best {by}, passing" if is_best else f"has the highest {measure},"
        headline = f"{name} {standing} {figure}."
        sentences = [_verdict(against[runner_up], runner_up, len(findings))]
    if behind and len(rest) > 1:
        sentences.append(_against_the_rest(by, beaten, len(rest)))
    caveats = against[runner_up].caveats + caveats
    return Answer(source + headline, " ".join(sentences), caveats, findings, baseline)


def ranked(results: Results, rows: Codes, by: str, score: str | None) -> list[Group]:
    """The levels that have a result, highest first."""
    return _highest_first(group_by(results, rows, [by]), score)


def _highest_first(groups: list[Group], score: str | None) -> list[Group]:
    measured = (group for group in groups if group.estimate(score).n)
    return sorted(measured, key=lambda group: -_mean(group, score))


def _may_pass(other: Group, leader: Group) -> bool:
    """Whether unscored chains could bring the other level up to the leader, or past it."""
    if not (other.unscored or leader.unscored) or other.most.mean is None:
        return False
    return other.most.mean >= (leader.least.mean or 0.0) - ROUNDING


def _undecided(groups: list[Group], by: str) -> tuple[str, str]:
    count = sum(group.unscored for group in groups)
    spans = [
        f"{short(group.levels[by])} passes {display.bounds(group.least.mean, group.most.mean)}"
        for group in groups[: MAX_LISTED + 1]
    ]
    if len(groups) > len(spans):
        spans.append(f"{len(groups) - len(spans):,} more could lead")
    return (
        f"No {by} can be said to lead: {count:,} unscored chain{'s' * (count > 1)} could change "
        "the order.",
        f"Depending on how {'they turn' if count > 1 else 'it turns'} out, {'; '.join(spans)}.",
    )


def _against_the_rest(by: str, beaten: list[str], others: int) -> str:
    if not beaten:
        return f"It is not clearly above any other {by}."
    return (
        f"It is clearly above {f'every other {by}' if len(beaten) == others else _listed(beaten)}."
    )


def _verdict(finding: Finding, runner_up: str, tests: int) -> str:
    found, lead = finding.comparison, _lead(finding, runner_up)
    gap = _amount(abs(lead), finding.score)
    basis = f"across {found.n_a + found.n_b:,} unpaired chains"
    if found.paired:
        basis = f"on the same {found.pairs:,} tasks" if found.pairs > 1 else "on one shared task"
    p = f"{'Holm ' if tests > 1 else ''}{format_p(finding.p_holm)}"
    subject = f"Its {'gap to' if finding.score else 'lead over'} {short(runner_up)}"
    if lead <= 0:
        standing = f"{gap} below" if lead else "level"
        return f"{subject} does not hold like for like: it is {standing} {basis} ({p})."
    if found.is_open:
        return f"{subject} rests on unscored chains: {gap} {basis} ({p})."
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
        taker = "even a comparison made alone" if tests > 1 else "it"
        reach = f", where {taker} takes about {_amount(found.detectable, finding.score)} to tell"
    elif found.paired and found.pairs < FEWEST_FLIPS:
        reach = f", and it takes {FEWEST_FLIPS} tasks for any gap to show"
    return f"{subject} may be chance: {gap} {basis} ({p}){reach}."


def _lead(finding: Finding, over: str) -> float:
    return (finding.comparison.difference or 0.0) * (1 if finding.a == over else -1)


def _mean(group: Group, score: str | None) -> float:
    return group.estimate(score).mean or 0.0


def _figure(group: Group, score: str | None) -> str:
    estimate = group.estimate(score)
    if score:
        return f"{display.number(estimate.mean)} (n={estimate.n:,})"
    unscored = f" scored, and {group.unscored:,} unscored" if group.unscored else ""
    return f"{display.bounds(group.least.mean, group.most.mean)} ({group.rate.share}{unscored})"


def _amount(size: float, score: str | None) -> str:
    if score:
        return display.number(size)
    points = display.percent(size).removesuffix("%")
    return "1 point" if points == "1" else f"{points} points"


def _listed(names: list[str]) -> str:
    shown = [short(name) for name in names[: MAX_LISTED + 1]]
    if len(names) > MAX_LISTED + 1:
        shown[-1] = f"{len(names) - MAX_LISTED:,} others"
    return " and ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))
