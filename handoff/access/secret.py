"""The secret key of web processes that share PostgreSQL but no disk."""

import os
import secrets

from django.conf import settings
from django.db import connection

from handoff.models.access import SecretKey


def agree_on_key() -> None:
    if connection.vendor == "postgresql" and not os.environ.get("HANDOFF_SECRET_KEY"):
        row, _ = SecretKey.objects.get_or_create(
            pk=1, defaults={"value": secrets.token_urlsafe(50)}
        )
        settings.SECRET_KEY = row.value
