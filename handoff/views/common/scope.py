"""What every page of an experiment starts from: its chains, within the address's filter."""

import re
import sys
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, ClassVar

from django import forms
from django.core.paginator import Page
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import reverse
from django.utils.http import urlencode

from handoff.errors import BadQuery
from handoff.models import Job
from handoff.output.charts.spec import CORRECTED
from handoff.queries import experiments, jobs, measures
from handoff.queries.groups import Group
from handoff.queries.measures import Measure
from handoff.queries.results import MISSING, load
from handoff.queries.selection import ALSO, OPTIONS, Selection
from handoff.queries.subset import Subset
from handoff.store import pins
from handoff.views.common.downloads import DownloadForm, page_or_file
from handoff.views.common.forms import Text, cleaned, page_of
from handoff.views.common.tabs import TABS

PAGE_SIZE = 50
MAX_FILTER_FACTORS = 10
MAX_FILTER_LEVELS = 200


@dataclass(frozen=True)
class Link:
    text: str
    href: str


def asking_for_corrected(context: dict[str, Any]) -> dict[str, str]:
    """The report has corrected figures where the page that leads to it does."""
    return {"rates": CORRECTED} if context.get("corrected") else {}


class ScopeForm(forms.Form):
    score = Text()
    by = Text()


@dataclass
class Scope(Subset):
    """`given` has the values of its `form`. A page reads any others with `asked`."""

    query: QueryDict
    form: ClassVar[type[forms.Form]] = ScopeForm

    @classmethod
    def of(cls, request: HttpRequest, slug: str) -> "Scope":
        experiment = experiments.find(slug)
        results = load(experiment)
        return cls(experiment, results, Selection.from_query(results, request.GET), request.GET)

    @cached_property
    def unfinished(self) -> list[Job]:
        return jobs.unfinished(self.experiment)

    @cached_property
    def stamp(self) -> str:
        return jobs.stamp(self.experiment)

    @cached_property
    def measure(self) -> Measure:
        return measures.chosen(self.results, self.rows, self.given["score"], own_first=True)

    @cached_property
    def measure_name(self) -> str:
        """As it was asked for if it is unknown, so that a form can be shown beside the refusal."""
        try:
            return self.measure.name
        except BadQuery:
            return str(self.given["score"])

    def measure_choices(self) -> list[tuple[str, str]]:
        """None where there is nothing to choose between."""
        choices = measures.choices(self.results, self.rows, self.measure_name)
        return choices if len(choices) > 1 else []

    @cached_property
    def given(self) -> dict[str, Any]:
        return self.asked(self.form)

    def asked(self, form: type[forms.Form]) -> dict[str, Any]:
        return cleaned(form, self.query)

    def row_limit(self, on_a_page: int) -> int:
        """A table that is being downloaded has all its rows."""
        return sys.maxsize if self.is_download else on_a_page

    def paged(self, items: Any, size: int = PAGE_SIZE) -> "Page[Any]":
        return page_of(items, self.row_limit(size), self.query)

    @cached_property
    def carried_measure(self) -> list[tuple[str, str]]:
        """The chosen measure travels as the filter does, unless only stages have it."""
        name = self.query.get("score")
        is_known = name and name in measures.names(self.results, self.results.everything)
        return [("score", str(name))] if is_known else []

    def url(self, page: str, /, *args: Any, **more: Any) -> str:
        """A page or route of this experiment, with the filter and the measure carried along."""
        kept = self.selection.parameters()
        kept += [] if "score" in more or page.startswith("api-") else self.carried_measure
        query = urlencode(kept + [item for item in more.items() if item[1] not in (None, "")], True)
        return reverse(page, args=[self.experiment.slug, *args]) + (f"?{query}" if query else "")

    def chains_url(self, group: Group | None = None, **options: str) -> str:
        """The list of exactly the group's chains, or of those of them that meet the options."""
        narrowed = self.selection.narrowed(group.levels if group else {}, **options)
        query = urlencode(narrowed.parameters() + self.carried_measure)
        return f"{self._chains_page}?{query}".removesuffix("?")

    def render(
        self, request: HttpRequest, template: str, context: dict[str, Any], status: int = 200
    ) -> HttpResponse:
        report_url = partial(self.report_url, **asking_for_corrected(context))
        shared = {"scope": self, "experiment": self.experiment, "report_url": report_url}
        watched = request.headers.get("X-Watched-Seconds", "")
        if re.fullmatch(r"\d{1,3}\.\d\d", watched):
            shared["has_grown"] = jobs.was_added_to(self.experiment, float(watched))
        is_partial = any(job.state != Job.State.DONE for job in self.unfinished)
        name = self.experiment.slug
        return page_or_file(request, template, shared | context, name, status, is_partial)

    def report_url(self, **more: str) -> str:
        return self.url("report", **more)

    @cached_property
    def has_findings(self) -> bool:
        return pins.on_view(self.experiment).exists()

    def tabs(self) -> list[tuple[str, Link]]:
        """Each page's name and link. A page that the data cannot fill has no tab."""
        shown = [tab for tab in TABS if tab.applies(self.experiment, self.results)]
        return [(tab.page, Link(tab.title, self.url(tab.page))) for tab in shown]

    def chips(self) -> list[Link]:
        """Each part of the filter, with the query that drops it."""
        return [
            Link(text, self._requery(rest))
            for text, rest in self.selection.parts(self.results.called)
        ]

    def without_broken(self) -> str:
        """The query for this page without the runs that broke, unless that would leave none."""
        if self.whole.errors == self.whole.chains:
            return ""
        return self._requery(self.selection.narrowed(outcome="unbroken"))

    def filter_choices(self) -> list[tuple[str, list[str]]]:
        """The factors to offer in a filter, with their levels."""
        results = self.results
        names = [*results.offered(results.everything)[:MAX_FILTER_FACTORS], "task", "repeat"]
        choices = []
        for name in names:
            levels = results.levels(name)
            present = levels.names + [MISSING] * bool((levels.codes < 0).any())
            if 1 < len(present) <= MAX_FILTER_LEVELS:
                choices.append((name, present))
        return choices

    @cached_property
    def is_download(self) -> bool:
        return "table" in self.query and all(self.asked(DownloadForm).values())

    @cached_property
    def _chains_page(self) -> str:
        return reverse("chains", args=[self.experiment.slug])

    def _requery(self, selection: Selection) -> str:
        dropped = {"where", "page", ALSO, *OPTIONS}
        kept = [(name, values) for name, values in self.query.lists() if name not in dropped]
        return "?" + urlencode([*selection.parameters(), *kept], doseq=True)
