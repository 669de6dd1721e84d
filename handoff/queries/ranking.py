"""A factor's levels from best to worst, however many there are."""

import numpy as np

from handoff.queries.groups import Group, group_by
from handoff.queries.measures import Measure
from handoff.queries.results import Results
from scoring.statistics.terms import crossed, one_of_each
from scoring.statistics.units import Codes, group_means, number_tasks, occurring


def places(results: Results, rows: Codes, by: str, measure: Measure) -> tuple[Codes, Codes]:
    """The codes of the levels that have a result, best first, and their ranks, which ties share."""
    rows = rows[np.isfinite(measure.values[rows])]
    if not len(rows):
        return rows, rows
    levels = results.levels(by).codes[rows]
    cells, _ = crossed((levels, number_tasks(results.tasks[rows])[0]), len(rows))
    means = group_means(group_means(measure.values[rows], cells), levels[one_of_each(cells)] + 1)
    # Rounded, so that the order in which sums were made breaks no tie.
    losses = np.round(-measure.sign * means / (np.abs(means).max() or 1.0), 12)
    codes = occurring(levels)
    order = np.lexsort((codes < 0, losses))
    return codes[order], np.searchsorted(losses[order], losses[order]) + 1


def groups_of(results: Results, rows: Codes, by: str, codes: Codes) -> list[Group]:
    """These levels' chains, in this order."""
    wanted = rows[np.isin(results.levels(by).codes[rows], codes)]
    groups = {group.codes[by]: group for group in group_by(results, wanted, [by])}
    return [groups[code] for code in codes.tolist()]


def ranked(results: Results, rows: Codes, by: str, measure: Measure) -> list[Group]:
    return groups_of(results, rows, by, places(results, rows, by, measure)[0])
