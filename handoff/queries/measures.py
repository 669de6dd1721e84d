"""What can be measured on a chain. Tables, tests, effects and charts take any of these alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from math import inf

import numpy as np

from handoff.errors import BadQuery
from handoff.output.display import COUNT, MONEY, NUMBER, SHARE, TIME, Unit
from handoff.queries import drift
from handoff.queries.facts import measured
from handoff.queries.facts.stored import has_texts
from handoff.queries.kept import kept
from handoff.queries.results import Results
from scoring.preferences import Better, Scale
from scoring.statistics.intervals import Bounds, Estimate, estimate_mean, estimate_rate
from scoring.statistics.units import Codes, Floats, Mask
from scoring.statistics.wording import amount_of

# Plain "outcome" is taken too, but a stored score may have that name.
OUTCOME = "chain.outcome"
CHECK = "check."
AT_LAST_STAGE = " at the last stage"
_MAX_LISTED = 20
_MAX_OFFERED = 300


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
    # For verdicts alone: those that could still go either way, and those that no rule decided.
    unscored: Mask | None = field(default=None, repr=False)
    claimed: Mask | None = field(default=None, repr=False)
    model_labelled: Mask | None = field(default=None, repr=False)

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + 3 * self.values.size * self.is_verdict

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
    def extreme(self) -> str:
        """What the level that ranks first has."""
        return "lowest" if self.better == "lower" else "highest"

    @property
    def statistic(self) -> str:
        """A group's figure, in a sentence."""
        if self.is_verdict:
            return "pass rate" if self.is_outcome else f"pass rate on {self.noun}"
        return f"mean {self.noun}"

    @property
    def title(self) -> str:
        return self.statistic[0].upper() + self.statistic[1:]

    def amount(self, size: float) -> str:
        """The size of a gap, in a sentence."""
        return self.unit.write(size) if self.unit is TIME else amount_of(size, self.unit is SHARE)

    def estimate(self, rows: Codes, tasks: Codes) -> Estimate:
        if self.is_binary:
            return estimate_rate(self.values.take(rows), tasks.take(rows))
        return estimate_mean(self.values[rows], tasks[rows], self.within)

    def is_in(self, rows: Codes) -> bool:
        return bool(np.isfinite(self.values[rows]).any())


@kept
def outcome(results: Results) -> Measure:
    claimed, mixed = results.has("basis", "claimed", "mixed"), results.has("basis", "mixed")
    labelled = results.has("basis", "model-labelled")
    if mixed.any():
        labelled |= mixed & results.marks.having(lambda m: m.is_model_labelled and not m.observe)
    bases = results.unscored, claimed, labelled
    return _verdict(OUTCOME, "outcome", results.passed, {"outcome": "scored"}, *bases)


@kept
def check(results: Results, name: str) -> Measure:
    values, where = results.check(name), partial(results.marks.where, name)
    return _verdict(
        *(CHECK + name, name, values, {"check": name, "check_outcome": "scored"}),
        where(lambda mark: mark.outcome == "unscored") & ~results.has("outcome", "error"),
        where(lambda mark: mark.basis == "claimed"),
        where(lambda mark: mark.is_model_labelled),
    )


@kept
def score(results: Results, name: str) -> Measure:
    """A stored score. The range that the user gave it never cuts off a value."""
    values, (least, most) = results.score(name), results.score_range(name)
    scale = results.preferences.scales.get(name, Scale())
    if scale.least is not None or scale.most is not None:
        least = -inf if scale.least is None else np.nanmin(values, initial=scale.least)
        most = inf if scale.most is None else np.nanmax(values, initial=scale.most)
    is_last = name in drift.repeated_scores(results) and drift.is_of_stages(results, name)
    return Measure(
        *(
            name,
            name + AT_LAST_STAGE * is_last,
            values,
            {"has_score" if name in _USAGE else "has": name},
        ),
        within=(float(least), float(most)),
        better=scale.better,
        is_binary=results.is_binary(name) and (least, most) == (0, 1),
    )


@kept
def usage(results: Results, name: str) -> Measure:
    noun, unit = _USAGE[name]
    values = results.numbers(name)
    least = -inf if (values < 0).any() else 0.0
    return Measure(name, noun, values, {"has": name}, unit, (least, inf), "lower")


_USAGE = {"tokens": ("tokens", COUNT), "cost": ("cost", MONEY), "latency_ms": ("latency", TIME)}


@kept
def facts(results: Results, name: str) -> Measure:
    """Raises `Unfollowed` while any chain's are missing. Being on offer does not load them."""
    values, having = measured.values(results, name), {"facts": measured.chains_with(name)}
    if name == measured.KEPT:
        return Measure(name, "share of facts kept", values, having, SHARE, (0.0, 1.0), "higher")
    noun = f"number of facts {name.removeprefix('facts.')}"
    return Measure(name, noun, values, having, COUNT, (0.0, inf), "lower")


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
    Family(
        lambda results, rows: list(measured.NAMES) if has_texts(results) else [],
        lambda results, name: facts(results, name) if name in measured.NAMES else None,
    ),
)


def names(results: Results, rows: Codes) -> list[str]:
    """The measures that some of these chains have."""
    return list(dict.fromkeys(name for family in FAMILIES for name in family.names(results, rows)))


def choices(results: Results, rows: Codes, current: str | None = None) -> list[tuple[str, str]]:
    """For a picker: each measure's name and its words. None of them is worked out for this."""

    def words(name: str) -> str:
        if name == OUTCOME or name in results.scores.names:
            return "Pass rate" if name == OUTCOME else name
        if name in _USAGE:
            return _USAGE[name][0].capitalize()
        kind, _, rest = name.partition(".")
        return f"{kind.capitalize()}: {rest}" if rest else name

    offered = dict.fromkeys([*names(results, rows)[:_MAX_OFFERED], *filter(None, [current])])
    return [(name, words(name)) for name in offered]


def fields_of(headings: list[str]) -> dict[str, str]:
    """In a download, a column of the stages' score has the score's plain name."""
    return {h: h.removesuffix(AT_LAST_STAGE) for h in headings if h.endswith(AT_LAST_STAGE)}


def find(results: Results, name: str) -> Measure:
    for family in FAMILIES:
        if found := family.make(results, name):
            return found
    if name == "outcome":
        return outcome(results)
    known = ", ".join(names(results, results.everything)[:_MAX_LISTED]) or "none"
    raise BadQuery(f"There is no score “{name}”. The measures are: {known}.")


def chosen(
    results: Results, rows: Codes, asked: str | None = None, own_first: bool = False
) -> Measure:
    """The one asked for, else the primary one, else the outcome or, without any, the first score.

    A primary measure that none of these chains has is passed over. With `own_first`, a chain's
    own score goes before one that only its stages have; commands keep their released default.
    """
    if asked:
        return find(results, asked)
    if (primary := results.preferences.measure) and primary in names(results, rows):
        return find(results, primary)
    if not outcome(results).is_in(rows) and (scores := results.scores.names_in(rows)):
        own = (name for name in scores if not (own_first and drift.is_of_stages(results, name)))
        return score(results, next(own, scores[0]))
    return outcome(results)


def _verdict(
    name: str, noun: str, values: Floats, having: dict[str, str], unscored: Mask, *bases: Mask
) -> Measure:
    decided = (basis & np.isfinite(values) if basis.any() else basis for basis in bases)
    return Measure(name, noun, values, having, SHARE, (0, 1), "higher", True, unscored, *decided)
