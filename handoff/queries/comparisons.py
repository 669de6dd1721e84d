"""Levels of one factor compared in pairs, matched on the task and on the other factors."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from handoff.errors import BadQuery
from handoff.queries.results import Results, is_derived
from scoring.statistics import wording
from scoring.statistics.comparison import Comparison, compare, holm
from scoring.statistics.distributions import ALPHA
from scoring.statistics.units import Codes

# Past this many levels, each is compared with the first rather than with every other.
ALL_PAIRS_UP_TO = 8
MAX_PAIRS = 200
_FIELDS = (
    *("test", "paired", "pairs", "a_only", "b_only", "n_a", "n_b", "mean_a", "mean_b"),
    *("difference", "low", "high", "p", "detectable", "left_out"),
)


@dataclass(frozen=True)
class Finding:
    a: str
    b: str
    score: str | None
    comparison: Comparison
    p_holm: float | None

    @property
    def is_clear(self) -> bool:
        return self.p_holm is not None and self.p_holm < ALPHA

    @property
    def sentence(self) -> str:
        return wording.describe(
            self.comparison, self.a, self.b, p_holm=self.p_holm, score=self.score
        )

    @property
    def caveats(self) -> list[str]:
        return wording.caveats(self.comparison)

    def as_json(self) -> dict[str, Any]:
        return {
            "a": self.a,
            "b": self.b,
            **{name: getattr(self.comparison, name) for name in _FIELDS},
            "p_holm": self.p_holm,
            "sentence": self.sentence,
            "caveats": self.caveats,
        }


def compare_levels(
    results: Results, rows: Codes, by: str, pairs: Sequence[str] = (), score: str | None = None
) -> list[Finding]:
    """`pairs` are as typed ("A:B,B:C"). Verdicts are compared, or else the graded `score`."""
    levels = results.levels(by)
    codes = {levels.name(code): code for code in levels.present(rows)}
    chosen = [pair for text in filter(None, pairs) for pair in _parse_pairs(text, by, list(codes))]
    chosen = list(dict.fromkeys(chosen)) or _default_pairs(list(codes))
    if len(chosen) > MAX_PAIRS:
        raise BadQuery(
            f"{len(chosen):,} comparisons are over the limit of {MAX_PAIRS}; name pairs."
        )
    values = (results.score(score) if score else results.passed)[rows]
    tasks, sides = results.tasks[rows], levels.codes[rows]
    others = {name: results.levels(name).codes[rows] for name in _matched_on(results, rows, by)}
    compared = [
        compare(values, tasks, sides == codes[a], sides == codes[b], others, binary=not score)
        for a, b in chosen
    ]
    adjusted = holm([comparison.p for comparison in compared])
    return [
        Finding(a, b, score, comparison, p_holm)
        for (a, b), comparison, p_holm in zip(chosen, compared, adjusted, strict=True)
    ]


def comparison_table(
    results: Results,
    rows: Codes,
    by: str | None = None,
    pairs: Sequence[str] = (),
    score: str | None = None,
) -> dict[str, Any]:
    by = by or "condition"
    score = score or default_score(results, rows)
    findings = compare_levels(results, rows, by, pairs, score)
    return {"by": by, "score": score, "comparisons": [finding.as_json() for finding in findings]}


def default_score(results: Results, rows: Codes) -> str | None:
    """None, for the verdicts, unless there are none and there is a graded score."""
    if np.isfinite(results.passed[rows]).any():
        return None
    return next(iter(results.scores.names_in(rows)), None)


def _matched_on(results: Results, rows: Codes, by: str) -> list[str]:
    """The other factors, without those that only restate the compared one."""
    others = [name for name in results.varying(rows) if name != by]
    design = [name for name in others if not is_derived(name)]
    if not is_derived(by):
        return design
    stages = [name for name in others if name.startswith("model.") and by != "route"]
    return [name for name in design if name != "model"] + stages


def _default_pairs(names: list[str]) -> list[tuple[str, str]]:
    if len(names) <= ALL_PAIRS_UP_TO:
        return list(combinations(names, 2))
    return [(names[0], name) for name in names[1:]]


def _parse_pairs(text: str, by: str, names: list[str]) -> Iterator[tuple[str, str]]:
    """Levels may themselves hold ":" and ",", so the text is matched against the known ones."""
    level = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pair = re.compile(rf"\s*({level})\s*:\s*({level})\s*(?:,\s*|\Z)")
    position = 0
    while position < len(text):
        match = pair.match(text, position)
        if not match or match[1] == match[2]:
            raise BadQuery(
                f"“{text[position:]}” does not start with A:B, two different levels of {by}. "
                f"Its levels are: {', '.join(names[:30]) or 'none'}."
            )
        yield match[1], match[2]
        position = match.end()
