"""Loads a backup in one transaction, so that a damaged one changes nothing."""

import io
import json
from collections.abc import Callable, Iterator
from typing import IO, Any

import zstandard
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from handoff import __version__
from handoff.store import backup, sql
from handoff.store.backup import Migration, Table

BATCH_BYTES = 2**20
# Django fills these by itself, so a store that has nothing else is empty.
BUILT_IN = ("auth.permission", "contenttypes.contenttype")
_AS_IN_JSON = (
    models.BooleanField,
    models.CharField,
    models.FloatField,
    models.IntegerField,
    models.TextField,
)
_DAMAGE = (zstandard.ZstdError, ValueError, LookupError, TypeError, ValidationError, IntegrityError)


class CannotRestore(Exception):
    pass


def restore(file: IO[bytes], replace: bool = False) -> dict[str, int]:
    """Returns each table's number of rows."""
    unpacked = zstandard.ZstdDecompressor().stream_reader(file, closefd=False)
    lines = io.BufferedReader(unpacked)
    migrations = _read_heading(lines)
    present = MigrationLoader(None).graph.nodes.keys()
    try:
        # SQLite can alter tables only with its checks off, and only turn them off out here.
        with connection.constraint_checks_disabled(), transaction.atomic():
            _empty(backup.tables_after(present), replace)
            # An older backup is loaded into the tables of its day, and then upgraded with them.
            _undo_migrations(present - migrations)
            counts = _load(lines, backup.tables_after(migrations))
            call_command("migrate", verbosity=0, skip_checks=True)
    except _DAMAGE as error:
        raise CannotRestore(f"the backup is damaged or incomplete ({error})") from None
    except DataError as error:
        raise CannotRestore(f"this database cannot hold a value in the backup ({error})") from None
    return counts


def _read_heading(lines: IO[bytes]) -> set[Migration]:
    try:
        heading = json.loads(lines.readline(BATCH_BYTES))
        form, version = heading["format"], heading["version"]
        migrations = {(app, name) for app, name in heading["migrations"]}
    except _DAMAGE:
        raise CannotRestore("this is not a whole file from `handoff backup`") from None
    if form != backup.FORMAT or migrations - MigrationLoader(None).graph.nodes.keys():
        raise CannotRestore(
            f"the backup is from version {version}, with tables that this one ({__version__}) "
            "does not know; upgrade first"
        )
    return migrations


def _empty(tables: dict[str, Table], replace: bool) -> None:
    held = (table for name, table in tables.items() if name not in BUILT_IN + backup.LEFT_OUT)
    if not replace and any(table._base_manager.exists() for table in held):
        raise CannotRestore("the store already holds data or accounts, which --replace discards")
    names = [table._meta.db_table for name, table in tables.items() if name != backup.SERVER_KEY]
    _execute(connection.ops.sql_flush(no_style(), names, reset_sequences=True))


def _undo_migrations(later: set[Migration]) -> None:
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    order = dict.fromkeys(key for leaf in graph.leaf_nodes() for key in graph.forwards_plan(leaf))
    if plan := [(graph.nodes[key], True) for key in reversed(order) if key in later]:
        executor.migrate([], plan)


def _load(lines: IO[bytes], tables: dict[str, Table]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for part, rows in _parts(lines):
        table = tables[part["table"]]
        fields = backup.columns_of(table)
        for index, column in enumerate(part["columns"]):
            if convert := _converter(fields[column]):
                for row in rows:
                    row[index] = convert(row[index])
        sql.insert(table, part["columns"], rows)
        counts[part["table"]] = counts.get(part["table"], 0) + len(rows)
    connection.check_constraints()
    _execute(connection.ops.sequence_reset_sql(no_style(), list(tables.values())))
    if connection.vendor == "postgresql":
        # Or the first pages would be planned for empty tables.
        _execute(
            [f"ANALYZE {connection.ops.quote_name(t._meta.db_table)}" for t in tables.values()]
        )
    return counts


def _parts(lines: IO[bytes]) -> Iterator[tuple[dict[str, Any], list[list[Any]]]]:
    """Batches of rows, each with the line that announced its table."""
    part: dict[str, Any] = {}
    rows: list[list[Any]] = []
    size = 0
    for line in lines:
        value = json.loads(line)
        if rows and (size > BATCH_BYTES or isinstance(value, dict)):
            yield part, rows
            rows, size = [], 0
        if isinstance(value, dict):
            part = value
        else:
            rows.append(value)
            size += len(line)
    if part != backup.END:
        raise ValueError("its end is missing")


def _converter(field: Any) -> Callable[[Any], Any] | None:
    """From JSON to what this database's driver takes, where the two differ."""
    if field.is_relation:
        return _converter(field.target_field)
    if isinstance(field, _AS_IN_JSON):
        return None
    return lambda value: field.get_db_prep_save(field.to_python(value), connection)


def _execute(statements: list[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
