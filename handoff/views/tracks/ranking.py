"""A track's agents, best first under each condition, with the reason for the latest failure."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from django.http import QueryDict
from django.urls import reverse

from handoff.models import Experiment, Verdict
from handoff.output import display
from handoff.output.table import AnyCell, Cell, Table, Value
from handoff.output.tables.groups import basis_notes, label_cells, value_on
from handoff.queries import measures
from handoff.queries.groups import Group, group_by
from handoff.queries.results import load
from handoff.queries.selection import Selection
from handoff.store import verdicts
from handoff.views.common.scope import Scope
from scoring.orchestration.accepted import ADVICE
from scoring.statistics.units import Floats
from scoring.values import excerpt

MAX_CONDITIONS = 8
MAX_AGENTS = 15
# It fails exactly where an audit has its one hard fail.
_GROUNDED = "grounded_citations"


def rankings(
    title: str, track: str, experiment: Experiment | None, *, hosted: bool, linked: bool
) -> list[Table]:
    """Of the runs that this server hosted, or of the uploaded ones. The busiest comes first."""
    if experiment is None:
        return []
    results = load(experiment)
    selection = Selection(options={"hosted": "yes" if hosted else "no"})
    scope = Scope(experiment, results, selection, QueryDict())
    # Marks by rules and marks by a judge are not on one scale.
    apart = ["condition", *{"marked_by"}.intersection(results.varying(scope.rows))]
    leagues = sorted(group_by(results, scope.rows, apart), key=lambda league: -league.chains)
    tables = [
        _table(title, track, replace(scope, selection=selection.narrowed(league.levels)))
        for league in leagues[:MAX_CONDITIONS]
    ]
    if len(leagues) > MAX_CONDITIONS:
        tables[-1].notes.append(f"{len(leagues) - MAX_CONDITIONS:,} more conditions are not shown.")
    if not linked:
        for table in tables:
            table.rows = [[replace(cell, href="") for cell in row] for row in table.rows]
    return tables


def _table(title: str, track: str, scope: Scope) -> Table:
    """An audit's pass says little of what it found, so that track is ranked by score."""
    by_score = track == "audit"
    groups = group_by(scope.results, scope.rows, ["model"])
    ranked = [(_standing(agent, by_score), agent) for agent in groups]
    ranked.sort(key=lambda each: each[0], reverse=True)
    standings, agents = [standing for standing, _ in ranked], [agent for _, agent in ranked]
    shown = agents[:MAX_AGENTS]
    rows = []
    for place, (agent, failure) in enumerate(
        zip(shown, _latest_failures(scope, shown), strict=True)
    ):
        rank = _rank(standings[place], standings[:place] + standings[place + 1 :])
        passes = value_on(scope, agent, agent.rate.measure, tinted=not by_score)
        figures = (
            [_sound_score(scope, agent), passes] if by_score else [passes, _score(scope, agent)]
        )
        rows.append([Cell(rank, kind="label"), *label_cells(scope, agent), *figures, failure])
    notes = basis_notes(scope)
    if any(standing.least != standing.most for standing in standings):
        notes.append("A rank given as a span depends on how the unscored runs turn out.")
    if len(agents) > MAX_AGENTS:
        notes.append(f"The best {MAX_AGENTS} of {len(agents):,} agents.")
    levels = (
        level if name == "condition" else f"marked by {level}"
        for name, (level,) in scope.selection.where.items()
    )
    measured = ["Mean score", "Pass rate"] if by_score else ["Pass rate", "Mean score"]
    headings = ["Rank", "Agent", *measured, "Latest failure"]
    return Table(f"{title}: {', '.join(levels)}", headings, rows, 2, notes)


def _score(scope: Scope, agent: Group, tinted: bool = False) -> AnyCell:
    has_scores = "score" in scope.results.scores.names and agent.chains
    return (
        value_on(scope, agent, measures.find(scope.results, "score"), tinted)
        if has_scores
        else Cell()
    )


