"""What every part of the Compare tab starts from: the factor, the measure, other experiments."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl

from django.http import HttpRequest, QueryDict
from django.urls import reverse
from django.utils.http import urlencode

from handoff.errors import BadQuery
from handoff.models import Experiment
from handoff.output.charts.spec import MAX_LEVELS, STAGE
from handoff.queries import comparisons, experiments
from handoff.queries.effects import leading_factor
from handoff.queries.groups import Group
from handoff.queries.results import is_derived, load
from handoff.queries.selection import Selection
from handoff.views.common.forms import Choice, Text, Texts, Whole, cleaned
from handoff.views.common.scope import Link, Scope, ScopeForm

SETTINGS = ("by", "baseline", "pairs", "score", "with")
_OF_LEVELS = ("baseline", "pairs", "a", "b")
MAX_STAGE_FACTORS = 6
MAX_EXPERIMENT_CHOICES = 50


class CompareForm(ScopeForm):
    """Names are looked up in the data by the part that uses them."""

    baseline = Text()
    pairs = Texts()
    series = Text()
    x = Text()
    # Two levels, a task, and two of its chains by their numbers.
    a = Text()
    b = Text()
    side = Choice("ab")
    task = Text()
    left = Whole()
    right = Whole()
    # A page of the levels.
    levels = Whole(least=1)
    # A count of the fate table.
    level = Text()
    field = Text()
    value = Text()
    ending = Choice(("pass", "fail", "error", "unscored"))

    def __init__(self, data: QueryDict) -> None:
        super().__init__(data)
        self.fields["with"] = Texts()


def _others(query: QueryDict) -> list[Experiment]:
    return list(map(experiments.find, dict.fromkeys(cleaned(CompareForm, query)["with"])))


@dataclass
class Comparing(Scope):
    """Its results take in the experiments named by `with`."""

    form = CompareForm

    @classmethod
    def of(cls, request: HttpRequest, slug: str) -> "Comparing":
        return cls.asking(experiments.find(slug), request.GET)

    @classmethod
    def asking(cls, experiment: Experiment, query: QueryDict) -> "Comparing":
        results = load(experiment, *_others(query))
        return cls(experiment, results, Selection.from_query(results, query), query)

    @classmethod
    def beside(cls, scope: Scope) -> "Comparing":
        others = _others(scope.query)
        results = load(scope.experiment, *others) if others else scope.results
        return cls(scope.experiment, results, scope.selection, scope.query)

    @cached_property
    def by(self) -> str:
        """An address that names levels and no factor must not change its meaning with the data."""
        if asked := self.given["by"]:
            return str(asked)
        if not any(map(self.given.get, _OF_LEVELS)):
            # An unknown measure is refused later, beside a form that needs a factor.
            with suppress(BadQuery):
                return leading_factor(self.results, self.rows, self.measure)
        return comparisons.default_factor(self.results, self.rows)

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each level's display name."""
        return {name: self.results.preferences.label(self.by, name) for name in self.levels}

    @property
    def is_chosen(self) -> bool:
        return any(map(self.given.get, ("by", "baseline", "pairs")))

    @property
    def has_many_levels(self) -> bool:
        return self.by in self.results.groupable and len(self.levels) > MAX_LEVELS

    @cached_property
    def baseline(self) -> str:
        """The one asked for or, where no pairs are either, the experiment's own."""
        if self.given["baseline"] or self.typed_pairs():
            return str(self.given["baseline"])
        return comparisons.usual_baseline(self.results, self.rows, self.by, self.measure) or ""

    @cached_property
    def levels(self) -> list[str]:
        return comparisons.level_names(self.results, self.rows, self.by)

    @cached_property
    def varying(self) -> list[str]:
        return self.results.varying(self.rows)

    @cached_property
    def series(self) -> str | None:
        """The second factor of a chart: as asked, else the model, else any other of the design."""
        if (asked := self.given["series"]) not in ("", self.by):
            return str(asked)
        others = comparisons.matched_on(self.results, self.rows, self.by)
        others.sort(key=lambda name: name != "model")
        return others[0] if others else None

    def settings(self) -> dict[str, Any]:
        """A figure's measure at each stage may be none of whole chains, so it stays behind."""
        kept = [n for n in SETTINGS if n != "score" or self.given["x"] not in (STAGE, "stage")]
        return {name: self.given[name] for name in kept if self.given[name]}

    def setting_inputs(self) -> list[tuple[str, str]]:
        return parse_qsl(urlencode(self.settings(), doseq=True))

    def level(self, parameter: str) -> str:
        asked = self.results.spellings.level(self.by, self.given[parameter])
        return comparisons.known_level(asked, self.by, self.levels)

    def part_url(self, part: str = "", **more: Any) -> str:
        """A part of this tab, with the filter and the settings carried along."""
        factor = {"by": self.by} if any(map(more.get, _OF_LEVELS)) else {}
        return self.url("compare", *filter(None, [part]), **self.settings() | factor | more)

    def report_url(self, **more: str) -> str:
        return self.url("report", **self.settings() | {"by": self.by} | more)

    def chains_url(self, group: Group | None = None, **options: str) -> str:
        """An experiment's list holds only its own chains, so several share a list in this tab."""
        if len(self.results.slugs) == 1:
            return super().chains_url(group, **options)
        narrowed = self.selection.narrowed(group.levels if group else {}, **options)
        return replace(self, selection=narrowed).part_url("chains")

    def transcript_url(self, row: int) -> str:
        slug = self.results.value("experiment", row)
        return reverse("transcript", args=[slug, int(self.results.pks[row])])

    def tabs(self) -> list[tuple[str, Link]]:
        """The other tabs are of this experiment alone, where a filter on the rest finds nothing."""
        if len(self.results.slugs) == 1:
            return super().tabs()
        return Scope(self.experiment, load(self.experiment), Selection(), self.query).tabs()

    def factor_choices(self) -> list[str]:
        offered = self.results.offered(self.rows)
        design = [name for name in offered if not is_derived(name)]
        # A stage that some chains lack is no reason to offer its one model.
        derived = [n for n in offered if is_derived(n) and len(self.results.levels(n).names) > 1]
        return list(dict.fromkeys([*design, *derived[:MAX_STAGE_FACTORS], self.by]))

    def baseline_choices(self) -> list[tuple[str, str]]:
        if self.by not in self.results.groupable or len(self.levels) > comparisons.MAX_PAIRS + 1:
            return []
        return list(self.labels.items())

    def typed_pairs(self) -> str:
        return ",".join(self.given["pairs"])

    def experiment_choices(self) -> list[str]:
        others = Experiment.objects.exclude(slug__in=self.results.slugs).order_by("-created")
        return list(others.values_list("slug", flat=True)[:MAX_EXPERIMENT_CHOICES])

    def experiment_chips(self) -> list[Link]:
        """Each other experiment, with the address that drops it and all that may depend on it."""
        page, others = reverse("compare", args=[self.experiment.slug]), self.results.slugs[1:]
        return [
            Link(slug, f"{page}?{urlencode([('with', kept) for kept in others if kept != slug])}")
            for slug in others
        ]
