"""An experiment's result in a few sentences: which level leads, and whether the lead is real."""

import math
from dataclasses import dataclass, field

from handoff.output import display
from handoff.queries.caveats import broken_runs
from handoff.queries.columns import are_numbered
from handoff.queries.comparisons import (
    ALL_PAIRS_UP_TO,
    MAX_LISTED,
    MAX_PAIRS,
    Finding,
    as_family,
    compare_levels,
    listed,
    named_caveats,
    not_compared,
    recorded_levels,
    short,
    usual_baseline,
)
from handoff.queries.groups import Group, Summary, group_by
from handoff.queries.measures import Measure
from handoff.queries.results import Results
from scoring.statistics.distributions import ALPHA
from scoring.statistics.significance import FEWEST_FLIPS
from scoring.statistics.units import ROUNDING, Codes
from scoring.statistics.wording import format_p
from scoring.values import many


@dataclass(frozen=True)
class Answer:
    """`findings` are those of `compare_levels` with this `baseline`, which is the evidence."""

    headline: str
    detail: str
    caveats: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    baseline: str | None = None


def answer(results: Results, rows: Codes, by: str, measure: Measure) -> Answer | None:
    """None where nothing is measured."""
    noun = results.called(by)
    if (count := len(recorded_levels(results, rows, by))) > MAX_PAIRS + 1:
        return Answer(
            f"There are {count:,} levels of {noun}, too many to test against each other.",
            "Compare ranks them.",
        )
    levels = group_by(results, rows, [by])
    # Chains without a level are in the answer only where no others have a result.
    if any(group.codes[by] >= 0 and measure.is_in(group.rows) for group in levels):
        levels = [group for group in levels if group.codes[by] >= 0]
    if not (groups := _best_first(levels, measure)):
        return None
    leader, *rest = groups
    top = leader.on(measure)
    rivals = [g for g in levels if g is not leader and _may_pass(g.on(measure), top)]
    left_out = not_compared(results, rows, by, []) if leader.codes[by] >= 0 else []
    caveats = left_out + broken_runs(results, rows, measure)
    claimed = all(0 < g.on(measure).claimed == g.on(measure).estimate.n for g in groups)
    source = "By the files' own verdicts, " if claimed else ""
    if not rest and not rivals:
        name, subject = short(leader.label), f"{source}the" if source else "The"
        alone = f"Only {name} has results" if count > 1 else f"There is no second {noun}"
        headline = f"{subject} {short(measure.statistic)}{f' of {name}' if left_out else ''}"
        return Answer(
            f"{headline} is {_figure(top)}.", f"{alone}, so no gap can be tested.", caveats
        )

    baseline = usual_baseline(results, rows, by, measure)
    is_picked = not baseline and count > ALL_PAIRS_UP_TO and leader.codes[by] >= 0
    baseline = leader.levels[by] if is_picked else baseline
    findings = compare_levels(results, rows, by, (), measure, baseline)
    if is_picked:
        possible = math.comb(len(groups), 2)
        findings = as_family(findings, possible)
        caveats.append(
            f"The {measure.extreme} of {len(groups):,} levels was picked after the fact, so Holm "
            f"p here allows for all {possible:,} possible pairs."
        )
    if rivals:
        return Answer(*_undecided([leader, *rivals], noun, measure), caveats, findings, baseline)
    headline, detail, own = _standing(groups, by, measure, findings)
    named = named_caveats(results, by, findings)
    caveats = [*(named[note] for note in own), *caveats]
    return Answer(source + headline, detail, caveats, findings, baseline)


