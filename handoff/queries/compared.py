"""The answer of `handoff compare`: the findings, and whether a build should stop for them."""

from collections.abc import Sequence
from typing import Any

from handoff.output import display
from handoff.queries import measures
from handoff.queries.caveats import provenance, with_way_out
from handoff.queries.comparisons import compare_levels, not_compared
from handoff.queries.corrected import correction
from handoff.queries.subset import Subset
from scoring.statistics.wording import format_p


class Compared:
    def __init__(
        self,
        chains: Subset,
        by: str | None = None,
        pairs: Sequence[str] = (),
        score: str | None = None,
        baseline: str | None = None,
        corrected: bool = False,
    ) -> None:
        self.chains, results, rows = chains, chains.results, chains.rows
        self.by = by = by or ("experiment" if len(results.slugs) > 1 else "condition")
        self.measure = measure = measures.chosen(results, rows, score)
        self.findings = compare_levels(results, rows, by, pairs, measure, baseline)
        made = [(finding.a, finding.b) for finding in self.findings]
        self.corrected = correction(chains, measure, [by]).differences(made) if corrected else []
        self.warnings = with_way_out(provenance(chains.whole, measure))
        self.warnings += not_compared(results, rows, by, self.findings)

    def as_json(self) -> dict[str, Any]:
        rows = [finding.as_json() for finding in self.findings]
        for row, difference in zip(rows, self.corrected, strict=False):
            row["corrected"] = difference.as_json()
        return {
            "by": self.by,
            "score": self.measure.score,
            "better": self.measure.better,
            "comparisons": rows,
            "warnings": self.warnings,
        }

    @property
    def failures(self) -> list[str]:
        """Why a build should stop. What could not be compared has not been shown to be sound."""
        if not self.findings:
            return [f"Nothing was compared: there are not two levels of {self.by}."]
        return [
            "Regression: " * finding.is_regression + finding.sentence
            for finding in self.findings
            if finding.is_regression or finding.comparison.p is None
        ] + [
            f"Regression, once corrected: {finding.b} − {finding.a} is "
            f"{display.points(found.gap.difference)} points, Holm {format_p(found.p_holm)}."
            for finding, found in zip(self.findings, self.corrected, strict=False)
            if found.is_clear and found.gap and found.gap.difference < 0
        ]
