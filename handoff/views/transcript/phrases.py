"""Any text, followed through a chain and its task's other chains, and kept as a check."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from handoff.errors import BadQuery
from handoff.jobs import rescoring
from handoff.queries import chains, history
from handoff.queries.selection import Selection
from handoff.store import chains as stored
from handoff.store import experiments
from handoff.store.checks import Revision, read_checks, versions_within
from handoff.views.common.forms import cleaned
from handoff.views.common.scope import PAGE_SIZE, Scope
from handoff.views.transcript import strip
from handoff.views.transcript.carried import Fact, facts_of
from handoff.views.transcript.forms import WAYS, PhraseForm
from scoring.overrides import Override, Where
from scoring.records import Chain
from scoring.rules.table import fault_of
from scoring.score import acting_stages, score_chain
from scoring.statistics.units import Codes
from scoring.values import Json, excerpt

if TYPE_CHECKING:
    from scoring.rules.sought import Sought

MAX_FACTORS = 4
_LONGEST_NAME = 40
# Every listed chain is read on the spot, so long ones come a few at a time.
_CHARACTERS_A_PAGE = 400_000
# A longer phrase is a statement, which few stages would repeat word for word.
_LITERAL_WORDS = 4


@dataclass(frozen=True)
class Phrase:
    text: str
    way: str
    ways: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str, way: str, chain: Chain) -> "Phrase | None":
        """A fact of the chain that it was selected in is sought as the strip seeks it."""
        if not text:
            return None
        is_fact = way == "fact" or _sought(text, chain).is_a_fact
        # To `number`, £1.4m is 1.4, so it is not offered beside the value.
        unfit = "number" if is_fact else "fact"
        offered = tuple(w for w in WAYS if w != unfit and not fault_of(cls(text, w).rule))
        if not offered:
            raise BadQuery(f"“{excerpt(text)}” holds nothing to look for.")
        usual = "states" if len(text.split()) > _LITERAL_WORDS else "contains"
        usual = usual if any(map(str.isalpha, text)) else "number"
        wanted = (way, "fact", usual, "contains", *offered)
        return cls(text, next(w for w in wanted if w in offered), offered)

    @property
    def rule(self) -> Json:
        return {"type": self.way, "value": self.text}

    def through(self, chain: Chain) -> Fact | None:
        """None for a run that broke or has no text. None of the chain's own checks is run."""
        bare = replace(chain, checks=[], track_run={})
        check = [Override(excerpt(self.text, _LONGEST_NAME), self.rule, carried=True)]
        thread = next(iter(facts_of(bare, score_chain(bare, check), check).values()), None)
        if thread and self.way == "fact":
            changes = _sought(self.text, chain).changes
            handed = enumerate(stage.speaker.handed_on for stage in thread.stages)
            thread.became = {index: changes[text] for index, text in handed if text in changes}
        return thread


def _sought(text: str, chain: Chain) -> "Sought":
    # The finder is slow to import, and most requests never need it.
    from scoring.rules.sought import Sought

    return Sought(text, chain)


@dataclass
class Task:
    """The chains of one chain's task, whatever the page's filter is."""

    scope: Scope
    row: int

    @cached_property
    def selection(self) -> Selection:
        levels = self.scope.results.levels("task")
        return Selection({"task": (levels.name(int(levels.codes[self.row])),)})

    @cached_property
    def rows(self) -> Codes:
        return self.selection.rows(self.scope.results)

    @cached_property
    def where(self) -> Where:
        return history.where_of(self.selection, self.scope.results)

    def check_for(self, phrase: Phrase, checks: list[Override]) -> str | None:
        """The name under which these checks have the phrase for this task."""
        for check in checks:
            version = versions_within(check, self.where)[1]
            if version and version.rule == phrase.rule and version.carried:
                return check.name
        return None

    def name_for(self, phrase: Phrase, checks: list[Override]) -> str:
        """One that replaces no check, and adds to no other rule's pass rate."""
        rules = {check.name: [version.rule for version in check.versions()] for check in checks}
        alike = {n for n, used in rules.items() if all(rule == phrase.rule for rule in used)}
        taken = {*self.scope.results.marks.names, *rules} - alike
        name = excerpt(phrase.text, _LONGEST_NAME)
        return next(n for i in count(1) if (n := name + f" ({i})" * (i > 1)) not in taken)


