"""Levels of one factor compared in pairs, matched on the task and on the other factors."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np

from handoff.errors import BadQuery
from handoff.queries.groups import group_by
from handoff.queries.measures import Measure
from handoff.queries.restated import restating
from handoff.queries.results import MISSING, Results, is_derived
from scoring.spellings import family
from scoring.statistics import wording
from scoring.statistics.comparison import Comparison, compare, holm
from scoring.statistics.distributions import ALPHA
from scoring.statistics.units import Codes, Mask, occurring
from scoring.values import as_name, excerpt

# Past this many levels, each is compared with the first rather than with every other.
ALL_PAIRS_UP_TO = 8
MAX_PAIRS = 200
MAX_NAME = 70
MAX_LISTED = 3
# As a baseline, it sets aside the one that the experiment remembers.
ALL_PAIRS = "(all pairs)"
_FIELDS = (
    *("test", "paired", "pairs", "a_only", "b_only", "n_a", "n_b", "mean_a", "mean_b"),
    *("difference", "low", "high", "p", "detectable", "left_out", "unscored", "least", "most"),
)


@dataclass(frozen=True)
class Finding:
    a: str
    b: str
    measure: Measure
    comparison: Comparison
    p_holm: float | None = None
    family_caveat: str = ""
    # The other factors' names in words.
    called: Mapping[str, str] = field(default_factory=dict, compare=False)

    @property
    def is_significant(self) -> bool:
        return self.p_holm is not None and self.p_holm < ALPHA

    @property
    def is_clear(self) -> bool:
        return self.is_significant and not self.comparison.is_open

    @property
    def gain(self) -> float:
        """The difference, above 0 where b is the better."""
        return (self.comparison.difference or 0.0) * self.measure.sign

    @property
    def is_regression(self) -> bool:
        """Whether b is clearly the worse among the scored. Unscored chains do not open the gate."""
        return self.is_significant and self.gain < 0

    @property
    def sentence(self) -> str:
        measure, sides = self.measure, (self.comparison, self.a, self.b)
        noun = measure.score and measure.noun + " (lower is better)" * (measure.sign < 0)
        return wording.describe(*sides, p_holm=self.p_holm, score=noun, amount=measure.amount)

    @property
    def caveats(self) -> list[str]:
        found = self.comparison
        confounded, overlapping = (
            tuple(self.called.get(name, name) for name in names)
            for names in (found.confounded, found.overlapping)
        )
        found = replace(found, confounded=confounded, overlapping=overlapping)
        return [*wording.caveats(found), *filter(None, [self.family_caveat])]

    def shown(self, results: Results, by: str) -> "Finding":
        """With its levels' display names, for a page. They may no longer be looked up."""
        a, b = (short(results.preferences.label(by, name)) for name in (self.a, self.b))
        return replace(self, a=a, b=b)

    def as_json(self) -> dict[str, Any]:
        return {
            "a": self.a,
            "b": self.b,
            **{name: getattr(self.comparison, name) for name in _FIELDS},
            "p_holm": self.p_holm,
            "open": self.comparison.is_open,
            "regression": self.is_regression,
            "sentence": self.sentence,
            "caveats": self.caveats,
        }


def compare_levels(
    results: Results,
    rows: Codes,
    by: str,
    pairs: Sequence[str],
    measure: Measure,
    baseline: str | None = None,
) -> list[Finding]:
    """`pairs` are as typed ("A:B,B:C"). Without them or a baseline, the usual one is taken."""
    if by == "outcome" and measure.is_outcome:
        raise BadQuery("The outcome is what is being measured. Compare by a factor instead.")
    names = level_names(results, rows, by)
    recorded = recorded_levels(results, rows, by)
    typed = [text for text in pairs if text.strip()]
    if baseline == ALL_PAIRS and baseline not in names:
        baseline = None
    elif not typed and not baseline:
        baseline = usual_baseline(results, rows, by, measure)
    if typed and baseline:
        raise BadQuery("Give a baseline or pairs, not both.")
    if baseline:
        first = known_level(results.spellings.level(by, baseline), by, names)
        chosen = [(first, name) for name in recorded if name != first]
    else:
        levels = {spelt: name for name in names for spelt in results.spellings.stored_as(by, name)}
        parsed = (pair for text in typed for pair in _parse_pairs(text, by, levels))
        chosen = list(dict.fromkeys(parsed)) or default_pairs(recorded)
    if len(chosen) > MAX_PAIRS:
        raise BadQuery(
            f"{len(chosen):,} comparisons of {by} are over the limit of {MAX_PAIRS}. "
            "Name pairs, or filter."
        )
    return compare_pairs(results, rows, by, chosen, measure)


