"""Opens the store for a command, creating or upgrading it as needed."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection, connections
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from handoff.cli.console import Refused

# Any number that nothing else in the database takes as an advisory lock.
MIGRATION_LOCK = int.from_bytes(b"handoff")


def open_store() -> None:
    # Imports and batches make many small objects, which by default are searched again and again.
    gc.set_threshold(100_000)
    # Searching them all as Python ends took a fifth of a short command. So nothing is collected
    # then, and SQLite must be closed by hand to fold its log into the store.
    atexit.register(gc.freeze)
    atexit.register(connections.close_all)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "handoff.settings")
    try:
        if not apps.ready:
            django.setup()
        with migration_lock():
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                _migrate()
    except (OSError, DatabaseError, ImproperlyConfigured) as error:
        raise Refused(f"the store cannot be opened: {error}") from None


def _migrate() -> None:
    """Left to itself, SQLite's log grows to several times the size of a new store, and stays."""
    is_sqlite = connection.vendor == "sqlite"
    if is_sqlite:
        connection.cursor().execute("PRAGMA wal_autocheckpoint=1")
    call_command("migrate", verbosity=0, skip_checks=True)
    if is_sqlite:
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
        connection.close()


@contextmanager
def migration_lock() -> Iterator[None]:
    """Commands that start together, on one machine or on several, must not both migrate."""
    if connection.vendor != "postgresql":
        with FileLock(settings.HANDOFF_HOME / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        yield
    finally:
        # The lock ends with the connection, whatever state a failure has left that in.
        connection.close()
