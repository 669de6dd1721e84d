"""What access needs beside Django's own accounts, of which the staff are the editors."""

from django.conf import settings
from django.db import models


class Token(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    sha256 = models.CharField(max_length=64, unique=True)
    label = models.TextField()
    created = models.DateTimeField(auto_now_add=True)


class LoginAttempt(models.Model):
    """A login that failed, or is still being checked."""

    # Hashed, because people type their password into the wrong field.
    name = models.CharField(max_length=64)
    address = models.TextField()
    made = models.DateTimeField(db_index=True)


class SecretKey(models.Model):
    """One row, for web processes that share a database but no disk."""

    value = models.TextField()
