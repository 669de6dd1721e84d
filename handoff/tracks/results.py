"""Finished runs as chains: storing one, and reading the latest back."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from django.db.models import QuerySet
from django.urls import reverse

from handoff import models
from handoff.store import chains, experiments, verdicts
from scoring.format import parse_chain
from scoring.records import Chain
from scoring.score import score_chain
from scoring.values import Json
from scoring.verdicts import Verdict

ORIGIN = "a live run on this server"
RECENT = 20
# A stored run's experiment, by its slug, and its chain's id.
Place = tuple[str, int]


@dataclass(frozen=True)
class Result:
    chain: Chain
    verdict: Verdict

    @classmethod
    def of(cls, data: Json, score: Callable[[Chain], Verdict]) -> "Result":
        chain = parse_chain({name: value for name, value in data.items() if name != "experiment"})
        return cls(chain, score(chain))


def store(track: str, result: Result) -> Place:
    """Adds the run to the track's experiment. Needs a transaction."""
    chain, verdict = result.chain, result.verdict
    rows = chains.to_rows(chain, ORIGIN)
    # As an import counts it, so that importing an export of the experiment adds no copy.
    rows.fingerprint = chains.nth_copy(rows.fingerprint, 1)
    experiment = experiments.lock(
        (experiments.of_track(track) or experiments.get_or_create(track)).pk
    )
    if checks := experiment.current_run.overrides:
        verdict = replace(verdict, checks=score_chain(chain, checks).checks)
    [pk] = chains.insert(experiment, None, [rows])
    verdicts.insert(experiment.current_run, {pk: verdicts.to_row(chain, verdict)})
    experiment.mark_changed()
    return experiment.slug, pk


def links(place: Place | None, site: str) -> Json:
    """A run's transcript and file. A dry run has neither."""
    return {
        name: place and site + reverse(route, args=place)
        for name, route in (("page", "transcript"), ("run_file", "track-run"))
    }


def hosted(track: str) -> QuerySet[models.Chain]:
    return models.Chain.objects.filter(experiment=experiments.of_track(track), upload=None)


def recent(track: str, site: str, entry: Callable[[Result], Json]) -> list[Json]:
    """The runs that this server hosted, newest first. Uploaded ones are left out."""
    experiment = experiments.of_track(track)
    if experiment is None:
        return []
    newest = list(hosted(track).order_by("-pk").values_list("pk", flat=True)[:RECENT])
    latest = chains.load(models.Chain.objects.filter(pk__in=newest))
    rows = experiment.current_run.verdicts.filter(chain_id__in=list(latest)).order_by("-chain_id")
    return [
        entry(Result(latest[row.chain_id], verdicts.from_row(row)))
        | links((experiment.slug, row.chain_id), site)
        for row in rows
    ]
