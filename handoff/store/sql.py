"""The fast path: rows as plain tuples, several times quicker than model instances."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import msgspec
from django.core.exceptions import EmptyResultSet
from django.db import connection, models
from django.db.models.expressions import RawSQL

Value = TypeVar("Value")
# For values that are already clean.
decode = msgspec.json.decode


def encode(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def canonical(value: Any) -> bytes:
    """The same bytes for equal values, whatever the order of their keys."""
    return msgspec.json.encode(value, order="sorted")


def in_parts(values: Sequence[Value]) -> Iterator[Sequence[Value]]:
    """Few enough at a time to be the parameters of one statement."""
    return (values[start : start + 500] for start in range(0, len(values), 500))


def listed(values: Sequence[Any]) -> RawSQL:
    """For `__in`, which would otherwise prepare each value by itself."""
    return RawSQL(", ".join(["%s"] * len(values)) or "NULL", values)


class Bytes(models.Func):
    """The size of a text as it is stored, or 0. Unlike its length, it takes no counting."""

    template = "COALESCE(OCTET_LENGTH(%(expressions)s), 0)"
    output_field = models.IntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "COALESCE(LENGTH(CAST(%(expressions)s AS BLOB)), 0)"
        return self.as_sql(compiler, connection, template=template, **extra)


class Unindexed(models.Func):
    """Keeps SQLite from this column's index. Without statistics, it would sort all that matches."""

    template = "%(expressions)s"
    output_field = models.BigIntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        return self.as_sql(compiler, connection, template="+%(expressions)s")


def insert(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Values go in as they are: JSON must be text already."""
    quote = connection.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(
                f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(columns))})", list(rows)
            )


def delete(model: type[models.Model], pks: Sequence[int]) -> None:
    """Nothing cascades."""
    table = connection.ops.quote_name(model._meta.db_table)
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table} WHERE id IN ({', '.join(['%s'] * len(pks))})", pks)


def fetch(queryset: models.QuerySet[Any, Any], *columns: str) -> list[tuple[Any, ...]]:
    """Values as the driver gives them: JSON is still text, and SQLite's booleans are 0 and 1."""
    try:
        statement = queryset.values_list(*columns).query.sql_with_params()
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(*statement)
        return list(cursor.fetchall())
