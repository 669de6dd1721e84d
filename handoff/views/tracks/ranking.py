"""A track's agents, best first under each condition, with the reason for the latest failure."""

from dataclasses import replace

import numpy as np
from django.http import QueryDict
from django.urls import reverse

from handoff.models import Experiment, Verdict
from handoff.output import display
from handoff.output.table import AnyCell, Cell, Table, Value
from handoff.output.tables.groups import basis_notes, label_cells, measure_cell
from handoff.queries.results import load
from handoff.queries.selection import Selection
from handoff.queries.tables import Group, group_by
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
    grids = [
        _grid(title, track, replace(scope, selection=selection.narrowed(league.levels)))
        for league in leagues[:MAX_CONDITIONS]
    ]
    if len(leagues) > MAX_CONDITIONS:
        grids[-1].notes.append(f"{len(leagues) - MAX_CONDITIONS:,} more conditions are not shown.")
    if not linked:
        for grid in grids:
            grid.rows = [[replace(cell, href="") for cell in row] for row in grid.rows]
    return grids


def _grid(title: str, track: str, scope: Scope) -> Table:
    """An audit's pass says little of what it found, so that track is ranked by score."""
    by_score = track == "audit"
    standing = _score_standing if by_score else _pass_standing
    agents = sorted(group_by(scope.results, scope.rows, ["model"]), key=standing, reverse=True)
    shown = agents[:MAX_AGENTS]
    standings = [standing(agent) for agent in shown]
    rows = []
    for agent, stands, failure in zip(
        shown, standings, _latest_failures(scope, shown), strict=True
    ):
        rank = display.DASH if stands[0] < 0 else str(standings.index(stands) + 1)
        passes = measure_cell(scope, agent, None, tinted=not by_score)
        measures = (
            [_sound_score(scope, agent), passes] if by_score else [passes, _score(scope, agent)]
        )
        rows.append([Cell(rank, kind="label"), *label_cells(scope, agent), *measures, failure])
    notes = basis_notes(scope, None)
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
    return measure_cell(scope, agent, "score", tinted) if has_scores else Cell()


def _sound_score(scope: Scope, agent: Group) -> AnyCell:
    sound = _without_hard_fails(agent)
    cell = _score(scope, sound, tinted=True)
    if not (failed := agent.chains - sound.chains):
        return cell
    # The list can be cut to the runs that passed the check, but not to those left unscored too.
    is_listed = cell.href and sound.check(_GROUNDED).passed == sound.chains
    href = scope.chains_url(agent, has="score", check=_GROUNDED, check_outcome="pass")
    value = cell if isinstance(cell, Value) else Value(None, display.NUMBER, 0)
    return replace(value, left_out={"hard-failed": failed}, href=href if is_listed else "")


def _without_hard_fails(group: Group) -> Group:
    if _GROUNDED not in group.results.marks.names:
        return group
    return replace(group, rows=group.rows[group.results.check(_GROUNDED)[group.rows] != 0])


def _pass_standing(group: Group) -> tuple[float, float]:
    """Plain means, since there can be many more agents than are shown with intervals."""
    results = group.results
    scores = results.score("score") if "score" in results.scores.names else results.passed
    return _mean(results.passed[group.rows]), _mean(scores[group.rows])


def _score_standing(group: Group) -> tuple[float, float]:
    return _pass_standing(_without_hard_fails(group))[1], _pass_standing(group)[0]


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
