"""A grader against people: how far they agree, and whether its errors differ by group."""

from collections import defaultdict
from dataclasses import asdict
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from handoff.queries.corrected import STRATA, Correction, Difference, Graded
from handoff.queries.groups import parse_factors
from handoff.queries.labels import Subject, labelled_checks
from handoff.queries.results import Results
from handoff.queries.subset import Subset
from scoring.statistics.agreement import Counts, errors_differ
from scoring.statistics.distributions import ALPHA
from scoring.statistics.units import Codes

MAX_PEOPLE = 20


class Agreement(Correction):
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
                labels.is_picked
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
            "rows": list(map(_row, self.groups)),
            "differences": list(map(_gap, self.differences())),
            "people": [
                {"a": a, "b": b, "compared": n.compared, "agreed": n.agreed, "kappa": n.kappa}
                for (a, b), n in self.people.items()
            ],
            "warnings": self.warnings,
        }


def agreement(chains: Subset, subject: Subject, by: str | None = None) -> Agreement:
    results, rows = chains.results, chains.rows
    factors = parse_factors(results, by) if by else [usual_factor(results, rows)]
    return Agreement(chains, subject, factors)


def usual_factor(results: Results, rows: Codes) -> str:
    """Rates are corrected by condition or, where that does not vary, by the first that does."""
    varying = results.varying(rows)
    return STRATA if STRATA in varying or not varying else varying[0]


def _row(graded: Graded) -> dict[str, Any]:
    corrected = graded.as_json()
    figures = {
        "scored": graded.scored,
        "unscored": len(graded.items) - graded.scored,
        "rate": graded.rate(),
        "corrected": corrected.pop("rate"),
        **corrected,
        **_counts_json(graded.counts),
    }
    return graded.group.with_levels(figures)


def _gap(found: Difference) -> dict[str, Any]:
    a, b = (next(iter(side.group.levels.values())) for side in (found.a, found.b))
    corrected = found.as_json()
    gaps = {"difference": found.raw(), "corrected": corrected.pop("difference")}
    return {"a": a, "b": b, **gaps, **corrected}


def _counts_json(counts: Counts) -> dict[str, Any]:
    return {"compared": counts.compared, "kappa": counts.kappa, **asdict(counts)}