def _sound_score(scope: Scope, agent: Group) -> AnyCell:
    sound = _without_hard_fails(agent)
    cell = _score(scope, sound, tinted=True)
    if not (failed := agent.chains - sound.chains):
        return cell
    # The list can be cut to the runs that passed the check, but not to those left unscored too.
    grounded = sound.on(measures.check(scope.results, _GROUNDED))
    is_listed = cell.href and grounded.passed == sound.chains
    href = scope.chains_url(agent, has="score", check=_GROUNDED, check_outcome="pass")
    value = cell if isinstance(cell, Value) else Value(None, display.NUMBER, 0)
    return replace(value, left_out={"hard-failed": failed}, href=href if is_listed else "")


def _without_hard_fails(group: Group) -> Group:
    if _GROUNDED not in group.results.marks.names:
        return group
    return replace(group, rows=group.rows[group.results.check(_GROUNDED)[group.rows] != 0])


class Standing(NamedTuple):
    """The figure that ranks, if all unscored runs went badly and if well, and what breaks a tie."""

    least: float
    most: float
    then: float

    def is_above(self, other: "Standing") -> bool:
        """However the unscored runs turn out."""
        is_settled = self.least == self.most and other.least == other.most
        return self > other if is_settled else self.least > other.most


def _standing(group: Group, by_score: bool) -> Standing:
    """Plain means, since there can be many more agents than are shown with intervals."""
    results = group.results
    scores = results.score("score") if "score" in results.scores.names else results.passed
    first, second = (scores, results.passed) if by_score else (results.passed, scores)
    rows = _without_hard_fails(group).rows if by_score else group.rows
    is_open = results.unscored[rows] & np.isnan(first[rows])
    least, most = (_mean(np.where(is_open, end, first[rows])) for end in (0, 1))
    return Standing(least, most, _mean(second[group.rows]))


def _rank(own: Standing, others: list[Standing]) -> str:
    """A span of places, where unscored runs could change the order."""
    if own.least < 0:
        return display.DASH
    best = 1 + sum(other.is_above(own) for other in others)
    is_tie = [other == own and own.least == own.most for other in others]
    worst = 1 + sum(not own.is_above(other) for other in others) - sum(is_tie)
    return str(best) if best == worst else f"{best}–{worst}"


def _mean(values: Floats) -> float:
    known = values[np.isfinite(values)]
    return round(float(known.mean()), 9) if known.size else -1.0


def _latest_failures(scope: Scope, groups: list[Group]) -> list[Cell]:
    results = scope.results
    failed = (group.rows[results.passed[group.rows] == 0] for group in groups)
    latest = [int(results.pks[rows.max()]) if rows.size else None for rows in failed]
    stored = Verdict.objects.filter(run_id__in=results.run_ids, chain_id__in=filter(None, latest))
    cells: dict[int | None, Cell] = {
        row.chain_id: Cell(
            _reason(row),
            href=reverse("transcript", args=[scope.experiment.slug, row.chain_id]),
            kind="reason",
        )
        for row in stored
    }
    return [cells.get(pk, Cell(kind="reason quiet")) for pk in latest]


def _reason(row: Verdict) -> str:
    verdict = verdicts.from_row(row)
    # A missed bar mostly follows from another fault, which says more.
    failed = sorted(verdict.checks, key=lambda check: check.name == "rationale_bar")
    checks = [f"{c.name}: {c.detail}" for c in failed if c.outcome == "fail"]
    reasons = verdict.report.get("receipt", {}).get("reasons") or checks or verdict.hard_fails
    if not reasons:
        return f"failed, with a score of {display.number(verdict.score)}"
    more = f" (and {len(reasons) - 1} more)" if len(reasons) > 1 else ""
    return excerpt(reasons[0].partition(ADVICE)[0], 180) + more
