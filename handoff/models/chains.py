"""Chains, calls and checks as their file gave them, and the verdicts of each scoring run."""

from typing import ClassVar, Self, TypeVar

from django.db import models

from handoff.models.experiments import Experiment, ScoringRun
from handoff.models.fields import JSONText
from handoff.models.uploads import Upload

Row = TypeVar("Row", bound=models.Model)


class OnView(models.Manager[Row]):
    """The default for chains and verdicts, so that no query has to leave the hidden out."""

    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(hidden=False)


class Chain(models.Model):
    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="chains")
    # The upload that adds it, or while it is hidden one that holds it. Null for a hosted run.
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="chains")
    # Kept so that it can come back. Only `store/history.py` changes this.
    hidden = models.BooleanField(db_default=False)
    # A hash of the factors, task, repeat and id.
    identity = models.CharField(max_length=32)
    # Its count among the chains of that identity in its file.
    nth = models.IntegerField(default=1)
    # A hash of the whole chain, and its count among equal ones in its file.
    fingerprint = models.CharField(max_length=32)
    label = models.TextField(null=True)
    task = models.TextField(null=True)
    repeat = models.TextField(null=True)
    factors = JSONText()
    tokens = models.BigIntegerField(null=True)
    grader_tokens = models.BigIntegerField(null=True)
    latency_ms = models.FloatField(null=True)
    cost = models.FloatField(null=True)
    # Long values come last, where a scan of the columns above does not read them.
    origin = models.TextField()
    answer = models.TextField(null=True)
    details = JSONText()

    objects: ClassVar[OnView[Self]] = OnView()
    stored = models.Manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["fingerprint", "experiment"], name="one_chain")
        ]
        indexes = [models.Index(fields=["identity", "experiment"], name="chain_identity")]


class Holding(models.Model):
    """One record of an upload's files, and the chain that it was read as."""

    class State(models.TextChoices):
        ADDED = "added"
        SKIPPED = "skipped"  # the same chain was there before
        REPLACED = "replaced"
        WAITING = "waiting"  # for its upload to come into effect
        FORMER = "former"  # as it was read before; kept until its notes have followed

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="holdings", db_index=False)
    chain = models.ForeignKey(Chain, models.CASCADE, related_name="holdings")
    state = models.CharField(max_length=8, choices=State)
    origin = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["upload", "state"], name="holding_state")]


class Call(models.Model):
    chain = models.ForeignKey(Chain, models.CASCADE, related_name="calls")
    position = models.IntegerField()
    stage = models.TextField()
    scores = JSONText(null=True)
    details = JSONText(null=True)
    # An input that only repeats what the call before handed on is stored once, there.
    repeats_handoff = models.BooleanField()
    input = models.TextField(null=True)
    output = models.TextField()
    handoff = models.TextField(null=True)
    activity = JSONText(null=True)


class CheckList(models.Model):
    """A chain's own checks, as in `handoff/1`. They are only ever read together."""

    chain = models.OneToOneField(Chain, models.CASCADE, primary_key=True, related_name="check_list")
    checks = JSONText()


class Verdict(models.Model):
    run = models.ForeignKey(ScoringRun, models.CASCADE, related_name="verdicts", db_index=False)
    chain = models.ForeignKey(Chain, models.CASCADE, related_name="verdicts")
    # As its chain is, so that whole runs are counted without a join.
    hidden = models.BooleanField(db_default=False)
    outcome = models.CharField(max_length=8)
    basis = models.CharField(max_length=14, null=True)
    claimed = models.BooleanField(null=True)
    disagrees = models.BooleanField(null=True)
    scores = JSONText()
    # The last three have their types in `verdicts.py`. `trails` is null without carried checks.
    marks = JSONText()
    trails = JSONText(null=True)
    evidence = JSONText()

    objects: ClassVar[OnView[Self]] = OnView()
    stored = models.Manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "chain"], name="one_verdict")]
