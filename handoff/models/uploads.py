"""What was uploaded, byte for byte, and how it was to be read."""

from django.db import models
from django.urls import reverse

from handoff.models.experiments import Experiment
from handoff.models.fields import JSONText


class Blob(models.Model):
    """Uploaded bytes. They are in the database so that workers need share no disk."""

    sha256 = models.CharField(max_length=64, primary_key=True)
    size = models.BigIntegerField()


class BlobChunk(models.Model):
    blob = models.ForeignKey(Blob, models.CASCADE, related_name="chunks")
    position = models.IntegerField()
    compressed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["blob", "position"], name="one_chunk")]


class Upload(models.Model):
    # That of its folder or first file, and of the experiment where nothing else names one.
    name = models.TextField()
    # As the user asked; null lets each file name its own experiment.
    experiment_name = models.TextField(null=True)
    mapping = JSONText(null=True)
    constants = JSONText(default=dict)
    replace = models.BooleanField(default=False)
    experiments = models.ManyToManyField(Experiment, related_name="uploads")
    added = models.IntegerField(default=0)
    skipped = models.IntegerField(default=0)
    problems = JSONText(default=list)
    created = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("upload", args=[self.pk])


class UploadedFile(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="files")
    path = models.TextField()
    blob = models.ForeignKey(Blob, models.PROTECT, related_name="files")
