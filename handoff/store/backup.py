"""The whole store as one file, which either database can write and read.

It is JSON Lines under Zstandard: a heading that names the applied migrations, then for each table
an object with its columns and an array for each row, and last `{"end": true}`. The tables are
found from the migrations, so a new model is included without a word here.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import zstandard
from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import ExpressionWrapper, F, TextField

from handoff import __version__

FORMAT = "handoff-backup/1"
END = {"end": True}
SERVER_KEY = "handoff.secretkey"
# These belong to a running server, and a backup should let nobody in.
LEFT_OUT: tuple[str, ...] = (
    SERVER_KEY,
    "sessions.session",
    "handoff.loginattempt",
    "handoff.worker",
    "handoff.judgecaller",
)
# These are made again from the verdicts.
LEFT_OUT += ("handoff.segment", "handoff.factsegment")

Migration = tuple[str, str]
Table = type[models.Model]


def write(file: IO[bytes]) -> dict[str, int]:
    """Returns each table's number of rows. Others may go on writing meanwhile."""
    counts: dict[str, int] = {}
    compressor = zstandard.ZstdCompressor(write_checksum=True)
    encode = json.JSONEncoder(separators=(",", ":"), default=_as_text).encode
    with compressor.stream_writer(file, closefd=False) as stream, _snapshot():

        def put(line: object) -> None:
            stream.write(f"{encode(line)}\n".encode())

        loader = MigrationLoader(connection)
        migrations = sorted(loader.applied_migrations.keys() & loader.graph.nodes.keys())
        put({"format": FORMAT, "version": __version__, "migrations": migrations})
        for name, table in tables_after(migrations).items():
            if name not in LEFT_OUT:
                put({"table": name, "columns": list(columns_of(table))})
                counts[name] = 0
                for row in _rows(table):
                    put(row)
                    counts[name] += 1
        put(END)
    return counts


def tables_after(migrations: Iterable[Migration]) -> dict[str, Table]:
    """The models as these migrations leave them, with the tables of many-to-many fields."""
    apps = MigrationLoader(None).project_state(list(migrations)).apps
    return {
        model._meta.label_lower: model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    }


def columns_of(table: Table) -> dict[str, Any]:
    return {str(field.column): field for field in table._meta.local_concrete_fields}


def _rows(table: Table) -> Iterator[tuple[Any, ...]]:
    fields = columns_of(table).values()
    # Text that holds JSON is copied as it stands, not parsed and written again.
    values = [
        ExpressionWrapper(F(f.attname), TextField()) if isinstance(f, TextField) else f.attname
        for f in fields
    ]
    at_once = 4 if any(isinstance(field, models.BinaryField) for field in fields) else 200
    return table._base_manager.order_by("pk").values_list(*values).iterator(at_once)


def _as_text(value: object) -> str:
    """In the form that the field's `to_python` reads."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value)


@contextmanager
def _snapshot() -> Iterator[None]:
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
        return
    # Django's transactions take SQLite's write lock, which would hold up every writer.
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.rollback()
