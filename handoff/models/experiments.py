"""Experiments, and the runs that scored them."""

import re
import uuid

from django.db import models
from django.urls import reverse

from handoff.models.fields import JSONText
from scoring.overrides import Override, parse_overrides


def slug_of(name: str) -> str:
    return re.sub(r"[^\w.]+", "-", name.lower())[:80].strip(".-") or "experiment"


class Experiment(models.Model):
    slug = models.CharField(max_length=80, unique=True)
    name = models.TextField()
    # The live track whose runs it takes although it no longer has that track's name.
    track = models.CharField(max_length=16, null=True)
    # What the first file said beside its chains, such as a description.
    details = JSONText(default=dict)
    # The run whose verdicts are on view. It is null only while the experiment is being created.
    run = models.ForeignKey("ScoringRun", models.SET_NULL, null=True, related_name="+")
    # Changes with every change of chains or verdicts; what is cached is keyed by it.
    revision = models.UUIDField(default=uuid.uuid4)
    created = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("experiment", args=[self.slug])

    @property
    def current_run(self) -> "ScoringRun":
        assert self.run is not None
        return self.run

    def mark_changed(self) -> None:
        Experiment.objects.filter(pk=self.pk).update(revision=uuid.uuid4())


class ScoringRun(models.Model):
    """One scoring of an experiment. Its `checks` add to, or by name replace, each chain's."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="runs")
    checks = JSONText(default=list)
    # The run whose checks were changed to give these.
    based_on = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    # {factor: [level]}. Chains outside it keep the verdicts that they have in `based_on`.
    where = JSONText(default=dict)
    # The `Revision` that gave its checks, until that is on view.
    change = JSONText(null=True)
    # The run that it first took the place of, and how many chains' outcomes that changed.
    replaced = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    changed = models.IntegerField(null=True)
    # The models that gave it verdicts: the judge, the local one, or both.
    judge = models.TextField(default="")
    created = models.DateTimeField(auto_now_add=True)
    # When it was first complete; null for a run that is unfinished or was cancelled.
    published = models.DateTimeField(null=True)
    # Its verdicts have been deleted.
    dropped = models.BooleanField(default=False)

    @property
    def overrides(self) -> list[Override]:
        return parse_overrides(self.checks)
