"""What the models have answered, and how often the judge has been called."""

from django.db import models


class JudgeReply(models.Model):
    # A hash of the endpoint's address, or the local model's name, and the request.
    request = models.CharField(max_length=64, primary_key=True)
    text = models.TextField()


class JudgeAccount(models.Model):
    """The calls of one job or one day, counted across all workers."""

    name = models.CharField(max_length=40, primary_key=True)
    calls = models.IntegerField(default=0)
    opened = models.DateTimeField(auto_now_add=True)


class JudgeCaller(models.Model):
    """A batch, trial or episode that is asking an endpoint, and its share of the calls at once."""

    endpoint = models.CharField(max_length=64)
    calls = models.IntegerField(default=0)
    is_awaited = models.BooleanField()
    seen = models.DateTimeField()
