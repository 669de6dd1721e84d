"""Which factors matter to a measure, and so which one a page leads with."""

import hashlib
import math
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from handoff.output import display
from handoff.queries.caveats import provenance, with_way_out
from handoff.queries.comparisons import default_factor, listed, shares_tasks, short
from handoff.queries.groups import Group
from handoff.queries.measures import Measure, chosen
from handoff.queries.results import Results, is_derived
from handoff.queries.subset import Subset
from scoring.records import ROUTE_SEPARATOR
from scoring.statistics.effects import Effect, Effects, effects
from scoring.statistics.terms import Factor, Term
from scoring.statistics.units import Codes, Floats, occurring
from scoring.statistics.wording import format_p

MAX_TO_CHOOSE = 20_000


@dataclass(frozen=True)
class Analysis:
    results: Results
    rows: Codes
    measure: Measure

    @classmethod
    def of(cls, chains: Subset, score: str | None) -> "Analysis":
        return cls(chains.results, chains.rows, chosen(chains.results, chains.rows, score))

    @cached_property
    def found(self) -> Effects:
        return _effects(self.results, self.rows, self.measure)

    @property
    def sentence(self) -> str:
        found, noun = self.found, short(self.measure.noun)
        # A bare name, such as “complete”, would read as part of the sentence.
        if self.measure.is_verdict:
            noun = "the outcome" if self.measure.is_outcome else f"the check “{noun}”"
        elif self.measure.noun in self.results.scores.names:
            noun = f"the score “{noun}”"
        if not found.effects:
            return f"No factor can be tested: {self._why_none()}."
        noun += " of the scored chains" * self._has_unscored
        basis = f"in {found.chains:,} chains" + f" on {found.tasks:,} tasks" * (found.tasks > 1)
        if not (clear := [effect for effect in found.effects if effect.is_clear]):
            return f"No factor clearly matters to {noun} {basis}. That does not mean none does."
        first, *rest = clear
        most = " most" if rest and first is found.effects[0] else ""
        leader, *others = (title(self.results, each.factors) for each in clear)
        also = f" Also clear: {listed(others)}." if rest else ""
        p = "Holm " * (len(found.effects) > 1) + format_p(first.p_holm)
        return (
            f"{leader} matters{most} to {noun}: {display.percent(first.share)} of "
            f"its variance {basis} ({p}).{also}"
        )

    @cached_property
    def warnings(self) -> list[str]:
        notes = provenance(Group(self.results, self.rows, {}), self.measure)
        return [*notes, *self._on_the_design(), *self._on_the_chains()]

    def as_json(self) -> dict[str, Any]:
        return {
            "score": self.measure.score,
            "n": self.found.chains,
            "tasks": self.found.tasks,
            "effects": list(map(_as_json, self.found.effects)),
            "sentence": self.sentence,
            "warnings": with_way_out(self.warnings),
        }

    @property
    def _has_unscored(self) -> bool:
        return bool(Group(self.results, self.rows, {}).on(self.measure).unscored)

    def _why_none(self) -> str:
        if not self.found.chains:
            return "none of these chains has a result"
        if np.nanmin(values := self.measure.values[self.rows]) == np.nanmax(values):
            return f"every {'scored ' * self._has_unscored}chain has the same result"
        return "none has two levels with results that the design tells apart"

    def _on_the_design(self) -> list[str]:
        found, plan, notes = self.found, self.found.plan, []
        for name, others in plan.restated.items():
            if len(others) > 1 and not is_derived(name):
                notes.append(f"{name} only combines {listed(others)}, so it is left out.")
            elif not is_derived(name) or all(map(is_derived, others)):
                notes.append(
                    f"{listed(others)} cannot be told apart from {name}, which repeats it."
                )
        notes += [
            f"{name} only groups the levels of {listed(finer)}, so its effect may be theirs."
            for name, finer in found.nested.items()
        ]
        unknown = [effect.factors for effect in found.effects if effect.p is None]
        kinds: list[tuple[str, list[Term]]] = [
            ("The design cannot tell these apart from the other terms", found.aliased),
            ("Partly the same as other factors, so the share is too low", found.overlapping),
            ("Left out, as there are too many levels or too few chains", plan.too_large),
            ("Too few tasks at each level to test", unknown),
            ("Taken as a straight line, having too many values", [(n,) for n in plan.linear]),
        ]
        named = [(why, sorted(title(self.results, term) for term in ts)) for why, ts in kinds]
        return notes + [f"{why}: {listed(titles)}." for why, titles in named if titles]

    def _on_the_chains(self) -> list[str]:
        results, notes = self.results, []
        if not self.found.effects:
            return []
        rows = self.rows[np.isfinite(self.measure.values[self.rows])]
        if left_out := len(self.rows) - len(rows):
            notes.append(f"Chains with no result are left out: {left_out:,} of {len(self.rows):,}.")
        names = [term[0] for term in self.found.plan.terms if len(term) == 1]
        if partial := [name for name in names if (results.levels(name).codes[rows] < 0).any()]:
            notes.append(f"Some chains have no {listed(partial)}; that is not taken as a level.")
        if self.found.tasks < 2:
            return [*notes, "There is one task or none, so the result holds for this task alone."]
        if uneven := [name for name in names if not _is_complete(results, rows, name)]:
            notes.append(
                f"The levels of {listed(uneven)} do not have results on the same tasks, so part "
                "of a share may come from the tasks."
            )
        return notes