def following(scope: Scope, pk: int, own: Chain, phrase: Phrase) -> dict[str, Any]:
    results = scope.results
    if (row := results.row_of(pk)) is None:
        return {}
    task = Task(scope, row)
    fitting = _CHARACTERS_A_PAGE // (sum(len(call.output) for call in own.calls) + 1)
    others = (other for other in task.rows.tolist() if other != row)
    page = scope.paged([row, *others], min(max(fitting, 4), PAGE_SIZE))
    summaries = [chains.summary(results, each) for each in page]
    loaded = stored.load(scope.experiment.chains.filter(pk__in=[s["number"] for s in summaries]))
    routes = [acting_stages(chain) for chain in loaded.values()]
    longest = max(routes, key=len, default=[])
    hops = strip.hops_around(longest, 0)
    if any(a.label != b.label for route in routes for a, b in zip(route, longest, strict=False)):
        hops = [replace(hop, heading=hop.heading and str(hop.index + 1)) for hop in hops]
    factors = results.design(task.rows)[:MAX_FACTORS]
    listed = []
    for chain in (each for each in summaries if each["number"] in loaded):
        thread = phrase.through(loaded[chain["number"]])
        address = scope.url("transcript", chain["number"], phrase=phrase.text, way=phrase.way)
        levels = chains.labels(results, chain["factors"], factors)
        levels += [f"repeat {chain['repeat']}"] if chain["repeat"] is not None else []
        listed.append(
            {
                "name": " · ".join(filter(None, levels)) or f"chain {chain['number']}",
                "is_chosen": chain["number"] == pk,
                "href": f"{address}#following",
                "cells": thread and strip.cells(thread, hops, address),
                "arrives": thread and thread.result.outcome == "pass",
                "why_not": "the run broke" if chain["outcome"] == "error" else "cannot be followed",
            }
        )
    kept = task.check_for(phrase, rescoring.coming_checks(scope.experiment))
    return {
        "phrase": phrase,
        "ways": [(way, WAYS[way]) for way in phrase.ways],
        "hops": hops,
        "density": strip.density(hops),
        "chains": listed,
        "page": page,
        "followed": sum(each["cells"] is not None for each in listed),
        "arrivals": sum(bool(each["arrives"]) for each in listed),
        "kept": kept,
        "is_scoring": kept != task.check_for(phrase, scope.experiment.current_run.overrides),
        "edit_url": kept
        and replace(scope, selection=task.selection).url("check-editor", edit=kept),
    }


@require_POST
def keep(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    """Keeps the phrase of the transcript's address as a check, or with `undo` removes that."""
    scope = Scope.of(request, slug)
    asked = cleaned(PhraseForm, request.GET)
    chain = stored.load(scope.experiment.chains.filter(pk=pk)).get(pk)
    if (row := scope.results.row_of(pk)) is None or chain is None:
        raise Http404("There is no such chain.")
    if (phrase := Phrase.of(asked["phrase"], asked["way"], chain)) is None:
        raise BadQuery("There is no phrase to keep.")
    task = Task(scope, row)
    with transaction.atomic():
        # Under the lock, so that a double click starts one run.
        experiment = experiments.lock(scope.experiment.pk)
        checks = rescoring.coming_checks(experiment)
        kept = task.check_for(phrase, checks)
        if kept and "undo" in request.POST:
            rescoring.start(experiment, Revision([], task.where, [kept]))
        elif not kept and "undo" not in request.POST:
            # Only observed: one click must not change which chains pass.
            name = task.name_for(phrase, checks)
            check = {"name": name, "rule": phrase.rule, "carried": True, "observe": True}
            rescoring.start(experiment, Revision(read_checks([check]), task.where))
    return redirect(reverse("transcript", args=[slug, pk], query=request.GET, fragment="following"))


urlpatterns = [path("experiments/<str:slug>/chains/<int:pk>/keep/", keep, name="keep-phrase")]