def usual_baseline(results: Results, rows: Codes, by: str, measure: Measure) -> str | None:
    """The one that the experiment remembers, if it has a result among these chains."""
    if not (remembered := results.preferences.baselines.get(family(by))):
        return None
    name = results.spellings.level(by, remembered)
    return name if measure.is_in(rows[results.levels(by).among([name], rows)]) else None


def compare_pairs(
    results: Results, rows: Codes, by: str, pairs: Sequence[tuple[str, str]], measure: Measure
) -> list[Finding]:
    """Holm's adjustment covers these pairs, whose levels must occur among the rows."""
    values, levels = measure.values, results.levels(by)
    wanted = rows[levels.among([name for pair in pairs for name in pair], rows)]
    members = {group.levels[by]: group.rows for group in group_by(results, wanted, [by])}
    factors = {name: results.levels(name).codes for name in matched_on(results, rows, by)}
    called = {name: results.called(name) for name in factors}
    findings = []
    for a, b in pairs:
        both = np.concatenate((members[a], members[b]))
        in_b = np.arange(both.size) >= members[a].size
        others = {name: codes[both] for name, codes in factors.items()}
        found = compare(
            *(values[both], results.tasks[both], ~in_b, in_b, others),
            binary=measure.is_verdict,
            within=measure.within,
            unscored=None if measure.unscored is None else measure.unscored[both],
        )
        rivals = (name for name in found.confounded if not _is_nested(name, others[name], in_b))
        found = replace(found, confounded=tuple(rivals))
        found = found if measure.sign > 0 else found.lower_better()
        findings.append(Finding(a, b, measure, found, called=called))
    return as_family(findings)


def _is_nested(factor: str, codes: Codes, in_b: Mask) -> bool:
    """A setting of one side alone, as an error's severity is beside a baseline with no error."""
    fewer, more = sorted((codes[in_b], codes[~in_b]), key=np.max)
    return family(factor) != "model" and bool(fewer.max() < 0 <= more.min() < more.max())


def as_family(findings: list[Finding], tests: int = 0) -> list[Finding]:
    """With Holm's p. Where there are more `tests` than were made, the rest count as p = 1."""
    comparisons = [finding.comparison for finding in findings]
    made = sum(comparison.p is not None for comparison in comparisons)
    adjusted = holm([comparison.p for comparison in comparisons] + [1.0] * (tests - made))
    caveat = wording.too_many(comparisons, max(tests, made))
    return [
        replace(finding, p_holm=p, family_caveat=caveat)
        for finding, p in zip(findings, adjusted, strict=False)
    ]


def named_caveats(results: Results, by: str, findings: list[Finding]) -> dict[str, str]:
    """Each caveat, and the same after the comparisons that it is about, unless that is all."""
    about: dict[str, list[str]] = {}
    for finding in findings:
        shown = finding.shown(results, by)
        for note in finding.caveats:
            about.setdefault(note, []).append(f"{shown.b} against {shown.a}")
    named = {}
    for note, pairs in about.items():
        rest = f" and {len(pairs) - MAX_LISTED:,} more" * (len(pairs) > MAX_LISTED)
        which = f"For {', '.join(pairs[:MAX_LISTED])}{rest}: "
        named[note] = which * (len(pairs) < len(findings)) + note
    return named


