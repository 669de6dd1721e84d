"""The pages of an experiment, in the order of its tabs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from handoff.models import Experiment
from handoff.queries import reviews, survival
from handoff.queries.facts.stored import has_texts
from handoff.queries.results import Results
from handoff.store import pins


@dataclass(frozen=True)
class Tab:
    page: str
    title: str
    applies: Callable[[Experiment, Results], bool] = lambda _experiment, _results: True


def _is_measured(_experiment: Experiment, results: Results) -> bool:
    return bool(results.scores.names) or bool(np.isfinite(results.passed).any())


TABS = [
    Tab("experiment", "Overview"),
    Tab("compare", "Compare", _is_measured),
    Tab("facts", "Facts", lambda _, results: has_texts(results) or survival.has_any(results)),
    Tab("table", "Table"),
    Tab("chains", "Chains"),
    Tab(
        "claims", "Claims", lambda _, results: bool(np.isfinite(results.numbers("disagrees")).any())
    ),
    Tab("checks", "Checks"),
    Tab("reviews", "Labels", reviews.has_any),
    Tab("findings", "Findings", lambda experiment, _: pins.on_view(experiment).exists()),
]
