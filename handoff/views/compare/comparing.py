"""What every part of the Compare tab starts from: the factor, the measure, other experiments."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.http import HttpRequest, QueryDict
from django.urls import reverse
from django.utils.http import urlencode

from handoff.errors import BadQuery
from handoff.models import Experiment
from handoff.output.tables.groups import MAX_MATRIX_LEVELS
from handoff.queries import comparisons, experiments
from handoff.queries.results import is_derived, load
from handoff.queries.selection import Selection
from handoff.queries.tables import Group
from handoff.views.common.scope import Link, Scope

SETTINGS = ("by", "baseline", "pairs", "score", "with")
MAX_STAGE_FACTORS = 6
MAX_EXPERIMENT_CHOICES = 50


def _others(query: QueryDict) -> list[Experiment]:
    return [experiments.find(slug) for slug in dict.fromkeys(query.getlist("with")) if slug]


@dataclass
class Comparing(Scope):
    """Its results take in the experiments named by `with`."""

    @classmethod
    def of(cls, request: HttpRequest, slug: str) -> "Comparing":
        experiment = experiments.find(slug)
        results = load(experiment, *_others(request.GET))
        return cls(experiment, results, Selection.from_query(results, request.GET), request.GET)

    @classmethod
    def beside(cls, scope: Scope) -> "Comparing":
        others = _others(scope.query)
        results = load(scope.experiment, *others) if others else scope.results
        return cls(scope.experiment, results, scope.selection, scope.query)

    @cached_property
    def by(self) -> str:
        return self.parameter("by") or comparisons.default_factor(self.results, self.rows)

    @cached_property
    def score(self) -> str | None:
        return self.parameter("score") or comparisons.default_score(self.results, self.rows)

    @cached_property
    def levels(self) -> list[str]:
        return comparisons.level_names(self.results, self.rows, self.by)

    @cached_property
    def varying(self) -> list[str]:
        return self.results.varying(self.rows)

    @cached_property
    def series(self) -> str | None:
        """The second factor of a chart: the model, or else any other of the design."""
        others = comparisons.matched_on(self.results, self.rows, self.by)
        others.sort(key=lambda name: name != "model")
        return others[0] if others else None

    def settings(self) -> list[tuple[str, str]]:
        return [(name, value) for name in SETTINGS for value in self.query.getlist(name) if value]

    def level(self, parameter: str) -> str:
        asked = self.results.spellings.level(self.by, self.parameter(parameter))
        return comparisons.known_level(asked, self.by, self.levels)

    def require_few_levels(self) -> None:
        if len(self.levels) > MAX_MATRIX_LEVELS:
            raise BadQuery(
                f"This page shows up to {MAX_MATRIX_LEVELS} levels, and {self.by} has "
                f"{len(self.levels):,}. Filter them, or choose another factor."
            )

    def part_url(self, part: str = "", **more: Any) -> str:
        """A part of this tab, with the filter and the settings carried along."""
        kept: dict[str, Any] = {
            name: list(filter(None, self.query.getlist(name))) for name in SETTINGS
        }
        return self.url("compare", *filter(None, [part]), **kept | more)

    def report_url(self) -> str:
        chosen = {name: list(filter(None, self.query.getlist(name))) for name in SETTINGS}
        return self.url("report", **chosen | {"by": [self.by]})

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
        design = [name for name in self.varying if not is_derived(name)]
        # A stage that some chains lack is no reason to offer its one model.
        derived = [
            n for n in self.varying if is_derived(n) and len(self.results.levels(n).names) > 1
        ]
        return list(dict.fromkeys([*design, *derived[:MAX_STAGE_FACTORS], self.by]))

    def baseline_choices(self) -> list[str]:
        if self.by not in self.results.groupable or len(self.levels) > comparisons.MAX_PAIRS + 1:
            return []
        return self.levels

    def score_choices(self) -> list[str]:
        return self.results.scores.names_in(self.rows)

    def typed_pairs(self) -> str:
        return ",".join(filter(None, self.query.getlist("pairs")))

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
