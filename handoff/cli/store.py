"""Opens the store for a command, creating or upgrading it as needed."""

import os

import django
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from handoff.cli.console import Refused


def open_store() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "handoff.settings")
    try:
        django.setup()
        # Commands that start together must not both migrate.
        with FileLock(settings.HANDOFF_HOME / "migrate.lock"):
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, skip_checks=True)
    except (OSError, OperationalError) as error:
        raise Refused(f"the store cannot be opened: {error}") from None
