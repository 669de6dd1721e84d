"""The grader against people on the Labels tab."""

from typing import Any

from django import forms

from handoff.output.tables import agreement as tables
from handoff.output.tables.corrected import corrected_differences, corrected_rates
from handoff.queries.agreement import agreement
from handoff.queries.labels import ALL_CHECKS, CONTESTED, Subject, judged_check, labelled_checks
from handoff.queries.results import Results
from handoff.queries.reviews import Reviewed
from handoff.views.common.forms import Choice, Text
from handoff.views.common.scope import Scope

MAX_CHOICES = 300
# In an address, where no `on` would mean whatever has labels.
WHOLE = "(whole chains)"


class Asked(forms.Form):
    on = Text()
    grader = Choice(["verdicts", "claims"])


def subject_choices(results: Results, subject: Subject) -> list[tuple[str, str]]:
    names = results.marks.names[:MAX_CHOICES]
    offered = [*[ALL_CHECKS] * (len(names) > 1), *names, *filter(None, [subject.check])]
    return [(name, Subject(name).words) for name in dict.fromkeys(offered)]


def section(scope: Scope, reviews: list[Reviewed]) -> dict[str, Any]:
    asked, results = scope.asked(Asked), scope.results
    check = None if asked["on"] == WHOLE else asked["on"] or _usual_check(results, reviews)
    subject = Subject(check, asked["grader"] == "claims")
    found = agreement(scope, subject, scope.given["by"])
    counts, by = found.whole.counts, ",".join(found.by)
    return {
        "found": found,
        "whole": WHOLE,
        "choices": subject_choices(results, subject),
        "by": by,
        "factors": list(dict.fromkeys([*results.offered(scope.rows), by])),
        "has_claims": subject.claimed
        or (scope.whole.disagreements is not None and scope.whole.claims),
        "kappa": tables.kappa_cell(counts),
        "counts": tables.counts_table(scope, found) if counts.compared else None,
        "rates": corrected_rates(scope, found) if found.whole.drawn else None,
        "differences": corrected_differences(found.differences()),
        "people": tables.people_table(found),
        "contested": len(set(found.whole.rows[found.labels.is_contested[found.whole.items]])),
        "contested_url": scope.chains_url(labelled=subject.filter(CONTESTED)),
    }


def _usual_check(results: Results, reviews: list[Reviewed]) -> str | None:
    """What has the most labels; all checks together, if several have some. Else a judged one."""
    if not (labels := [review for review in reviews if review.is_label]):
        return judged_check(results)
    checks = list(filter(None, labelled_checks(results, labels)))
    if not checks or 2 * sum(review.check is None for review in labels) >= len(labels):
        return None
    return checks[0] if len(checks) == 1 else ALL_CHECKS
