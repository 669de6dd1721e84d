"""Chains, calls and checks as their file gave them, and the verdicts of each scoring run."""

from django.db import models

from handoff.models.experiments import Experiment, ScoringRun
from handoff.models.fields import JSONText
from handoff.models.uploads import Upload


class Chain(models.Model):
    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="chains")
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="chains")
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

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["fingerprint", "experiment"], name="one_chain")
        ]
        indexes = [models.Index(fields=["identity", "experiment"], name="chain_identity")]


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
    outcome = models.CharField(max_length=8)
    basis = models.CharField(max_length=14, null=True)
    claimed = models.BooleanField(null=True)
    disagrees = models.BooleanField(null=True)
    scores = JSONText()
    # {check: [outcome, basis, claimed]}. Few chains differ in it, so tables parse few of them.
    marks = JSONText()
    # {"stages": [label], "facts": {check: trail}}, or null without carried checks.
    trails = JSONText(null=True)
    evidence = JSONText()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "chain"], name="one_verdict")]
