"""A grader against people: how far they agree, and whether its errors differ by group."""

from collections import defaultdict
from dataclasses import asdict
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from django.db.models import Count

from handoff.queries.corrected import STRATA, Correction, Difference, Graded, check_of, drawn_labels
from handoff.queries.groups import parse_factors
from handoff.queries.labels import ALL_CHECKS, Subject, labelled_checks
from handoff.queries.measures import Measure
from handoff.queries.results import Results
from handoff.queries.selection import Selection
from handoff.queries.subset import Subset
from scoring.statistics.agreement import Counts, errors_differ, lean
from scoring.statistics.comparison import holm
from scoring.statistics.distributions import ALPHA
from scoring.statistics.units import Codes
from scoring.statistics.wording import format_p

MAX_PEOPLE = 20
MAX_LEANS = 5
MAX_GRADERS = 3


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
        items, units = self.whole.items, self.whole.units
        for at in np.flatnonzero(np.isin(items, list(self.labels.given))):
            item = int(items[at])
            said = {r.by: r.verdict == "pass" for r in self.labels.given[item] if r.verdict}
            for a, b in combinations(sorted(said), 2):
                pairs[a, b].append((said[a], said[b], units[at]))
        most = sorted(pairs, key=lambda pair: (-len(pairs[pair]), pair))[:MAX_PEOPLE]
        columns = {pair: np.array(pairs[pair], np.intp).T for pair in most}
        return {pair: Counts.of(a * 1.0, b * 1.0, unit) for pair, (a, b, unit) in columns.items()}

    @cached_property
    def leans(self) -> list[tuple[Graded, bool, float]]:
        """The groups where the grader clearly passes more (True) or fewer, with Holm's p.

        That bends a rate even where it errs alike. Picked labels would always show it.
        """
        found = [lean(g.graded, self.labels.sampled[g.items], g.units) for g in self.groups]
        adjusted = zip(self.groups, found, holm([f and f[1] for f in found]), strict=True)
        return [(g, f[0] > 0, p) for g, f, p in adjusted if f and p is not None and p < ALPHA]

    @property
    def misleads(self) -> bool:
        return bool(self.leans) or (self.errors_p is not None and self.errors_p < ALPHA)

    @property
    def errors_sentence(self) -> str:
        said, p = list[str](), self.errors_p
        by = " and ".join(map(self.results.called, self.by))
        for is_more, than in ((True, "more"), (False, "fewer")):
            where = [f"{g.group.label} ({format_p(q)})" for g, m, q in self.leans if m == is_more]
            if listed := ", ".join(where[:MAX_LEANS]):
                rest = f" and {len(where) - MAX_LEANS:,} more" * (len(where) > MAX_LEANS)
                who = "It" if said else "The grader"
                said.append(f"{who} passes {than} than people do in {listed}{rest}.")
        if p is not None and p < ALPHA:
            whose = "Its" if said else "The grader's"
            said.append(
                f"{whose} errors differ by {by} ({format_p(p)}), so its ranking can mislead."
            )
        elif said:
            said.append("Its rates can mislead there.")
        elif p is not None:
            said.append(f"No clear sign that the grader's errors differ by {by} ({format_p(p)}).")
        return " ".join(said)

    @property
    def warnings(self) -> list[str]:
        labels, whole = self.labels, self.whole
        decided = np.isfinite(labels.people)
        counts = {
            "Labels not drawn at random, which show agreement but correct no rate": (
                labels.is_picked
            ),
            "Left out, as people are evenly split": labels.is_disputed,
            "Not compared, as the grader gave no verdict": decided & np.isnan(labels.items.graded),
            "Left out, as the text has changed since it was labelled": labels.is_outdated,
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
            "leans": [
                {"levels": graded.group.levels, "passes_more": more, "p_holm": p}
                for graded, more, p in self.leans
            ],
            "rows": list(map(_row, self.groups)),
            "differences": list(map(_gap, self.differences())),
            "people": [
                {"a": a, "b": b, "compared": n.compared, "agreed": n.agreed, "kappa": n.kappa}
                | {"kappa_low": n.kappa_low, "kappa_high": n.kappa_high}
                for (a, b), n in self.people.items()
            ],
            "warnings": self.warnings,
        }


def agreement(chains: Subset, subject: Subject, by: str | None = None) -> Agreement:
    results, rows = chains.results, chains.rows
    factors = parse_factors(results, by) if by else [usual_factor(results, rows)]
    return Agreement(chains, subject, factors)


def biased_grader(chains: Subset, measure: Measure) -> Agreement | None:
    """One that decides the measure for these chains, and misleads by the Labels tab's test.

    All labels count, as a filter that leaves too few of them does not mend the grader.
    """
    if not measure.is_verdict:
        return None
    results = chains.results
    counted = drawn_labels(results).values_list("check_name").annotate(n=Count("pk"))
    labelled = [name for name, _ in counted.order_by("-n", "check_name")]
    if not labelled:
        return None
    deciding = {check_of(measure)}
    if measure.is_outcome:
        deciding.update(results.marks.names_where(chains.rows, lambda mark: not mark.observe))
    names = [name for name in labelled if name in deciding]
    # Many checks have few labels each, so they are also tested together.
    pooled = [ALL_CHECKS] * (len(names) > MAX_GRADERS and names == labelled)
    everything = Subset(chains.experiment, results, Selection())
    tested = (agreement(everything, Subject(name)) for name in names[:MAX_GRADERS] + pooled)
    return next((found for found in tested if found.misleads), None)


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
