"""The Findings tab, and the page on which something is pinned."""

from typing import Any
from uuid import uuid4

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods

from handoff.access.gate import author_of
from handoff.errors import BadQuery, Stale
from handoff.models import Experiment, Pin
from handoff.queries import experiments
from handoff.queries.results import load
from handoff.queries.selection import Selection
from handoff.store import pins
from handoff.views.common.forms import Choice, Text, cleaned
from handoff.views.common.scope import Scope
from handoff.views.findings import kinds, standing
from handoff.views.findings.exhibit import Exhibit


class PinForm(forms.Form):
    """`seen` is the version of the figures or the sentence that the form was drawn with."""

    action = Choice(("reword", "move", "unpin", "restore", "accept"))
    key = Text()
    sentence = Text()
    seen = Text()
    before = Text()
    after = Text()


class Undoing(forms.Form):
    unpinned = Text()


@require_http_methods(["GET", "HEAD", "POST"])
def new(request: HttpRequest, slug: str, kind: str) -> HttpResponse:
    """What is pinned is what this page showed, however old the page that led to it."""
    experiment, typed = experiments.find(slug), cleaned(PinForm, request.POST)
    context: dict[str, Any] = {"experiment": experiment, "sentence": typed["sentence"]}
    exhibit, problem = None, None
    try:
        exhibit = kinds.on_page(experiment, kind, request.GET)
        if request.method == "POST":
            return _back_to(_add(experiment, kind, exhibit, typed, author_of(request)))
    except BadQuery as error:
        problem = error
    context |= {
        "exhibit": exhibit,
        "problem": problem,
        "key": uuid4().hex,
        "seen": pins.version(exhibit and exhibit.figures),
        "longest": pins.MAX_SENTENCE,
    }
    return render(request, "findings/new.html", context, status=_status(problem))


@require_http_methods(["GET", "HEAD", "POST"])
def tab(request: HttpRequest, slug: str) -> HttpResponse:
    experiment, typed, problem = experiments.find(slug), cleaned(PinForm, request.POST), None
    if request.method == "POST":
        try:
            return _back_to(_change(experiment, typed))
        except BadQuery as error:
            problem = error
    findings = standing.in_order(experiment)
    keys = ["", *(each.pin.key for each in findings), ""]
    unpinned = list(experiment.pins.filter(is_unpinned=True).defer("figures"))
    undone = cleaned(Undoing, request.GET)["unpinned"]
    context = {
        "findings": list(zip(findings, keys, keys[2:], strict=False)),
        "changed": sum(bool(each.changes or each.gone) for each in findings),
        "tables": [each.exhibit.tables for each in findings if each.exhibit],
        "unpinned": unpinned,
        "just_unpinned": next((pin for pin in unpinned if pin.key == undone), None),
        "problem": problem,
        "typed": typed if typed["action"] == "reword" else None,
        "is_typed_on_view": typed["key"] in keys[1:-1],
        "longest": pins.MAX_SENTENCE,
        "needs_no_chains": True,
    }
    # Each finding has a filter of its own.
    scope = Scope(experiment, load(experiment), Selection(), QueryDict())
    return scope.render(request, "findings/page.html", context, _status(problem))


def _add(
    experiment: Experiment, kind: str, exhibit: Exhibit, typed: dict[str, Any], author: str
) -> Pin:
    if not pins.KEY.fullmatch(typed["key"]):
        raise BadQuery("The form was incomplete. Pin it again.")
    if not experiment.pins.filter(key=typed["key"]).exists():
        _require_seen(exhibit, typed["seen"])
    shown = {"state": exhibit.state, "title": exhibit.title, "figures": exhibit.figures}
    fields = {"kind": kind, "author": author, **shown, **exhibit.anchor}
    return pins.add(experiment, typed["key"], typed["sentence"], **fields)


def _change(experiment: Experiment, typed: dict[str, Any]) -> Pin:
    key = typed["key"]
    match typed["action"]:
        case "reword":
            return pins.reword(experiment, key, typed["sentence"], typed["seen"])
        case "move":
            beside = typed["after"] or typed["before"]
            return pins.move(experiment, key, beside, is_after=bool(typed["after"]))
        case "unpin":
            return pins.unpin(experiment, key)
        case "restore":
            return pins.restore(experiment, key)
        case "accept":
            pin: Pin = get_object_or_404(experiment.pins, key=key)
            exhibit = kinds.of_pin(pin)
            _require_seen(exhibit, typed["seen"])
            pins.take_again(pin, exhibit.title, exhibit.figures, exhibit.anchor)
            return pin
    raise BadQuery("`action` is missing.")


def _require_seen(exhibit: Exhibit, seen: str) -> None:
    if pins.version(exhibit.figures) != seen:
        raise Stale("The figures changed after the page was opened. Read them, then try again.")


def _back_to(pin: Pin) -> HttpResponse:
    page = reverse("findings", args=[pin.experiment.slug])
    return redirect(f"{page}?unpinned={pin.key}" if pin.is_unpinned else f"{page}#f-{pin.key}")


def _status(problem: BadQuery | None) -> int:
    return 200 if problem is None else 409 if isinstance(problem, Stale) else 400


urlpatterns = [
    path("experiments/<str:slug>/findings/", tab, name="findings"),
    path("experiments/<str:slug>/findings/new/<str:kind>/", new, name="pin"),
]
