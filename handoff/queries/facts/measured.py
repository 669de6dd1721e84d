"""A chain's facts as one number. A chain whose source has no fact has none."""

import numpy as np

from handoff.queries.facts.spots import RELAYED, having
from handoff.queries.facts.stored import share, whole
from handoff.queries.results import Results
from scoring.statistics.units import Floats

KEPT, CHANGED, INVENTED = NAMES = ("facts.kept", "facts.changed", "facts.invented")


def chains_with(name: str) -> str:
    """As the filter `facts=` takes it."""
    return RELAYED if name == INVENTED else "followed"


def values(results: Results, name: str) -> Floats:
    stored = whole(results)
    end = stored.columns.end
    columns = {
        KEPT: share(end.named("kept"), end.named("followed")),
        CHANGED: end.named("changed"),
        INVENTED: end.named("invented"),
    }
    return np.where(having(results, chains_with(name)), stored.by_chain(columns[name]), np.nan)
