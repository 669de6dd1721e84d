from django.db import models

from handoff.models.experiments import ScoringRun


class Segment(models.Model):
    """A run's verdicts on the chains with ids from `first` to `last`, as packed columns."""

    run = models.ForeignKey(ScoringRun, models.CASCADE, related_name="segments", db_index=False)
    first = models.BigIntegerField()
    last = models.BigIntegerField()
    # How many of those chains are on view.
    size = models.IntegerField()
    version = models.IntegerField()
    digest = models.CharField(max_length=32)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "last"], name="one_segment")]
