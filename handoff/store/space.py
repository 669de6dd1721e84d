"""Giving the disk back after a deletion. Left alone, both databases only mark the space as free."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.apps import apps
from django.db import DatabaseError, connection, transaction

from handoff.models import BlobChunk, Chain, Verdict

logger = logging.getLogger(__name__)
# How long to wait for others, such as a backup. The next deletion tries again.
_PATIENCE_MS = 2_000
_INCREMENTAL = 2


@contextmanager
def given_back() -> Iterator[None]:
    """A transaction that deletes. The database's files shrink once it has committed."""
    before = _row_counts()
    with transaction.atomic():
        yield
        transaction.on_commit(lambda: _shrink(before))


def _row_counts() -> list[int]:
    if connection.vendor != "postgresql":
        return []
    return [model._base_manager.count() for model in (Chain, Verdict, BlobChunk)]


def _shrink(before: list[int]) -> None:
    try:
        if connection.vendor == "postgresql":
            counts = zip(before, _row_counts(), strict=True)
            _shrink_postgresql(any(then and now <= then * 0.75 for then, now in counts))
        else:
            _shrink_sqlite()
    except DatabaseError as error:
        logger.warning("The freed space stays in the database, for its own use: %s", error)


def _shrink_sqlite() -> None:
    with connection.cursor() as cursor:
        [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {_PATIENCE_MS}")
        try:
            if cursor.execute("PRAGMA auto_vacuum").fetchone()[0] == _INCREMENTAL:
                # As a script, since a single statement is stopped after its first page.
                with connection.wrap_database_errors:
                    cursor.executescript("PRAGMA incremental_vacuum")
            else:
                # The file is rewritten once, into a form that can be cut short from then on.
                cursor.execute(f"PRAGMA auto_vacuum = {_INCREMENTAL}")
                cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")


def _shrink_postgresql(is_much: bool) -> None:
    """A plain VACUUM cuts off only a table's end. A full one holds up its readers meanwhile."""
    models = apps.get_app_config("handoff").get_models()
    tables = ", ".join(connection.ops.quote_name(model._meta.db_table) for model in models)
    with connection.cursor() as cursor:
        cursor.execute(f"SET lock_timeout = {_PATIENCE_MS}")
        try:
            cursor.execute(f"VACUUM {'FULL ' * is_much}{tables}")
        finally:
            cursor.execute("RESET lock_timeout")
