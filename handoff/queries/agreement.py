"""A grader against people, and the rates that people would have found."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from handoff.models import Review
from handoff.output.table import basis_of
from handoff.queries.comparisons import ALL_PAIRS_UP_TO, matched_on
from handoff.queries.groups import Group, group_by, parse_factors
from handoff.queries.labels import Labels, Subject, labelled_checks
from handoff.queries.measures import CHECK, Measure
from handoff.queries.results import Results, is_derived
from scoring.statistics.agreement import Counts, errors_differ
from scoring.statistics.correction import (
    MIN_LABELS,
    Corrected,
    Gap,
    Sample,
    corrected_gap,
    corrected_rate,
)
from scoring.statistics.distributions import ALPHA
from scoring.statistics.sampling import Uneven, strata_of
from scoring.statistics.units import Codes, Floats, Mask, number_units

# The factor by which the queue draws.
STRATA = "condition"
MAX_PEOPLE = 20


class Graded:
    """The items of one group. Each of a task's checks counts once, however often it was run."""

    def __init__(self, labels: Labels, group: Group, units: Codes | None = None) -> None:
        """`units` has a number for every chain, to share them with another group."""
        self.labels, self.group = labels, group
        self.items = labels.items.among(group.rows)
        self.rows, self.graded = labels.items.rows[self.items], labels.items.graded[self.items]
        chains, self._chain_of = np.unique(self.rows, return_inverse=True)
        own = number_units(group.results.tasks[chains])[0] if units is None else units[chains]
        self.units = own[self._chain_of]

    def count(self, marked: Mask) -> int:
        return int(np.count_nonzero(marked[self.items]))

    @cached_property
    def scored(self) -> int:
        return int(np.isfinite(self.graded).sum())

    @cached_property
    def drawn(self) -> int:
        return int(np.isfinite(self.labels.sampled[self.items]).sum())

    @property
    def basis(self) -> str:
        items = self.labels.items
        return basis_of(self.scored, *map(self.count, (items.is_claimed, items.is_model_labelled)))

    @cached_property
    def counts(self) -> Counts:
        return Counts.of(self.graded, self.labels.people[self.items])

    def rate(self, if_unscored: float = np.nan) -> float | None:
        """The grader's own."""
        graded = np.nan_to_num(self.graded, nan=if_unscored)
        if not (known := np.isfinite(graded)).any():
            return None
        return round(float(np.average(graded[known], weights=self._weights(known))), 12)

    @cached_property
    def correction(self) -> Corrected | str:
        """Or why there is none."""
        too_few = f"{self.drawn:,} of {MIN_LABELS} random labels"
        if self.drawn < MIN_LABELS:
            return too_few
        people = self.labels.sampled[self.items]
        try:
            strata = strata_of(np.isfinite(people), self._chain_of, STRATA, self._factors())
        except Uneven as error:
            return f"the labels leave out some {error}"
        weights = self._weights(np.ones(len(people), bool))
        return corrected_rate(Sample(self.graded, people, weights, self.units, strata)) or too_few

    @property
    def corrected(self) -> Corrected | None:
        return None if isinstance(self.correction, str) else self.correction

    def as_json(self) -> dict[str, Any]:
        results, found, labels = self.group.results, self.corrected, self.labels
        levels = {name: results.levels(name).value(c) for name, c in self.group.codes.items()}
        return levels | {
            "scored": self.scored,
            "unscored": len(self.items) - self.scored,
            "rate": self.rate(),
            "corrected": found and found.rate,
            "low": found and found.low,
            "high": found and found.high,
            "labels": self.drawn,
            "skipped": self.count(labels.is_skipped),
            "tied": self.count(labels.is_tied),
            "more_labels": found and found.more_labels,
            "why_not": None if found else self.correction,
            **_counts_json(self.counts),
            "levels": levels,
        }

    def _weights(self, kept: Mask) -> Floats:
        first = np.unique(self.rows[kept], return_index=True)[1]
        return 1 / np.bincount(self.units[kept][first])[self.units[kept]]

    def _factors(self) -> dict[str, Codes]:
        """All by which a sample could have been drawn unevenly, or have been left behind."""
        results = self.group.results
        names = [STRATA, *(name for name in results.varying(self.rows) if not is_derived(name))]
        return {name: results.levels(name).codes[self.rows] for name in names} | {
            "upload": results.columns.upload_id.codes[self.rows],
            "check": self.labels.items.checks[self.items],
            "verdict of the grader": np.nan_to_num(self.graded, nan=2).astype(np.intp),
        }


@dataclass(frozen=True)
class Difference:
    a: Graded
    b: Graded
    gap: Gap

    @property
    def raw(self) -> float | None:
        a, b = self.a.rate(), self.b.rate()
        return None if a is None or b is None else b - a

    def as_json(self) -> dict[str, Any]:
        a, b = (next(iter(side.group.levels.values())) for side in (self.a, self.b))
        corrected, low, high = self.gap
        return {"a": a, "b": b, "difference": self.raw, "corrected": corrected} | {
            "low": low,
            "high": high,
        }


