"""Facts followed through chains. All of it is derived, and can be deleted and made again."""

from django.db import models

from handoff.models.experiments import Experiment
from handoff.models.fields import JSONText


class FactTemplate(models.Model):
    """What an experiment's tasks share, and so is no task's fact."""

    experiment = models.OneToOneField(
        Experiment, models.CASCADE, primary_key=True, related_name="+"
    )
    # A hash of the chains that it was taken from, and of the finder's version.
    sample = models.CharField(max_length=32)
    lines = JSONText()


class FactSegment(models.Model):
    """The facts of some chains with ids from `first` to `last`, as `store/facts/` packs them."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="+")
    # A hash of the template and of the finder's version. Segments of another are never read.
    basis = models.CharField(max_length=32)
    first = models.BigIntegerField()
    last = models.BigIntegerField()
    chains = models.BinaryField()
    counts = models.BinaryField()
    facts = models.BinaryField()