def _standing(
    groups: list[Group], by: str, measure: Measure, findings: list[Finding]
) -> tuple[str, str, list[str]]:
    """The leader against the runner-up or, if it met no other, the baseline; and its caveats."""
    leader, *rest = groups
    noun = leader.results.called(by)
    against = {
        other: finding
        for finding in findings
        for own, other in ((finding.a, finding.b), (finding.b, finding.a))
        if own == leader.levels[by]
    }
    levels = [group.levels[by] for group in groups]
    met = {g: against[level] for g, level in enumerate(levels) if level in against}
    tied = [g for g in groups if math.isclose(_mean(g, measure), _mean(leader, measure))]
    leads = {g: _lead(finding, levels[g]) for g, finding in met.items()}
    beaten = [groups[g].label for g in met if g >= len(tied) and met[g].is_clear and leads[g] > 0]
    name, figure, second = short(leader.label), _figure(leader.on(measure)), min(met)
    rival = "the baseline " * (len(met) < len(rest)) + short(groups[second].label)
    extreme = f"the {measure.extreme} {short(measure.statistic)}"
    if len(tied) > 1:
        headline = f"{listed([group.label for group in tied])} tie for {extreme}."
        sentences = [f"{name} has {figure}."]
    else:
        standing = f"has {extreme},"
        # Fewest tokens does not make a level the best, unless that is what the experiment is after.
        is_aim = measure.is_outcome or measure.name == leader.results.preferences.measure
        if len(beaten) == len(rest) and measure.better and is_aim:
            standing = (
                f"is the best {noun}, {'passing' if measure.is_outcome else f'with {extreme},'}"
            )
        # A sentence that opened with a bare number would read as a count.
        named = f"{noun} {name}" if are_numbered([name]) else name
        headline = f"{named} {standing} {figure}."
        sentences = [_verdict(met[second], leads[second], rival, len(findings))]
        sentences += _on_matching(met[second], leads[second], leader, groups[second])
    if len(tied) < len(groups) and len(met) > 1:
        whom = f"every other {noun}" if len(beaten) == len(rest) else listed(beaten)
        side = "above" if measure.sign > 0 else "below"
        clearly = f"clearly {side} {whom}" if beaten else f"not clearly {side} any other {noun}"
        sentences.append(f"It is {clearly}.")
    return headline, " ".join(sentences), met[second].caveats


def _best_first(groups: list[Group], measure: Measure) -> list[Group]:
    measured = (group for group in groups if measure.is_in(group.rows))
    return sorted(measured, key=lambda group: -measure.sign * _mean(group, measure))


def _may_pass(other: Summary, leader: Summary) -> bool:
    """Whether unscored chains could bring the other level up to the leader, or past it."""
    if not (other.unscored or leader.unscored) or other.most.mean is None:
        return False
    return other.most.mean >= (leader.least.mean or 0.0) - ROUNDING


def _undecided(groups: list[Group], by: str, measure: Measure) -> tuple[str, str]:
    summaries = [group.on(measure) for group in groups]
    count = sum(summary.unscored for summary in summaries)
    spans = [
        f"{short(group.label)} passes {display.bounds(summary.least.mean, summary.most.mean)}"
        for group, summary in zip(groups[: MAX_LISTED + 1], summaries, strict=False)
    ]
    if len(groups) > len(spans):
        spans.append(f"{len(groups) - len(spans):,} more could lead")
    return (
        f"No {by} can be said to lead: {many(count, 'unscored chain')} could change the order.",
        f"Depending on how {'they turn' if count > 1 else 'it turns'} out, {'; '.join(spans)}.",
    )


def _verdict(finding: Finding, lead: float, rival: str, tests: int) -> str:
    found, measure = finding.comparison, finding.measure
    gap = measure.amount(abs(lead))
    basis = f"across {found.n_a + found.n_b:,} unpaired chains"
    if found.paired:
        basis = f"on the same {found.pairs:,} tasks" if found.pairs > 1 else "on one shared task"
    p = f"{'Holm ' if tests > 1 else ''}{format_p(finding.p_holm)}"
    subject = f"Its {'lead over' if measure.better else 'gap to'} {rival}"
    if lead <= 0:
        standing = f"{gap} {'below' if measure.sign > 0 else 'above'}" if lead else "level"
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
        test = "Even a comparison made alone" if tests > 1 else "The test"
        reach = f". {test} would need a gap of about {measure.amount(found.detectable)} to be clear"
    elif found.paired and found.pairs < FEWEST_FLIPS:
        reach = f", and it takes {FEWEST_FLIPS} tasks for any gap to show"
    return f"{subject} may be chance: {gap} {basis} ({p}){reach}."


def _on_matching(finding: Finding, lead: float, leader: Group, rival: Group) -> list[str]:
    """Says why, where the tested gap is not the one between the two levels' own figures."""
    found, measure = finding.comparison, finding.measure
    plain = abs(_mean(leader, measure) - _mean(rival, measure))
    if not found.paired or (lead > 0 and measure.amount(plain) == measure.amount(lead)):
        return []
    means = [measure.unit.write(mean) for mean in (found.mean_a, found.mean_b)]
    own, other = means if finding.a in leader.levels.values() else reversed(means)
    return [
        f"Only matched pairs are tested ({own} against {other}); over all their chains the gap "
        f"is {measure.amount(plain)}."
    ]


def _lead(finding: Finding, over: str) -> float:
    return finding.gain * (1 if finding.a == over else -1)


def _mean(group: Group, measure: Measure) -> float:
    return group.on(measure).estimate.mean or 0.0


def _figure(summary: Summary) -> str:
    unscored = f"; {summary.unscored:,} more unscored" if summary.unscored else ""
    return f"{summary.text} ({summary.share}{unscored})"
