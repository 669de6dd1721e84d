"""A run on a live track while it is played. Its result is a chain, and outlasts this row."""

from django.db import models

from handoff.models.fields import JSONText


class LiveRun(models.Model):
    id = models.CharField(primary_key=True, max_length=32)
    track = models.CharField(max_length=16)
    secret_hash = models.CharField(max_length=64)
    # The network address that started it, for the limit on starts.
    address = models.TextField()
    dry_run = models.BooleanField()
    started = models.DateTimeField()
    deadline = models.DateTimeField(db_index=True)
    # Counts the changes of state, so that a change made from a stale one is refused.
    version = models.IntegerField(default=0)
    # What the agent said about itself.
    declared = JSONText()
    # Holds the answers, so it never reaches the agent. Null once the run is submitted.
    state = JSONText(null=True)

    class Meta:
        indexes = [models.Index(fields=["address", "started"], name="starts_by_address")]
