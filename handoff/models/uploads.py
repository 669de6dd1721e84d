"""What was uploaded, byte for byte, and how it was to be read."""

from django.db import models
from django.urls import reverse

from handoff.models.experiments import Experiment
from handoff.models.fields import JSONText


class Blob(models.Model):
    """Uploaded bytes. They are in the database so that workers need share no disk."""

    # For a watched file, which grows in place, a random key.
    sha256 = models.CharField(max_length=64, primary_key=True)
    size = models.BigIntegerField()


class BlobChunk(models.Model):
    blob = models.ForeignKey(Blob, models.CASCADE, related_name="chunks")
    position = models.IntegerField()
    compressed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["blob", "position"], name="one_chunk")]


class Upload(models.Model):
    """An entry in the history of its experiments. `store/history.py` says what follows from it."""

    # That of its folder or first readable file. It names the experiment if nothing else does.
    name = models.TextField()
    # As the user asked; null lets each file name its own experiment.
    experiment_name = models.TextField(null=True)
    mapping = JSONText(null=True)
    constants = JSONText(default=dict)
    replace = models.BooleanField(default=False)
    experiments = models.ManyToManyField(Experiment, related_name="uploads")
    # A Replace has no effect until all its files are read and, if it `asks`, someone has agreed.
    waits = models.BooleanField(default=False)
    asks = models.BooleanField(default=False)
    # Records that it read but has no holding for: version 0.1.0 only counted the skipped ones.
    unlisted = models.IntegerField(default=0)
    problems = JSONText(default=list)
    # The paths that `import --watch` follows for it, so that a second watch goes on with it.
    watched = models.TextField(null=True)
    created = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("upload", args=[self.pk])

    def destination(self, named_in_file: str | None) -> str:
        """The name of the experiment that a chain goes to."""
        return self.experiment_name or named_in_file or self.name

    def is_read_like(self, other: "Upload") -> bool:
        return (self.mapping, self.constants) == (other.mapping, other.constants)

    def blob_ids(self) -> set[str]:
        return set(self.files.values_list("blob", flat=True))

    @property
    def added(self) -> int:
        return self.holdings.filter(state="added").count()

    @property
    def skipped(self) -> int:
        return self.holdings.filter(state="skipped").count() + self.unlisted


class UploadedFile(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="files")
    path = models.TextField()
    blob = models.ForeignKey(Blob, models.PROTECT, related_name="files")


class FileReport(models.Model):
    """What one unpacked file gave one experiment. A file that gave nothing has no experiment."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="file_reports")
    path = models.TextField()
    format = models.TextField()
    experiment = models.ForeignKey(Experiment, models.CASCADE, null=True, related_name="+")
    chains = models.IntegerField()
    problems = models.IntegerField()
