"""The Labels tab, and saving a review from a transcript."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from handoff.access.gate import author_of
from handoff.errors import BadQuery, Stale
from handoff.models import Experiment
from handoff.models.reviews import LOCAL_REVIEWER
from handoff.output import display
from handoff.output.table import Cell, Table
from handoff.queries import experiments, reviews
from handoff.queries.results import Results, load
from handoff.queries.reviews import Reviewed
from handoff.store.reviews import MAX_NOTE, save
from handoff.views.common.forms import Choice, Given, Text, cleaned
from handoff.views.common.scope import Scope
from handoff.views.experiment.chains import chain_cells, own_factors
from handoff.views.labels import agreement

WHOLE = "whole chain"
MAX_TAG_LINKS = 60
MAX_SET_ASIDE = 50
_STANDINGS = {
    "agrees": "Agree",
    "reviewer_passes": "Only the reviewer passes",
    "reviewer_fails": "Only the reviewer fails",
    "undecided": "Nothing to compare with",
}


class Listing(forms.Form):
    standing = Choice(_STANDINGS)
    on = Text()
    basis = Text()


class ReviewForm(forms.Form):
    """The store judges the parts, so that a refused note goes back into its form as typed."""

    check = Text(strip=False)
    verdict = Text(strip=False)
    tags = Text(strip=False)
    note = Text(strip=False)
    version = forms.Field(required=False)
    remove = Given()


@require_safe
def notes(request: HttpRequest, slug: str) -> HttpResponse:
    scope = Scope.of(request, slug)
    found = reviews.listed(scope.results, scope.rows)
    # The sample's answers are counted above, and would bury what people wrote.
    shown = [
        r for r in found if r.tags or r.note or r.outdated or r.verdict not in (None, r.sampled)
    ]
    title = "Notes"
    asked = scope.asked(Listing)
    if standing := asked["standing"]:
        key = (asked["on"] or None, asked["basis"] or None, standing)
        shown = [review for review in found if (review.check, review.basis, review.standing) == key]
        title = f"Notes on {key[0] or 'whole chains'}: {_STANDINGS[standing].lower()}"
    page = scope.paged(shown)
    tags = list(reviews.tag_counts(found).items())[:MAX_TAG_LINKS]
    context = {
        "agreement": None if standing else agreement.section(scope, found),
        "downloads": [("Labels", [("CSV", scope.url("api-export", rows="labels"))])],
        "tags": [(tag, count, scope.chains_url(tag=tag)) for tag, count in tags],
        "table": _list(scope, title, list(page)),
        "page": page,
        "set_aside": None if standing or scope.selection else _set_aside(scope),
        "all_url": scope.url("reviews") if standing else None,
    }
    return scope.render(request, "labels/page.html", context)


@require_POST
def save_review(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    experiment, author = experiments.find(slug), author_of(request)
    typed = cleaned(ReviewForm, request.POST)
    version, is_removal = typed.pop("version"), typed.pop("remove")
    given = {"check": typed["check"]} if is_removal else typed
    try:
        save(experiment, pk, given | {"version": version}, author)
    except BadQuery as error:
        is_stale = isinstance(error, Stale)
        if not is_stale:
            # Only a refusal as stale tells the author to look at what is now stored.
            typed["version"] = version or ""
        context = panel(experiment, load(experiment), pk, author, typed)
        context |= {"problem": str(error), "is_stale": is_stale}
        return render(request, "labels/refused.html", context, status=409 if is_stale else 400)
    if "HX-Request" not in request.headers:
        return redirect(reverse("transcript", args=[slug, pk], fragment="review"))
    context = panel(experiment, load(experiment), pk, author)
    done = "Removed." if is_removal else "Saved."
    return render(request, "labels/forms.html", context | {"done": done})


def panel(
    experiment: Experiment,
    results: Results,
    pk: int,
    author: str,
    typed: dict[str, str] | None = None,
) -> dict[str, Any]:
    """Everyone's reviews, a form with each of the author's own, and one for a further review.

    `typed` was refused, and goes back into its form.
    """
    found = reviews.of_chain(results, pk)
    own = {r.check or "": r for r in found if (r.author or LOCAL_REVIEWER) == author}
    forms = {
        check: r.own_parts() | {"tags": ", ".join(r.tags), "version": r.version}
        for check, r in own.items()
    }
    new: dict[str, Any] = {}
    if typed:
        forms.get(typed["check"], new).update(typed, is_refused=True)
    subjects = ["", *results.marks.at(reviews.row_of(results, pk)), new.get("check", "")]
    return {
        "action": reverse("chain-review", args=[experiment.slug, pk]),
        "transcript": reverse("transcript", args=[experiment.slug, pk]),
        "chains_page": reverse("chains", args=[experiment.slug]),
        "reviews": [(r, r in own.values() and forms[r.check or ""]) for r in found],
        "shows_authors": bool(author) or any(r.author for r in found),
        "subjects": [name for name in dict.fromkeys(subjects) if name not in forms],
        "new": new,
        "longest": MAX_NOTE,
    }


def _list(scope: Scope, title: str, found: list[Reviewed]) -> Table:
    factors = own_factors(scope.results)
    is_team = any(review.author for review in found)
    rows = []
    for review in found:
        basis = "" if review.basis == "recomputed" else review.basis or ""
        rows.append(
            [
                *chain_cells(scope, review.row, factors, "#review"),
                Cell(review.check or WHOLE, kind="text"),
                Cell(review.outcome or "check removed", basis, kind="text"),
                *[Cell(review.by, kind="text")] * is_team,
                Cell(review.verdict or display.DASH, "differs" * review.differs, kind="text"),
                Cell(", ".join(review.tags), kind="text"),
                Cell(
                    review.note,
                    "on another version" * (review.inherited or review.outdated),
                    kind="text note",
                ),
            ]
        )
    people = ["By", "Their verdict"] if is_team else ["Reviewer"]
    headings = ["Chain", *factors, "On", "On view", *people, "Tags", "Note"]
    return Table(title, headings, rows, len(headings)).calling(scope.results.called)


def _set_aside(scope: Scope) -> Table | None:
    if not (found := reviews.set_aside(scope.experiment)):
        return None
    rows = []
    for review in found[: scope.row_limit(MAX_SET_ASIDE)]:
        about = (review.check_name or WHOLE, review.author or reviews.UNNAMED)
        said = (review.opinion or review.sampled or display.DASH, ", ".join(review.tags))
        rows.append(
            [
                Cell(review.title or review.origin, kind="label"),
                *(Cell(text, kind="text") for text in (*about, *said)),
                Cell(review.note, kind="text note"),
            ]
        )
    caveats = ["Their chains were removed or replaced. A note returns when its chain does."]
    if len(rows) < len(found):
        caveats.append(f"These are {len(rows):,} of {len(found):,}; a download has them all.")
    headings = ["Chain", "On", "By", "Their verdict", "Tags", "Note"]
    return Table("Notes set aside", headings, rows, len(headings), caveats)


urlpatterns = [
    path("experiments/<str:slug>/notes/", notes, name="reviews"),
    path("experiments/<str:slug>/chains/<int:pk>/review/", save_review, name="chain-review"),
]