def not_compared(results: Results, rows: Codes, by: str, findings: list[Finding]) -> list[str]:
    """Says so where chains were left out for having no level."""
    count = int((results.levels(by).codes[rows] < 0).sum())
    if count in (0, len(rows)) or any(MISSING in (f.a, f.b) for f in findings):
        return []
    return [
        f"Chains with no {results.called(by)}, shown as {MISSING}, are not compared: {count:,}."
    ]


def default_factor(results: Results, rows: Codes) -> str:
    """The experiments if there are several, else the conditions, else whatever varies.

    Conditions that share no task say little, so models that do share one go before them.
    """
    varying = results.varying(rows)
    order = ["experiment", "condition", *varying]
    if not shares_tasks(results, rows, "condition") and shares_tasks(results, rows, "model"):
        order.insert(1, "model")
    order = [name for name in order if name in varying]
    testable = (name for name in order if len(recorded_levels(results, rows, name)) > 1)
    return next(testable, order[0] if order else "condition")


def shares_tasks(results: Results, rows: Codes, factor: str) -> bool:
    return bool(occurring(results.cells(rows, [factor])).size > occurring(results.tasks[rows]).size)


def level_names(results: Results, rows: Codes, by: str) -> list[str]:
    levels = results.levels(by)
    return [levels.name(code) for code in levels.present(rows)]


def recorded_levels(results: Results, rows: Codes, by: str) -> list[str]:
    """Without "(none)": having no value is not a level to test, unless it is asked for."""
    levels = results.levels(by)
    return [levels.name(code) for code in levels.present(rows) if code >= 0]


def known_level(text: str, by: str, names: list[str]) -> str:
    if (name := as_name(text)) is None or name not in names:
        raise BadQuery(f"“{text}” is not a level of {by}. {_levels_are(names)}")
    return name


def matched_on(results: Results, rows: Codes, by: str) -> list[str]:
    """The other factors, without those that only restate the compared one."""
    same = restating(results, by, tuple(_beside(results, results.everything, by)))
    return [name for name in _beside(results, rows, by) if name not in same]


def _beside(results: Results, rows: Codes, by: str) -> list[str]:
    others = [name for name in results.varying(rows) if name != by]
    design = [name for name in others if not is_derived(name)]
    if not is_derived(by):
        return design
    stages = [name for name in others if name.startswith("model.") and by != "route"]
    return [name for name in design if name != "model"] + stages


def short(name: str) -> str:
    """A long name, such as a route of many models, without its middle."""
    return name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 25]}…{name[-24:]}"


def listed(names: Sequence[str]) -> str:
    """A few names in a sentence, and a count of the rest."""
    shown = [short(name) for name in names[: MAX_LISTED + 1]]
    if len(names) > MAX_LISTED + 1:
        shown[-1] = f"{len(names) - MAX_LISTED:,} others"
    return wording.joined(shown)


def default_pairs(names: list[str]) -> list[tuple[str, str]]:
    if len(names) <= ALL_PAIRS_UP_TO:
        return list(combinations(names, 2))
    return [(names[0], name) for name in names[1:]]


def _parse_pairs(text: str, by: str, levels: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Levels may themselves hold ":" and ",", so the text is matched against the known ones."""
    text = as_name(text) or ""
    named = sorted((name for name in levels if name in text), key=len, reverse=True)
    level = "|".join(map(re.escape, named))
    pair = re.compile(rf"\s*({level})\s*:\s*({level})\s*(?:,\s*|\Z)")
    position = 0
    while position < len(text):
        match = pair.match(text, position)
        if not match or levels[match[1]] == levels[match[2]]:
            raise BadQuery(
                f"“{text[position:]}” does not start with A:B, two different levels of {by}. "
                + _levels_are(list(dict.fromkeys(levels.values())))
            )
        yield levels[match[1]], levels[match[2]]
        position = match.end()


def _levels_are(names: list[str]) -> str:
    return f"Its levels are: {', '.join(map(excerpt, names[:30])) or 'none'}."
