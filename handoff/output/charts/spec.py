"""What a figure is asked to show. Its fields are the parameters of an address, and CLI flags."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from handoff.errors import BadQuery

if TYPE_CHECKING:
    from handoff.queries.subset import Subset

POINTS, LINES, HEAT, DISTRIBUTION, SCATTER = "points", "lines", "heat", "distribution", "scatter"
MARKS = {
    POINTS: "Points",
    LINES: "Lines",
    HEAT: "Heat map",
    DISTRIBUTION: "Distribution",
    SCATTER: "Scatter",
}
BY_VALUE = "value"
# For `rates`: also those that people's labels give.
CORRECTED = "corrected"
PICTURES = ("pdf", "svg", "png")
# What `x` may be besides a factor, with its axis title. The part after the dot will do, unless a
# factor has that name.
STAGE, TRIES = "each.stage", "each.k"
USAGE = {
    "mean.tokens": "Mean tokens per chain",
    "mean.cost": "Mean cost per chain",
    "mean.latency_ms": "Mean latency (ms)",
}
OTHER_X = {STAGE: "Stage", TRIES: "Tries, k", **USAGE}


@dataclass(frozen=True)
class Spec:
    """By default, `score` is the experiment's primary measure and `mark` the fittest."""

    x: str
    colour: str = ""
    panel: str = ""
    score: str = ""
    mark: str = ""
    sort: str = ""
    rates: str = ""

    def parameters(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}


def builder_url(scope: "Subset", spec: Spec) -> str:
    return scope.url("compare", "charts", **spec.parameters(), **{"with": scope.results.slugs[1:]})


class Misfit(BadQuery):
    """One field of a spec does not go with the others. Without it, there would be a figure."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field
