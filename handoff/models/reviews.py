"""What a reader adds to a chain. It hangs on the chain, not on a verdict, so rescoring keeps it."""

from django.db import models

from handoff.models.chains import Chain
from handoff.models.experiments import Experiment
from handoff.models.fields import JSONText


class Review(models.Model):
    """A chain has at most one for itself and one for each check."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="reviews")
    chain = models.ForeignKey(Chain, models.CASCADE, related_name="reviews")
    # Null for the chain as a whole.
    check_name = models.TextField(null=True)
    verdict = models.CharField(max_length=4, null=True)
    tags = JSONText(default=list)
    note = models.TextField(default="")
