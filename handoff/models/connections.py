"""What each new connection is told. Not by its start-up options, which a pooler may refuse."""

from typing import Any

from django.db.backends.signals import connection_created
from django.dispatch import receiver


@receiver(connection_created)
def without_jit(connection: Any, **_: Any) -> None:
    """Misled by a table without statistics, PostgreSQL compiles for a second to save no time."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off")
