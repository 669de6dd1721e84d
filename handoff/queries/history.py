"""An experiment's scoring runs, and how the verdicts of two of them differ."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.http import Http404

from handoff.errors import BadQuery
from handoff.models import Experiment, ScoringRun
from handoff.models.verdicts import Marks
from handoff.queries.results import MISSING, Results
from handoff.queries.selection import Selection
from handoff.store import checks
from scoring.overrides import Where
from scoring.statistics.units import Codes

ABSENT = "absent"


@dataclass(frozen=True)
class Change:
    """A chain whose outcome, or that of a check, differs. `row` is its row in the later results."""

    row: int
    before: str
    after: str
    checks: dict[str, tuple[str, str]]


def runs(experiment: Experiment) -> list[dict[str, Any]]:
    """The complete runs, newest first, numbered in the order in which they were completed.

    One that was dropped is left out, and its number with it.
    """
    found = list(experiment.runs.exclude(published=None).order_by("published", "pk"))
    by_pk = {run.pk: run for run in found}

    def described(number: int, run: ScoringRun) -> dict[str, Any]:
        before = by_pk[run.replaced_id].overrides if run.replaced_id in by_pk else []
        return {
            "id": run.pk,
            "number": number,
            "on_view": run.pk == experiment.run_id,
            "published": run.published,
            "edits": [f"{what} {name}" for what, name in checks.differences(before, run.overrides)],
            "where": run.where,
            "judge": run.judge or None,
            "replaced": run.replaced_id,
            "changed": run.changed,
            "checks": run.checks,
        }

    return [described(number, run) for number, run in enumerate(found, 1) if not run.dropped][::-1]


def find_run(experiment: Experiment, run_id: object) -> ScoringRun:
    complete = experiment.runs.filter(dropped=False).exclude(published=None)
    if found := str(run_id).isdecimal() and complete.filter(pk=int(str(run_id)[:19])).first():
        return found
    raise Http404("The experiment has no such scoring run.")


def scope_of(selection: Selection, results: Results) -> Where:
    if selection.where and not len(selection.rows(results)):
        raise BadQuery("No chain matches the filter, so there is nothing to rescore.")
    return where_of(selection, results)


def where_of(selection: Selection, results: Results) -> Where:
    """A filter's factors, as a rescore stores them: with every spelling of a merged label."""
    return {
        name: [
            "" if label == MISSING else label
            for level in levels
            for label in results.spellings.stored_as(name, level)
        ]
        for name, levels in selection.where.items()
        if name != "experiment"
    }


def changes(before: Results, after: Results, rows: Codes) -> tuple[int, list[Change]]:
    """How many of the rows both runs scored, and those that differ, changed outcomes first."""
    _, earlier, at = np.intersect1d(before.pks, after.pks[rows], True, return_indices=True)
    found = []
    for was, row in zip(earlier.tolist(), rows[at].tolist(), strict=True):
        marks = before.marks.at(was), after.marks.at(row)
        flipped = {} if marks[0] == marks[1] else flipped_checks(*map(outcomes_of, marks))
        old, new = before.value("outcome", was), after.value("outcome", row)
        if flipped or old != new:
            found.append(Change(row, old, new, flipped))
    return len(at), sorted(found, key=lambda change: change.before == change.after)


def outcomes_of(marks: Marks) -> dict[str, str]:
    return {name: mark.outcome for name, mark in marks.items()}


def flipped_checks(old: dict[str, str], new: dict[str, str]) -> dict[str, tuple[str, str]]:
    both = {name: (old.get(name, ABSENT), new.get(name, ABSENT)) for name in old | new}
    return {name: pair for name, pair in both.items() if pair[0] != pair[1]}


def transitions(found: list[Change]) -> Counter[tuple[str, str]]:
    return Counter((c.before, c.after) for c in found if c.before != c.after)
