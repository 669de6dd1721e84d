"""Mappings that were saved in the editor, to be offered for further files."""

from django.db import models

from handoff.models.fields import JSONText

MAX_NAME = 100


class SavedMapping(models.Model):
    name = models.CharField(max_length=MAX_NAME, unique=True)
    mapping = JSONText()
    # The fingerprint of the files that it was made for.
    shape = models.CharField(max_length=16, null=True)
    saved = models.DateTimeField(auto_now=True)
