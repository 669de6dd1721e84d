"""Which factors matter: each one's and each pair's share of the variance, and its test."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from scoring.statistics.comparison import holm
from scoring.statistics.distributions import ALPHA, SMALLEST_P, f_p, t_critical
from scoring.statistics.regression import TOLERANCE, Design, Observations
from scoring.statistics.terms import Factor, Plan, Term, crossed, follows_from, one_of_each, plan
from scoring.statistics.units import (
    Codes,
    Floats,
    Mask,
    group_means,
    number_units,
    occurring,
    standard_error,
)


@dataclass(frozen=True)
class Slope:
    """The change in the measure for each 1 of a numeric factor."""

    slope: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Effect:
    factors: Term
    share: float
    p: float | None  # None where nothing is left over to judge it by
    p_holm: float | None = None
    slope: Slope | None = None

    @property
    def is_clear(self) -> bool:
        return self.p_holm is not None and self.p_holm < ALPHA


@dataclass(frozen=True)
class Effects:
    """`effects` come largest first. There are none where the measure does not vary."""

    chains: int
    tasks: int
    effects: list[Effect] = field(default_factory=list)
    plan: Plan = field(default_factory=Plan)
    # Terms that add nothing to the others, so that the design cannot tell them apart.
    aliased: list[Term] = field(default_factory=list)
    # Factors with a row, some of whose levels cannot be told apart from other factors'.
    overlapping: list[Term] = field(default_factory=list)
    # A factor, and those whose every level lies within one of its own.
    nested: dict[str, list[str]] = field(default_factory=dict)


def effects(
    values: Floats, tasks: Codes, factors: Mapping[str, Factor], *, brief: bool = False
) -> Effects:
    """Of factors that repeat each other, the first is kept. `brief` omits pairs and slopes."""
    rows = np.flatnonzero(np.isfinite(values))
    units, task_count = number_units(tasks[rows])
    found = Effects(rows.size, task_count)
    if not rows.size or not standard_error(values[rows]):
        return found
    factors = {name: replace(each, codes=each.codes[rows]) for name, each in factors.items()}
    found = replace(found, plan=plan(factors, units, pairs=not brief))
    tested = {term[0]: factors[term[0]] for term in found.plan.terms}
    if not tested or not (model := _Model(values[rows], units, tested, found.plan)).total:
        return found
    made = {term: model.effect(term) for term in found.plan.terms}
    kept = [effect for effect in made.values() if effect]
    kept = [
        replace(effect, p_holm=p, slope=None if brief else model.slope(effect.factors))
        for effect, p in zip(kept, holm([effect.p for effect in kept]), strict=True)
    ]
    within = {a: [b for b in tested if a != b and model.holds((b,), (a,))] for a in tested}
    return replace(
        found,
        effects=sorted(kept, key=lambda effect: -round(effect.share, 12)),
        aliased=[term for term, effect in made.items() if not effect],
        overlapping=[(n,) for n in tested if made[n,] and model.overlaps(n)],
        nested={name: finer for name, finer in within.items() if finer},
    )


class _Model:
    """All the planned terms, fitted to each task's mean in each cell."""

    def __init__(
        self, values: Floats, units: Codes, factors: Mapping[str, Factor], planned: Plan
    ) -> None:
        cells, count = crossed((factor.codes for factor in factors.values()), values.size)
        groups, _ = crossed((units, cells), values.size)
        self.scale = float(np.abs(values).max())
        means, first = group_means(values / self.scale, groups), one_of_each(groups)
        self.data = Observations(means - means.mean(), cells[first], units[first])
        self.total = float(np.square(self.data.values).sum()) if standard_error(means) else 0.0
        at = one_of_each(cells)
        self.factors = {name: replace(f, codes=f.codes[at]) for name, f in factors.items()}
        self.linear = planned.linear
        # A straight line has no levels: only which cells it applies to.
        splits = {
            name: np.minimum(f.codes, 0) if name in self.linear else f.codes
            for name, f in self.factors.items()
        }
        self.levels = {
            term: crossed(map(splits.__getitem__, term), count) for term in planned.terms
        }
        own = {name: self._columns(name, name in self.linear) for name in factors}
        blocks: dict[tuple[str, Term], Floats] = {("mean", ()): np.ones((count, 1))}
        for term in planned.terms:
            a, b = own[term[0]], own[term[1]] if term[1:] else np.ones((count, 1))
            blocks["term", term] = (a[:, :, None] * b[:, None, :]).reshape(count, -1)
        for name, factor in self.factors.items():
            if (factor.codes < 0).any():
                blocks["none", (name,)] = (factor.codes < 0)[:, None].astype(np.float64)
            if factor.numbers is not None:
                blocks["line", (name,)] = self._columns(name, is_line=True)
        self.owners = [owner for owner, block in blocks.items() for _ in range(block.shape[1])]
        self.design = Design(np.hstack(list(blocks.values())), self.data)
        self.residuals, self.leverage = self.design.fit(np.ones(len(self.owners), bool))

    def holds(self, outer: Term, inner: Term) -> bool:
        """Whether one term contains another, by name or since the other's levels group its own."""
        if set(inner) <= set(outer) or self.linear & {*inner, *outer}:
            return set(inner) <= set(outer)
        (fine, more), (coarse, fewer) = self.levels[outer], self.levels[inner]
        return more > fewer and follows_from(coarse, fine)

    def overlaps(self, name: str) -> bool:
        """Whether another factor, which does not just group its levels, shares a contrast."""
        term = (name,)
        apart = [
            self._of("term", other)
            for other in self.levels
            if len(other) == 1 and not self.holds(other, term) and not self.holds(term, other)
        ]
        own = self._of("term", term)
        given = np.any([self._of("mean", ()), *apart], axis=0)
        return bool(self.design.beyond(own, given).shape[1] < own.sum())

    def effect(self, term: Term) -> Effect | None:
        """Type II: what the term adds to all that do not contain it. None if it adds nothing."""
        directions = self.design.beyond(self._of("term", term), self._given(term))
        if not directions.size:
            return None
        squares = float(np.square(self.data.sums @ directions).sum())
        squares *= squares > TOLERANCE**2 * self.total
        # However many cells a task ran in, it is one of the tasks that give its level a mean.
        levels = self.levels[term][0][self.data.cells]
        runs = one_of_each(crossed((self.data.units, levels), levels.size)[0])
        leverage = np.maximum(self.leverage, 1 / np.bincount(levels[runs])[levels])
        noise = self.data.noise(directions, self.residuals, leverage)
        if noise is None:
            p = None
        elif not squares:
            p = 1.0
        elif noise.expected < TOLERANCE**2 * squares:
            # With no spread at all, the evidence is that every task went the same way.
            p = max(0.5**noise.below, SMALLEST_P)
        else:
            p = f_p(squares / noise.expected, noise.above, noise.below)
        return Effect(term, min(squares / self.total, 1.0), p)

    def slope(self, term: Term) -> Slope | None:
        line, given, data = self._of("line", term), self._given(term), self.data
        if not line.any() or not (direction := self.design.beyond(line, given)).size:
            return None
        run = (data.sizes * self.design.matrix[:, line][:, 0]) @ direction[:, 0]
        per_unit = self.scale / float(run * self.design.norms[line][0])
        rise = float(data.sums @ direction[:, 0])
        slope = rise * per_unit if rise**2 > TOLERANCE**2 * self.total else 0.0
        residuals, leverage = self.design.fit(line | given)
        # A task's own pull on the line, and on the mean.
        along = direction[data.cells, 0]
        weights, sums = (np.bincount(data.units, each) for each in (np.square(along), along))
        pull = weights + np.square(sums) / np.maximum(weights, TOLERANCE**2) / along.size
        noise = data.noise(direction, residuals, np.maximum(leverage, pull[data.units]))
        if noise is None or noise.expected < TOLERANCE**2 * self.total:
            return Slope(slope)
        half = t_critical(noise.below) * math.sqrt(noise.expected) * abs(per_unit)
        return Slope(slope, slope - half, slope + half) if math.isfinite(half) else Slope(slope)

    def _columns(self, name: str, is_line: bool) -> Floats:
        """Centred on the cells that have a level, and 0 in the rest, which are not compared."""
        codes, numbers = self.factors[name].codes, self.factors[name].numbers
        has = codes >= 0
        if is_line and numbers is not None:
            columns = numbers[codes][:, None]
        else:
            columns = (codes[:, None] == occurring(codes[has])[1:]).astype(np.float64)
        centre = np.average(columns, axis=0, weights=self.data.sizes * has)
        centred: Floats = (columns - centre) * has[:, None]
        return centred

    def _of(self, kind: str, term: Term) -> Mask:
        return np.array([owner == (kind, term) for owner in self.owners])

    def _given(self, term: Term) -> Mask:
        given = {("term", other) for other in self.levels if not self.holds(other, term)}
        given |= {("mean", ()), *(("none", (name,)) for name in term)}
        return np.array([owner in given for owner in self.owners])