class Agreement:
    def __init__(self, results: Results, rows: Codes, subject: Subject, by: Sequence[str]) -> None:
        self.results, self.rows, self.subject, self.by = results, rows, subject, list(by)
        self.labels = Labels(results, subject)
        self.whole = Graded(self.labels, Group(results, rows, {}))

    @cached_property
    def groups(self) -> list[Graded]:
        found = (Graded(self.labels, g) for g in group_by(self.results, self.rows, self.by))
        return [group for group in found if len(group.items)]

    @cached_property
    def errors_p(self) -> float | None:
        """Of "the grader errs alike in every group"."""
        levels = np.zeros(len(self.labels.people), np.intp)
        for level, group in enumerate(self.groups):
            levels[group.items] = level
        whole, people = self.whole, self.labels.people[self.whole.items]
        columns = (whole.graded, people, levels[whole.items], whole.units)
        return errors_differ(*(column[np.isfinite(people)] for column in columns))

    @cached_property
    def people(self) -> dict[tuple[str, str], Counts]:
        """For the pairs of people who labelled most of the same things."""
        pairs = defaultdict(list)
        for item in self.whole.items[np.isin(self.whole.items, list(self.labels.given))].tolist():
            said = {r.by: r.verdict == "pass" for r in self.labels.given[item] if r.verdict}
            for a, b in combinations(sorted(said), 2):
                pairs[a, b].append((said[a], said[b]))
        most = sorted(pairs, key=lambda pair: (-len(pairs[pair]), pair))[:MAX_PEOPLE]
        return {pair: Counts.of(*np.array(pairs[pair], float).T) for pair in most}

    def differences(self, pairs: Sequence[tuple[str, str]] | None = None) -> list[Difference]:
        """Between levels of one factor that have enough labels on what both of them ran."""
        if len(self.by) != 1:
            return []
        ready = {g.group.levels[self.by[0]]: g.group for g in self.groups if g.corrected}
        if pairs is None:
            most = len(ready) - 1 if len(ready) > ALL_PAIRS_UP_TO else None
            pairs = list(combinations(ready, 2))[:most]
        found = (self._difference(ready[a], ready[b]) for a, b in pairs if {a, b} <= ready.keys())
        return list(filter(None, found))

    @property
    def errors_sentence(self) -> str:
        if (p := self.errors_p) is None:
            return ""
        by = " and ".join(self.by)
        if p < ALPHA:
            return f"The grader's errors differ by {by} (p = {p:.2g}), so its own gaps can mislead."
        return f"No clear sign that the grader's errors differ by {by} (p = {p:.2g})."

    @property
    def warnings(self) -> list[str]:
        labels, whole = self.labels, self.whole
        decided = np.isfinite(labels.people)
        counts = {
            "Labels on chains that someone picked, which count here but correct no rate": (
                decided & np.isnan(labels.sampled) & ~labels.is_tied
            ),
            "Left out, as people are evenly split": labels.is_disputed,
            "Not compared, as the grader gave no verdict": decided & np.isnan(labels.items.graded),
            "Left out, as given on another version of their chain": labels.is_outdated,
        }
        notes = [f"{what}: {n:,}." for what, mask in counts.items() if (n := whole.count(mask))]
        others = [Subject(name).words for name in labelled_checks(self.results, labels.reviews)]
        if others and not labels.given and not labels.is_outdated.any():
            listed = ", ".join(others[:20])
            notes.append(f"The labels are not on {self.subject.words}, but on {listed}.")
        return notes

    def as_json(self) -> dict[str, Any]:
        return {
            "check": self.subject.check,
            "claimed": self.subject.claimed,
            "basis": self.whole.basis or None,
            "by": self.by,
            **_counts_json(self.whole.counts),
            "errors_p": self.errors_p,
            "rows": [group.as_json() for group in self.groups],
            "differences": [difference.as_json() for difference in self.differences()],
            "people": [
                {"a": a, "b": b, "compared": n.compared, "agreed": n.agreed, "kappa": n.kappa}
                for (a, b), n in self.people.items()
            ],
            "warnings": self.warnings,
        }

    def _difference(self, a: Group, b: Group) -> Difference | None:
        """On the shared tasks, matched on every other factor that allows it, as comparisons are."""
        results = self.results
        both = self.labels.items.rows[self.labels.items.among(np.concatenate((a.rows, b.rows)))]
        both = np.unique(both)
        in_b, kept, matched = np.isin(both, b.rows), np.ones(len(both), bool), list[str]()
        numbers, tasks = number_units(results.tasks[both])
        for more in ([], *([name] for name in sorted(matched_on(results, self.rows, self.by[0])))):
            cells = results.cells(both, matched + more)
            shared = (cells >= 0) & np.isin(cells, cells[in_b]) & np.isin(cells, cells[~in_b])
            if tasks > 1 and shared.any():
                kept, matched = shared, matched + more
        units = np.zeros(len(results), np.intp)
        units[both] = numbers
        left, right = (
            Graded(self.labels, Group(results, both[kept & side], group.codes), units)
            for group, side in ((a, ~in_b), (b, in_b))
        )
        if left.corrected and right.corrected:
            return Difference(left, right, corrected_gap(left.corrected, right.corrected))
        return None


def agreement(results: Results, rows: Codes, subject: Subject, by: str | None = None) -> Agreement:
    factors = parse_factors(results, by) if by else [usual_factor(results, rows)]
    return Agreement(results, rows, subject, factors)


def usual_factor(results: Results, rows: Codes) -> str:
    """Rates are corrected by condition or, where that does not vary, by the first that does."""
    varying = results.varying(rows)
    return STRATA if STRATA in varying or not varying else varying[0]


def correcting(
    results: Results, rows: Codes, measure: Measure, by: Sequence[str]
) -> Agreement | None:
    """None unless the measure is a pass rate, and some group has enough random labels on it."""
    check = None if measure.is_outcome else measure.name.removeprefix(CHECK)
    drawn = Review.objects.filter(experiment__slug__in=results.slugs, check_name=check)
    if not measure.is_verdict or drawn.filter(sampled__isnull=False).count() < MIN_LABELS:
        return None
    found = Agreement(results, rows, Subject(check), by)
    return found if any(group.corrected for group in found.groups) else None


def _counts_json(counts: Counts) -> dict[str, Any]:
    return {"compared": counts.compared, "kappa": counts.kappa, **asdict(counts)}
