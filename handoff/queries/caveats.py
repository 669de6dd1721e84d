"""What a reader must know before trusting some groups' figures, a sentence each."""

from collections.abc import Iterable

import numpy as np

from handoff.queries import measures
from handoff.queries.groups import Group
from handoff.queries.measures import Measure
from handoff.queries.results import MISSING, Results
from scoring.records import ROUTE_SEPARATOR
from scoring.statistics.units import Codes, occurring
from scoring.statistics.wording import joined

BROKEN = "Runs that broke still count in "
_MAX_NAMED = 3
_ROUTES = "A model with “→” is a route, where the model changes from stage to stage."


def warnings(groups: list[Group], measure: Measure | None = None) -> list[str]:
    if not groups:
        return []
    models = (group.levels["model"] for group in groups if "model" in group.codes)
    return _uneven(groups, measure) + _mixed(models)


def mixed_routes(results: Results, rows: Codes, *shown: str | None) -> list[str]:
    levels = results.levels("model")
    return _mixed(map(levels.name, levels.present(rows))) if "model" in shown else []


def _mixed(models: Iterable[str]) -> list[str]:
    is_mixed = len({ROUTE_SEPARATOR in name for name in models if name != MISSING}) > 1
    return [_ROUTES] * is_mixed


def _uneven(groups: list[Group], measure: Measure | None) -> list[str]:
    """Rates on different tasks differ for that reason alone."""
    results = groups[0].results

    def differ(members: list[Codes]) -> bool:
        return len({occurring(results.tasks[rows]).tobytes() for rows in members if rows.size}) > 1

    if differ([group.rows for group in groups]):
        return ["These groups were not run on the same tasks, so a gap may come from the tasks."]
    values = measure.values if measure else results.passed
    if differ([group.rows[np.isfinite(values[group.rows])] for group in groups]):
        return ["Some chains have no result, so these figures are not on the same tasks."]
    return []


def provenance(whole: Group, measure: Measure) -> list[str]:
    """Says so where verdicts were not recomputed by a rule, or a figure counts broken runs."""
    kinds = [
        (whole.on(measure).claimed, "Verdicts that rest on the files' claims, not recomputed"),
        (whole.on(measure).model_labelled, "Verdicts that are model-labelled"),
    ]
    # Of the verdicts, or a wholly judged check with some unscored would look partly judged.
    notes = [f"{what}: {n:,} of {whole.on(measure).estimate.n:,}." for n, what in kinds if n]
    return notes + broken_runs(whole.results, whole.rows, measure)


def broken_runs(results: Results, rows: Codes, *shown: Measure) -> list[str]:
    """A run that broke early looks cheap and quick, and its score may be a placeholder."""
    broken = rows[results.has("outcome", "error", rows=rows)]
    counted = {m.statistic: np.isfinite(m.values[broken]) for m in shown if m.is_in(broken)}
    if not counted:
        return []
    names, count = list(counted), np.any(list(counted.values()), axis=0).sum()
    if len(names) > _MAX_NAMED:
        names[_MAX_NAMED - 1 :] = [f"{len(names) - _MAX_NAMED + 1:,} other means"]
    return [f"{BROKEN}the {joined(names)}, with whatever they recorded: {count:,}."]


def broken_in_any_mean(results: Results, rows: Codes, first: Measure) -> list[str]:
    """For a table that also has the other scores and the mean latency."""
    broken = rows[results.has("outcome", "error", rows=rows)]
    if not broken.size:
        return []
    scores = (measures.score(results, name) for name in results.scores.names_in(broken))
    return broken_runs(results, rows, first, *scores, measures.usage(results, "latency_ms"))


def with_way_out(notes: list[str]) -> list[str]:
    """For a command. A page has a link instead."""
    hint = " Leave them out with --where outcome=unbroken."
    return [note + hint * note.startswith(BROKEN) for note in notes]