def title(results: Results, term: Term) -> str:
    return " × ".join(short(results.called(name)) for name in term)


def leading_factor(results: Results, rows: Codes, measure: Measure) -> str:
    """The factor with the largest clear effect or, without one, the `default_factor`.

    One that only sorts the tasks, such as their difficulty, is passed over for any that was tried
    on the same tasks.
    """
    usual = default_factor(results, rows)
    rows = _enough_to_choose(results, rows)
    if usual == "experiment" or len(results.varying(rows)) < 2:
        return usual
    found = _effects(results, rows, measure, brief=True)
    tested = [effect.factors[0] for effect in found.effects]
    tried = [name for name in tested if shares_tasks(results, rows, name)] or tested
    clear = [e.factors[0] for e in found.effects if e.is_clear and e.factors[0] in tried]
    # A factor that the usual one repeats is no news.
    return usual if not clear or found.plan.restated.get(usual) == clear[:1] else clear[0]


def _enough_to_choose(results: Results, rows: Codes) -> Codes:
    """Of very many chains, a fixed sample: whole tasks, where they are many. No figure is of it."""
    if len(rows) <= MAX_TO_CHOOSE:
        return rows
    tasks = results.tasks[rows]
    units = tasks if tasks.min() >= 0 and occurring(tasks).size > MAX_TO_CHOOSE // 20 else rows
    draws = np.random.default_rng(0).random(int(units.max()) + 1)
    return rows[draws[units] < MAX_TO_CHOOSE / len(rows)]


def numbers_of(results: Results, factor: str) -> Floats | None:
    """What each level's code stands for, if every level is a number."""
    try:
        numbers = np.array([float(name) for name in results.levels(factor).names])
    except ValueError:
        return None
    return numbers if all(math.fabs(number) < 1e100 for number in numbers) else None


def _effects(results: Results, rows: Codes, measure: Measure, brief: bool = False) -> Effects:
    def fit(names: list[str]) -> Effects:
        factors = {n: Factor(results.levels(n).codes[rows], numbers_of(results, n)) for n in names}
        return effects(measure.values[rows], results.tasks[rows], factors, brief=brief)

    def work_out() -> Effects:
        # Of two that repeat each other, the one whose name says more comes first.
        names = sorted(results.varying(rows), key=lambda n: (is_derived(n), n == "condition"))
        # A route only spells out the stages' models and their number. It stands in for those
        # models where a few chosen routes cannot tell them apart, if any route changes model.
        found = fit([name for name in names if name != "route"])
        if not any(len(t) == 1 and is_derived(t[0]) for t in found.aliased + found.overlapping):
            return found
        routes = (set(route.split(ROUTE_SEPARATOR)) for route in results.levels("route").names)
        stand_in = ["route"] * any(len(models) > 1 for models in routes)
        return fit([name for name in names if not is_derived(name)] + stand_in)

    selection = hashlib.sha1(rows.tobytes(), usedforsecurity=False).digest()
    return results.kept.get((_effects, measure.name, selection, brief), work_out)


def _is_complete(results: Results, rows: Codes, factor: str) -> bool:
    """Whether every task has a result at every level."""
    rows = rows[(results.levels(factor).codes[rows] >= 0) & (results.tasks[rows] >= 0)]
    levels, tasks = (len(results.levels(name).present(rows)) for name in (factor, "task"))
    return not len(rows) or int(results.cells(rows, [factor]).max()) + 1 == levels * tasks


def _as_json(effect: Effect) -> dict[str, Any]:
    figures = {"share": effect.share, "p": effect.p, "p_holm": effect.p_holm}
    slope = asdict(effect.slope) if effect.slope else {}
    return {"term": ":".join(effect.factors), **figures, **slope}
