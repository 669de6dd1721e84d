"""The comparisons as a table, a forest plot and sentences."""

from functools import partial
from typing import Any

from handoff.output.charts.forest import evidence_url, forest
from handoff.output.charts.spec import Spec
from handoff.output.tables.agreement import with_agreement
from handoff.output.tables.corrected import corrected_differences, corrected_sentence
from handoff.output.tables.differences import differences_table
from handoff.output.tables.groups import basis_notes
from handoff.queries.comparisons import (
    ALL_PAIRS,
    ALL_PAIRS_UP_TO,
    Finding,
    compare_levels,
    not_compared,
    recorded_levels,
    short,
)
from handoff.queries.corrected import correcting
from handoff.views.compare.comparing import Comparing


def table(scope: Comparing) -> dict[str, Any]:
    pairs, baseline = scope.given["pairs"], scope.baseline
    findings = compare_levels(scope.results, scope.rows, scope.by, pairs, scope.measure, baseline)
    if not findings:
        return {}
    common = [note for note in findings[0].caveats if all(note in f.caveats for f in findings)]
    spec = Spec(scope.by, score=scope.measure.name, baseline=baseline, pairs=scope.typed_pairs())
    grid = differences_table(scope, scope.by, findings, partial(evidence_url, scope, spec))
    grid.notes += [*basis_notes(scope, scope.measure), *common]
    grid.notes += not_compared(scope.results, scope.rows, scope.by, findings)
    found = correcting(scope, scope.measure, [scope.by])
    corrected = found.differences([(f.a, f.b) for f in findings]) if found else []
    gaps = corrected_differences(corrected) if any(each.gap for each in corrected) else None
    return {
        "made": findings,
        "table": grid,
        "corrected": found and gaps and with_agreement(gaps, found),
        "corrected_sentence": corrected_sentence(corrected),
        "chart": forest(scope, spec, findings),
        "findings": _in_words(scope, spec, findings, common),
        "sentence": _lead(scope, findings),
        "any_paired": any(finding.comparison.paired for finding in findings),
    }


def _lead(scope: Comparing, findings: list[Finding]) -> str:
    tested = [finding for finding in findings if finding.comparison.p is not None]
    if len(tested) < 2:
        return (tested or findings)[0].shown(scope.results, scope.by).sentence
    clear = sum(finding.is_clear for finding in findings)
    which = "All" if clear == len(tested) else f"{clear or 'None'} of these"
    said = (
        f"{which} {len(tested)} differences by {short(scope.results.called(scope.by))} "
        f"{'are' if clear > 1 else 'is'} clear, allowing for how many were tested."
    )
    is_unasked = scope.baseline in ("", ALL_PAIRS) and not any(scope.given["pairs"])
    if is_unasked and len(recorded_levels(scope.results, scope.rows, scope.by)) > ALL_PAIRS_UP_TO:
        said += " With this many levels, each is compared with the first."
    return said


def _in_words(
    scope: Comparing, spec: Spec, findings: list[Finding], said: list[str]
) -> list[dict[str, Any]]:
    """For common/finding.html: the clear ones first, without the caveats already `said`."""
    return [
        {
            "is_clear": finding.is_clear,
            "sentence": finding.shown(scope.results, scope.by).sentence,
            "caveats": [note for note in finding.caveats if note not in said],
            "flipped": (finding.comparison.a_only or 0) + (finding.comparison.b_only or 0),
            "href": evidence_url(scope, spec, finding),
        }
        for finding in sorted(findings, key=lambda finding: not finding.is_clear)
    ]
