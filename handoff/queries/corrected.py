"""The rates and differences that people would have found, judging by their random labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import QuerySet

from handoff.errors import BadQuery
from handoff.models import Review
from handoff.output.table import basis_of
from handoff.queries.comparisons import default_pairs, matched_on
from handoff.queries.groups import Group, group_by
from handoff.queries.labels import Labels, Subject
from handoff.queries.measures import CHECK, Measure
from handoff.queries.results import Results, is_derived
from handoff.queries.subset import Subset
from scoring.statistics.agreement import Counts
from scoring.statistics.comparison import holm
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


class Graded:
    """The items of one group. Each of a task's checks counts once, however often it was run."""

    def __init__(self, labels: Labels, group: Group, is_chosen: bool, units: Codes | None) -> None:
        """`is_chosen` by what people said of them, these chains have no random sample.

        `units` has a number for every chain, to share them with another group.
        """
        self.labels, self.group, self._is_chosen = labels, group, is_chosen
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
        return Counts.of(self.graded, self.labels.people[self.items], self.units)

    def rate(self, if_unscored: float = np.nan) -> float | None:
        """The grader's own."""
        graded = np.nan_to_num(self.graded, nan=if_unscored)
        if not (known := np.isfinite(graded)).any():
            return None
        return round(float(np.average(graded[known], weights=self._weights(known))), 12)

    @cached_property
    def correction(self) -> Corrected | str:
        """Or why there is none."""
        if self._is_chosen:
            return "the filter goes by what people said"
        too_few = f"{self.drawn:,} of {MIN_LABELS} random labels"
        if self.drawn < MIN_LABELS:
            picked = self.count(self.labels.is_picked)
            return too_few + f", as {picked:,} picked do not count" * bool(picked)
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

    @property
    def why_not(self) -> str | None:
        return self.correction if isinstance(self.correction, str) else None

    @property
    def more_labels(self) -> int | None:
        return self.corrected.more_labels if self.corrected else None

    def as_json(self) -> dict[str, Any]:
        found = self.corrected
        return {
            **{name: found and getattr(found, name) for name in ("rate", "low", "high")},
            "labels": self.drawn,
            "skipped": self.count(self.labels.is_skipped),
            "tied": self.count(self.labels.is_tied),
            "more_labels": self.more_labels,
            "why_not": self.why_not,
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
    """b - a. It has a `gap` only where both sides have a corrected rate."""

    a: Graded
    b: Graded
    gap: Gap | None = None
    p_holm: float | None = None

    def raw(self, b_if_unscored: float = np.nan) -> float | None:
        """The grader's own. The unscored of a go the other way, which gives its bounds."""
        a, b = self.a.rate(1 - b_if_unscored), self.b.rate(b_if_unscored)
        return None if a is None or b is None else round(b - a, 12)

    @property
    def is_clear(self) -> bool:
        return self.p_holm is not None and self.p_holm < ALPHA

    @property
    def is_reversed(self) -> bool:
        """The grader's own goes the other way, however the unscored turn out."""
        raw = (self.raw(0), self.raw(1))
        return self.gap is not None and all((end or 0) * self.gap.difference < 0 for end in raw)

    @property
    def more_labels(self) -> int | None:
        """Those that halve both sides' intervals."""
        a, b = self.a.more_labels, self.b.more_labels
        return None if a is None or b is None else a + b

    @property
    def why_not(self) -> str | None:
        if self.a.why_not == self.b.why_not:
            return self.a.why_not
        return "; ".join(f"{s.group.label}: {s.why_not}" for s in (self.a, self.b) if s.why_not)

    def as_json(self) -> dict[str, Any]:
        return (self.gap._asdict() if self.gap else dict.fromkeys(Gap._fields)) | {
            "p_holm": self.p_holm,
            "labels_a": self.a.drawn,
            "labels_b": self.b.drawn,
            "more_labels": self.more_labels,
            "why_not": self.why_not,
        }


class Correction:
    def __init__(self, chains: Subset, subject: Subject, by: Sequence[str]) -> None:
        self.results, self.rows = chains.results, chains.rows
        self.subject, self.by = subject, list(by)
        self.labels = Labels(self.results, subject)
        self._is_chosen = chains.selection.follows_reviews
        self.whole = self.of(chains.whole)

    def of(self, group: Group, units: Codes | None = None) -> Graded:
        return Graded(self.labels, group, self._is_chosen, units)

    @cached_property
    def every_group(self) -> list[Graded]:
        return list(map(self.of, group_by(self.results, self.rows, self.by)))

    @cached_property
    def groups(self) -> list[Graded]:
        """Those with something to label."""
        return [group for group in self.every_group if len(group.items)]

    @property
    def corrects_any(self) -> bool:
        return any(group.corrected for group in self.groups)

    def differences(self, pairs: Sequence[tuple[str, str]] | None = None) -> list[Difference]:
        """Holm's p covers those with a gap. Without `pairs`, all that the labels allow."""
        if len(self.by) != 1:
            return []
        levels = {graded.group.levels[self.by[0]]: graded for graded in self.every_group}
        if pairs is None:
            by, ready = self.by[0], (graded.group for graded in self.groups if graded.corrected)
            pairs = default_pairs([group.levels[by] for group in ready if group.codes[by] >= 0])
        found = [self._difference(levels[a], levels[b]) for a, b in pairs]
        adjusted = holm([each.gap.p if each.gap else None for each in found])
        return [replace(each, p_holm=p) for each, p in zip(found, adjusted, strict=True)]

    def _difference(self, of_a: Graded, of_b: Graded) -> Difference:
        """On the shared tasks, matched on every other factor that allows it, as comparisons are."""
        if not (of_a.corrected and of_b.corrected):
            return Difference(of_a, of_b)
        results, a, b = self.results, of_a.group, of_b.group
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
            self.of(Group(results, both[kept & side], group.codes), units)
            for group, side in ((a, ~in_b), (b, in_b))
        )
        if not (left.corrected and right.corrected):
            return Difference(left, right)
        return Difference(left, right, corrected_gap(left.corrected, right.corrected))


def correction(chains: Subset, measure: Measure, by: Sequence[str]) -> Correction:
    """For whoever asked for it. A group that cannot be corrected says why."""
    if not measure.is_verdict:
        raise BadQuery(
            f"Labels correct pass rates, not the {measure.statistic}. "
            "Take `outcome` or `check.NAME` as the score."
        )
    return Correction(chains, Subject(check_of(measure)), by)


def correcting(chains: Subset, measure: Measure, by: Sequence[str]) -> Correction | None:
    """For a page, where it stays out of sight until some group can be corrected."""
    found = well_labelled(chains, measure, by)
    return found if found and found.corrects_any else None


def well_labelled(chains: Subset, measure: Measure, by: Sequence[str]) -> Correction | None:
    """None until the experiment has enough random labels on the measure to correct one rate."""
    drawn = drawn_labels(chains.results)
    if not measure.is_verdict or drawn.filter(check_name=check_of(measure)).count() < MIN_LABELS:
        return None
    return correction(chains, measure, by)


def drawn_labels(results: Results) -> "QuerySet[Review]":
    return Review.objects.filter(experiment__slug__in=results.slugs, sampled__isnull=False)


def check_of(measure: Measure) -> str | None:
    return None if measure.is_outcome else measure.name.removeprefix(CHECK)
