"""What a person adds to a chain."""

from django.db import models

from handoff.models.experiments import Experiment
from handoff.models.fields import JSONText

# The author where nobody logs in.
LOCAL_REVIEWER = ""


class Review(models.Model):
    """One author's, on a chain or on one of its checks.

    It refers to no chain's row, so it outlasts the row. `store/anchors.py` finds its chain.
    """

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="reviews")
    # These four are copied from the chain that it was last saved on.
    identity = models.CharField(max_length=32)
    nth = models.IntegerField(default=1)
    fingerprint = models.CharField(max_length=32)
    origin = models.TextField()
    # What to call that chain while it is not on view.
    title = models.TextField()
    # A name and not an account, as it may come from another store's export.
    author = models.TextField(default=LOCAL_REVIEWER)
    # Null for the chain as a whole.
    check_name = models.TextField(null=True)
    verdict = models.CharField(max_length=4, null=True)
    # "pass", "fail" or "skip", as answered when the chain was drawn at random. Only this corrects a
    # rate: `verdict` may be a second thought, on a chain that its author chose to look at again.
    sampled = models.CharField(max_length=4, null=True)
    # A hash of the texts that were judged. Empty for notes from version 0.1.0.
    seen = models.CharField(max_length=32, default="")
    # It was tied to its chain after it was saved, so the texts may be others.
    is_moved = models.BooleanField(default=False)
    tags = JSONText(default=list)
    note = models.TextField(default="")

    # Set on a review that was placed on another version of its chain.
    is_inherited = False

    class Meta:
        indexes = [models.Index(fields=["identity", "experiment"], name="review_identity")]

    @property
    def opinion(self) -> str | None:
        return self.verdict or (None if self.sampled == "skip" else self.sampled)

    @property
    def may_be_outdated(self) -> bool:
        return self.is_inherited or self.is_moved

    def is_outdated(self, texts: str) -> bool:
        """`texts` is the hash of those that its chain has now."""
        return self.may_be_outdated and self.seen != texts if self.seen else self.is_inherited
