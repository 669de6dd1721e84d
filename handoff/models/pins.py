"""A finding: something that was on view, with a person's sentence about it."""

from django.db import models
from django.utils import timezone

from handoff.models.experiments import Experiment
from handoff.models.fields import JSONText


class Pin(models.Model):
    """It refers to no chain's row, so nothing that an upload does can delete it."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="pins")
    # Made with the form and kept in an export, so that neither can add a pin twice.
    key = models.CharField(max_length=32)
    # One of `views/findings/kinds.py`, and that page's query with its defaults filled in.
    kind = models.CharField(max_length=16)
    state = models.TextField()
    sentence = models.TextField()
    author = models.TextField()
    position = models.IntegerField()
    is_unpinned = models.BooleanField(default=False)
    # What it showed when it was `taken`: each figure is [id, name, text].
    title = models.TextField()
    figures = JSONText(default=list)
    taken = models.DateTimeField(default=timezone.now)
    # For a transcript, these find its chain as they do a review's.
    identity = models.CharField(max_length=32, default="")
    nth = models.IntegerField(default=1)
    fingerprint = models.CharField(max_length=32, default="")
    origin = models.TextField(default="")

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["experiment", "key"], name="pin_key")]
