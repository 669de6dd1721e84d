"""The Notes tab, and saving a review from a transcript."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from handoff import figures
from handoff.errors import BadQuery
from handoff.models import Experiment
from handoff.queries import experiments, reviews
from handoff.queries.results import Results, load
from handoff.queries.reviews import Reviewed
from handoff.store.reviews import MAX_NOTE, save
from handoff.views.chains import chain_cells, own_factors
from handoff.views.grids import Cell, Grid
from handoff.views.scope import Scope

WHOLE = "whole chain"
MAX_TAG_LINKS = 60
_STANDINGS = {
    "agrees": "Agree",
    "reviewer_passes": "Only the reviewer passes",
    "reviewer_fails": "Only the reviewer fails",
    "undecided": "Nothing to compare with",
}


@require_safe
def notes(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    found = reviews.listed(scope.results, scope.rows)
    shown, title = found, "Notes"
    if standing := scope.parameter("standing"):
        key = (scope.parameter("on") or None, scope.parameter("basis") or None, standing)
        shown = [review for review in found if (review.check, review.basis, review.standing) == key]
        title = f"Notes on {key[0] or 'whole chains'}: {_STANDINGS.get(standing, standing).lower()}"
    page = scope.paged(shown)
    tags = list(reviews.tag_counts(found).items())[:MAX_TAG_LINKS]
    context = {
        "agreement": _agreement(scope, found),
        "tags": [(tag, count, scope.chains_url(tag=tag)) for tag, count in tags],
        "grid": _list(scope, title, list(page)),
        "page": page,
        "all_url": scope.url("reviews") if standing else None,
    }
    return scope.render(request, "reviews/page.html", context)


@require_POST
def save_review(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    experiment = experiments.find(slug)
    parts = ("check",) if "remove" in request.POST else ("check", "verdict", "tags", "note")
    typed = {name: request.POST.get(name, "") for name in parts}
    try:
        save(experiment, pk, typed)
    except BadQuery as error:
        # htmx shows only a 200. The form comes back with what was typed.
        context = panel(experiment, load(experiment), pk, typed) | {"problem": str(error)}
        return render(request, "reviews/forms.html", context)
    if "HX-Request" not in request.headers:
        return redirect(reverse("transcript", args=[slug, pk], fragment="review"))
    context = panel(experiment, load(experiment), pk) | {"saved": True}
    return render(request, "reviews/forms.html", context)


def panel(
    experiment: Experiment, results: Results, pk: int, typed: dict[str, str] | None = None
) -> dict[str, Any]:
    """What a transcript's panel shows: each review with its form, and a form for a further one."""
    found = reviews.of_chain(results, pk)
    forms = {r.check or "": r.own_parts() | {"tags": ", ".join(r.tags)} for r in found}
    subjects = ["", *results.marks.at(reviews.row_of(results, pk))]
    refused = typed["check"] if typed else None
    if typed and refused in forms:
        forms[typed["check"]] = typed
    return {
        "action": reverse("chain-review", args=[experiment.slug, pk]),
        "chains_page": reverse("chains", args=[experiment.slug]),
        "reviews": [(r, forms[r.check or ""], refused == (r.check or "")) for r in found],
        "subjects": [name for name in subjects if name not in forms],
        "new": None if refused in forms else typed,
        "longest": MAX_NOTE,
    }


def _agreement(scope: Scope, found: list[Reviewed]) -> Grid | None:
    if not (tallies := reviews.agreement(found)):
        return None
    shown = [s for s in _STANDINGS if s != "undecided" or any(tally[s] for tally in tallies)]
    rows = []
    for tally in tallies:
        check, basis, compared = tally["check"], tally["basis"], tally["compared"]
        row = [Cell(check or WHOLE, kind="label"), Cell(basis or figures.DASH, kind="label")]
        share = f"{tally['agrees']:,}/{compared:,}"
        row.append(Cell(figures.percent(tally["agrees"] / compared), share) if compared else Cell())
        for standing in shown:
            href = scope.url("reviews", on=check, basis=basis, standing=standing)
            count = tally[standing]
            row.append(Cell(f"{count:,}", href=href) if count else Cell("0", kind="quiet"))
        rows.append(row)
    headings = ["On", "The verdict on view is", "Agreement", *(_STANDINGS[s] for s in shown)]
    caveat = "These are the chains that reviewers chose, so the others may agree more or less."
    return Grid("Reviewers against the verdicts on view", headings, rows, 2, [caveat])


def _list(scope: Scope, title: str, found: list[Reviewed]) -> Grid:
    factors = own_factors(scope.results)
    rows = []
    for review in found:
        basis = "" if review.basis == "recomputed" else review.basis or ""
        rows.append(
            [
                *chain_cells(scope, review.row, factors, "#review"),
                Cell(review.check or WHOLE, kind="text"),
                Cell(review.outcome or "check removed", basis, kind="text"),
                Cell(review.verdict or figures.DASH, "differs" * review.differs, kind="text"),
                Cell(", ".join(review.tags), kind="text"),
                Cell(review.note, kind="text note"),
            ]
        )
    headings = ["Chain", *factors, "On", "On view", "Reviewer", "Tags", "Note"]
    return Grid(title, headings, rows, len(headings))


urlpatterns = [
    path("experiments/<str:slug>/notes/", notes, name="reviews"),
    path("experiments/<str:slug>/chains/<int:pk>/review/", save_review, name="chain-review"),
]
