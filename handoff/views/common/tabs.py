"""The pages of an experiment, in the order of its tabs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from handoff.models import Experiment
from handoff.queries import survival
from handoff.queries.facts.stored import has_texts
from handoff.queries.results import Results
from handoff.store import pins


@dataclass(frozen=True)
class Tab:
    page: str
    title: str
    applies: Callable[[Experiment, Results], bool] = lambda _experiment, _results: True


def is_measured(results: Results) -> bool:
    return bool(results.scores.names) or bool(np.isfinite(results.passed).any())


def _is_comparable(_experiment: Experiment, results: Results) -> bool:
    """Without checks or scores, the facts that the texts keep can still be compared."""
    return is_measured(results) or bool(results.varying(results.everything) and has_texts(results))


TABS = [
    Tab("experiment", "Overview"),
    Tab("compare", "Compare", _is_comparable),
    Tab("facts", "Facts", lambda _, results: has_texts(results) or survival.has_any(results)),
    Tab("table", "Table"),
    Tab("chains", "Chains"),
    Tab(
        "claims", "Claims", lambda _, results: bool(np.isfinite(results.numbers("disagrees")).any())
    ),
    Tab("checks", "Checks"),
    Tab("reviews", "Labels"),
    Tab("findings", "Findings", lambda experiment, _: pins.on_view(experiment).exists()),
]
