from django.db import models

from handoff.models.experiments import ScoringRun
from handoff.models.uploads import Upload


class Job(models.Model):
    class Kind(models.TextChoices):
        IMPORT = "import"
        RESCORE = "rescore"
        CATCH_UP = "catch up"  # scores the chains that have come back on view
        BATCH = "batch"
        FACTS = "facts"
        FACTS_BATCH = "some facts"
        TRIAL = "trial"  # puts a few chains to the judge, and stores no verdict

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        WAITING = "waiting"  # for its batches
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    OPEN = (State.QUEUED, State.RUNNING, State.WAITING)
    FOLLOWING = (Kind.FACTS, Kind.FACTS_BATCH)

    kind = models.CharField(max_length=10, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="batches")
    upload = models.OneToOneField(Upload, models.CASCADE, null=True, related_name="job")
    run = models.ForeignKey(ScoringRun, models.CASCADE, null=True, related_name="jobs")
    # A batch scores the `size` chains of its run's experiment with ids in this range.
    first_chain = models.BigIntegerField(null=True)
    last_chain = models.BigIntegerField(null=True)
    size = models.IntegerField(default=0)
    # Of a batch: the chains for which a model gave no answer, and what the models are doing.
    unanswered = models.IntegerField(default=0, db_default=0)
    note = models.TextField(default="", db_default="")
    # Of a trial: the checks and chains to try, and then what the judge said.
    trial = models.JSONField(null=True)
    attempts = models.IntegerField(default=0)
    claim = models.UUIDField(null=True)
    worker = models.TextField(default="")
    lease_until = models.DateTimeField(null=True)
    error = models.TextField(default="")
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN

    @property
    def family(self) -> int:
        """The id of the import or rescore that this is, or is a batch of."""
        return self.parent_id or self.pk


class Worker(models.Model):
    """A worker process, and when it last looked for jobs to take."""

    name = models.TextField(primary_key=True)
    seen = models.DateTimeField()
