"""What a figure is asked to show. Its fields are the parameters of an address, and CLI flags."""

from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from handoff.errors import BadQuery

if TYPE_CHECKING:
    from handoff.queries.subset import Subset

POINTS, LINES, HEAT, DISTRIBUTION, SCATTER = "points", "lines", "heat", "distribution", "scatter"
DIFFERENCES = "differences"
MARKS = {
    POINTS: "Points",
    LINES: "Lines",
    HEAT: "Heat map",
    DISTRIBUTION: "Distribution",
    SCATTER: "Scatter",
    DIFFERENCES: "Differences",
}
# Of `x` and of `colour` in a heat map.
MAX_LEVELS = 40
# The first orders `x`, and the others `colour`.
BY_VALUE, BEST, WORST = "value", "best", "worst"
SORTS = {BY_VALUE: "By value", BEST: "Best rows first", WORST: "Worst rows first"}
LINEAR, LOG, EVEN = "linear", "log", "even"
SCALES = {LINEAR: "Linear", LOG: "Log", EVEN: "Evenly spaced"}
# The fields that the user may give a title, in the field named like `x_title`.
TITLED = {"score": "the measure", "x": "x", "colour": "the colours", "panel": "the panels"}
MAX_TITLE = 80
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
# What `colour` may be besides a factor, along the stages.
CHECKS = "each.check"


@dataclass(frozen=True)
class Spec:
    """By default, `score` is the experiment's primary measure and `mark` and `scale` fit."""

    x: str
    colour: str = ""
    panel: str = ""
    score: str = ""
    mark: str = ""
    sort: str = ""
    rates: str = ""
    scale: str = ""
    score_title: str = ""
    x_title: str = ""
    colour_title: str = ""
    panel_title: str = ""
    # Which differences are drawn, as in `handoff compare`.
    baseline: str = ""
    pairs: str = ""

    def without(self, field: str) -> "Spec":
        """Its title goes too, or it would stand over whatever takes the field's place."""
        return replace(self, **dict.fromkeys([field, *[f"{field}_title"] * (field in TITLED)], ""))

    def parameters(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}


def builder_url(scope: "Subset", spec: Spec) -> str:
    return scope.url("compare", "charts", **spec.parameters(), **{"with": scope.results.slugs[1:]})


class Misfit(BadQuery):
    """One field of a spec does not go with the others. Without it, there would be a figure."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field
