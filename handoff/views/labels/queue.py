"""The labelling queue. It takes no filter, which would give away the model and spoil the sample."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods

from handoff.access.gate import author_of
from handoff.errors import BadQuery, Stale
from handoff.models import Chain, Experiment
from handoff.queries import experiments
from handoff.queries.labelling import Queue
from handoff.queries.labels import Subject
from handoff.queries.results import load
from handoff.store import chains, labels
from handoff.views.common.forms import Choice, Text, cleaned
from handoff.views.labels import blind
from handoff.views.labels.agreement import WHOLE, subject_choices
from scoring.score import checks_in_force

MAX_UNDOS = 20
_TICKET = 16


class QueueForm(forms.Form):
    on = Text()
    item = forms.RegexField(r"\A[0-9a-f]{16}\Z", required=False)
    # The tickets last answered in this tab, so that it can undo only its own.
    done = forms.RegexField(r"\A([0-9a-f]{16})+\Z", required=False, max_length=_TICKET * MAX_UNDOS)
    answer = Choice(["pass", "fail", "skip", "undo"])


@require_http_methods(["GET", "HEAD", "POST"])
def labelling(request: HttpRequest, slug: str) -> HttpResponse:
    experiment = experiments.find(slug)
    given = cleaned(QueueForm, request.POST if request.method == "POST" else request.GET)
    queue = Queue(load(experiment), Subject(given["on"] or None), author_of(request))
    if request.method != "POST":
        return _page(request, experiment, queue, given)
    try:
        query = _answer(experiment, queue, given)
    except Stale as error:
        done = given["done"][:-_TICKET] if given["answer"] == "undo" else given["done"]
        return _page(request, experiment, queue, given | {"item": "", "done": done}, str(error))
    query = {name: value for name, value in ({"on": given["on"]} | query).items() if value}
    return redirect(reverse("labelling", args=[slug], query=query))


def _answer(experiment: Experiment, queue: Queue, given: dict[str, str]) -> dict[str, str]:
    """Gives the parameters of the page that follows."""
    is_undo, done = given["answer"] == "undo", given["done"]
    if not given["answer"] or not (ticket := done[-_TICKET:] if is_undo else given["item"]):
        raise BadQuery("There is nothing to undo." if is_undo else "Give an item and an answer.")
    if (item := queue.item(ticket)) is None:
        raise Stale(labels.GONE)
    items = queue.items
    chain = int(queue.results.pks[items.rows[item]])
    label = labels.Label(chain, items.check_of(item), queue.author, given["answer"], True)
    if is_undo:
        labels.take_back(experiment, label)
        return {"item": ticket, "done": done[:-_TICKET]}
    labels.answer(experiment, label)
    return {"done": (done + ticket)[-_TICKET * MAX_UNDOS :]}


def _page(
    request: HttpRequest,
    experiment: Experiment,
    queue: Queue,
    given: dict[str, str],
    problem: str = "",
) -> HttpResponse:
    item = queue.item(given["item"]) if given["item"] else None
    if item is None or item in queue.own:
        item = queue.upcoming()
    last = queue.item(given["done"][-_TICKET:]) if given["done"] else None
    context: dict[str, Any] = {
        "experiment": experiment,
        "queue": queue,
        "given": given,
        "choices": subject_choices(queue.results, queue.subject),
        "last": queue.own.get(last) if last is not None else None,
        "problem": problem,
        "whole": WHOLE,
        "factor": queue.results.called(queue.factor),
        "counted": queue.progress[0],
        "needed": queue.progress[1],
    }
    if item is not None:
        pk, check = int(queue.results.pks[queue.items.rows[item]]), queue.items.check_of(item)
        # Also if it has just been replaced: the answer is then refused.
        for chain in chains.load(Chain.stored.filter(pk=pk)).values():
            checks = checks_in_force(chain, experiment.current_run.overrides)
            factors = map(queue.results.levels, queue.results.factor_names)
            context |= blind.shown(chain, checks, check, (n for f in factors for n in f.names))
        context |= {"ticket": queue.ticket(item), "is_whole": check is None}
    return render(request, "labels/queue.html", context, status=409 if problem else 200)


urlpatterns = [path("experiments/<str:slug>/labelling/", labelling, name="labelling")]
