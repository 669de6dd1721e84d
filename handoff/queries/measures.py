"""What can be measured on a chain. Tables, tests, effects and charts take any of these alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import inf

import numpy as np

from handoff.errors import BadQuery
from handoff.output.display import COUNT, MONEY, NUMBER, SHARE, TIME, Unit
from handoff.queries.kept import kept
from handoff.queries.results import Results
from scoring.preferences import Better, Scale
from scoring.statistics.intervals import Bounds, Estimate, estimate_mean, estimate_rate
from scoring.statistics.units import Codes, Floats, Mask

# Plain "outcome" is taken too, but a stored score may have that name.
OUTCOME = "chain.outcome"
CHECK = "check."
_MAX_LISTED = 20


@dataclass(frozen=True, eq=False)
class Measure:
    """One number for each chain of some `Results`, and NaN for a chain that has none."""

    name: str  # as `--score` takes it
    noun: str  # in a sentence: "latency"
    values: Floats
    # The options of the `Selection` that keeps the chains which have it.
    having: Mapping[str, str]
    unit: Unit = NUMBER
    within: Bounds = (-inf, inf)
    # None where nobody has said. Higher then ranks first, but is not called best.
    better: Better | None = None
    # Only ever 0 or 1, so that its mean is a rate: a t interval would run past both.
    is_binary: bool = False
    # For verdicts alone: the chains whose verdict could still go either way.
    unscored: Mask | None = field(default=None, repr=False)

    @property
    def nbytes(self) -> int:
        return self.values.nbytes

    @property
    def is_verdict(self) -> bool:
        return self.unscored is not None

    @property
    def is_outcome(self) -> bool:
        return self.name == OUTCOME

    @property
    def score(self) -> str | None:
        """Its name in JSON, where the outcome has none."""
        return None if self.is_outcome else self.name

    @property
    def sign(self) -> int:
        """A gap times this is above 0 where it is a gain."""
        return -1 if self.better == "lower" else 1

    @property
    def statistic(self) -> str:
        """A group's figure, in a sentence."""
        if self.is_verdict:
            return "pass rate" if self.is_outcome else f"pass rate on {self.noun}"
        return f"mean {self.noun}"

    @property
    def title(self) -> str:
        return self.statistic[0].upper() + self.statistic[1:]

    def estimate(self, rows: Codes, tasks: Codes) -> Estimate:
        if self.is_binary:
            return estimate_rate(self.values[rows], tasks[rows])
        return estimate_mean(self.values[rows], tasks[rows], self.within)

    def is_in(self, rows: Codes) -> bool:
        return bool(np.isfinite(self.values[rows]).any())


def outcome(results: Results) -> Measure:
    return _verdict(OUTCOME, "outcome", results.passed, {"outcome": "scored"}, results.unscored)


@kept
def check(results: Results, name: str) -> Measure:
    values = results.check(name)
    is_open = results.marks.column(name, lambda mark: mark.outcome == "unscored") == 1
    having = {"check": name, "check_outcome": "scored"}
    return _verdict(CHECK + name, name, values, having, is_open & ~results.has("outcome", "error"))


@kept
def score(results: Results, name: str) -> Measure:
    """A stored score. The range that the user gave it never cuts off a value."""
    values, (least, most) = results.score(name), results.score_range(name)
    scale = results.spellings.preferences.scales.get(name, Scale())
    if scale.least is not None or scale.most is not None:
        least = -inf if scale.least is None else np.nanmin(values, initial=scale.least)
        most = inf if scale.most is None else np.nanmax(values, initial=scale.most)
    return Measure(
        *(name, name, values, {"has_score" if name in _USAGE else "has": name}),
        within=(float(least), float(most)),
        better=scale.better or ("lower" if name in _USAGE else None),
        is_binary=results.is_binary(name) and (least, most) == (0, 1),
    )


@kept
def usage(results: Results, name: str) -> Measure:
    noun, unit = _USAGE[name]
    values = results.numbers(name)
    least = -inf if (values < 0).any() else 0.0
    return Measure(name, noun, values, {"has": name}, unit, (least, inf), "lower")


_USAGE = {"tokens": ("tokens", COUNT), "cost": ("cost", MONEY), "latency_ms": ("latency", TIME)}


@dataclass(frozen=True)
class Family:
    """`names` are those on offer for some rows. `make` gives None for a name of another family."""

    names: Callable[[Results, Codes], list[str]]
    make: Callable[[Results, str], Measure | None]


# In the order of a picker. A stored score wins over a measure of the same name below it.
FAMILIES = (
    Family(
        lambda results, rows: [OUTCOME] * outcome(results).is_in(rows),
        lambda results, name: outcome(results) if name == OUTCOME else None,
    ),
    Family(
        lambda results, rows: results.scores.names_in(rows),
        lambda results, name: score(results, name) if name in results.scores.names else None,
    ),
    Family(
        lambda results, rows: [CHECK + name for name in results.marks.names_in(rows)],
        lambda results, name: (
            check(results, name[len(CHECK) :]) if name.startswith(CHECK) else None
        ),
    ),
    Family(
        lambda results, rows: [name for name in _USAGE if usage(results, name).is_in(rows)],
        lambda results, name: usage(results, name) if name in _USAGE else None,
    ),
)


def names(results: Results, rows: Codes) -> list[str]:
    """The measures that some of these chains have."""
    return list(dict.fromkeys(name for family in FAMILIES for name in family.names(results, rows)))


def find(results: Results, name: str) -> Measure:
    for family in FAMILIES:
        if found := family.make(results, name):
            return found
    if name == "outcome":
        return outcome(results)
    known = ", ".join(names(results, results.everything)[:_MAX_LISTED]) or "none"
    raise BadQuery(f"There is no score “{name}”. The measures are: {known}.")


def chosen(results: Results, rows: Codes, asked: str | None = None) -> Measure:
    """The one asked for, else the primary one, else the outcome or, without any, the first score.

    A primary measure that none of these chains has is passed over.
    """
    if asked:
        return find(results, asked)
    if (primary := results.spellings.preferences.measure) and primary in names(results, rows):
        return find(results, primary)
    if not outcome(results).is_in(rows) and (scores := results.scores.names_in(rows)):
        return score(results, scores[0])
    return outcome(results)


def _verdict(
    name: str, noun: str, values: Floats, having: dict[str, str], unscored: Mask
) -> Measure:
    return Measure(name, noun, values, having, SHARE, (0.0, 1.0), "higher", True, unscored)
