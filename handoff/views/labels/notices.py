"""What the labels have to say on other pages, above figures that they do not correct."""

from dataclasses import dataclass

from django.urls import reverse

from handoff.errors import BadQuery
from handoff.output.tables.agreement import kappa_in_words
from handoff.queries.agreement import biased_grader, usual_factor
from handoff.queries.corrected import Correction, correcting, drawn_labels
from handoff.queries.labels import ALL_CHECKS
from handoff.views.common.scope import Link, Scope
from handoff.views.labels.agreement import WHOLE
from scoring.statistics.correction import MIN_LABELS

# These count outcomes, whichever measure the address carries.
_OF_THE_OUTCOME = ("fate", "reliability")


@dataclass(frozen=True)
class Notice:
    text: str
    link: Link | None = None


def bias(scope: Scope, page: str = "") -> Notice | None:
    try:
        measure = scope.whole.rate.measure if page in _OF_THE_OUTCOME else scope.measure
    except BadQuery:
        # A figure may be of a measure that only stages have.
        return None
    if not (found := biased_grader(scope, measure)):
        return None
    check = found.subject.check
    graded = f"“{check}”" if check and check != ALL_CHECKS else found.subject.words
    text = (
        f"These pass rates can mislead: they rest on the grader of {graded}, which the labels "
        f"show to be biased. It {kappa_in_words(found.whole)}."
    )
    # Among several experiments, the labels may be another's.
    drawn = drawn_labels(scope.results)
    slug = drawn.filter(check_name=check).values_list("experiment__slug", flat=True).first()
    href = reverse("reviews", args=[slug or scope.experiment.slug], query={"on": check or WHOLE})
    words = "See the corrected rates" if found.corrects_any else "See the labels"
    return Notice(text, Link(words, href))


def uncorrected(scope: Scope, found: Correction | None) -> Notice | None:
    """Why a table has no corrected rate although there are labels, and a grouping that has."""
    if not found or not found.groups or found.corrects_any:
        return None
    most = max(found.groups, key=lambda group: group.drawn)
    too_few = f"a group needs {MIN_LABELS} random labels, and none has more than {most.drawn}"
    text = f"No rate here is corrected: {too_few if most.drawn < MIN_LABELS else most.why_not}."
    by = usual_factor(scope.results, scope.rows)
    if not correcting(scope, scope.measure, [by]):
        return Notice(text)
    words = f"Group by {scope.results.called(by)} alone"
    return Notice(text, Link(words, scope.url("table", by=by)))
