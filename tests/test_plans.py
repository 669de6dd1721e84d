"""The database's work grows with the chains, also where they are newer than its statistics."""

from itertools import count

import pytest
from django.db import connection

from handoff.queries.jobs import upload_standing
from handoff.store.facts.templates import sample_of
from tests.chains import chain, store

pytestmark = pytest.mark.django_db
ROWS_READ = "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables"


def uploaded(size):
    return store([chain(f"task-{n}", claimed=True) for n in range(size)], f"of-{size}")


def work_of(upload):
    """In rows read by PostgreSQL, or steps taken by SQLite."""
    cursor, steps = connection.cursor(), count()
    if connection.vendor == "postgresql":
        before = cursor.execute(ROWS_READ).fetchone()[0]
        ask_about(upload)
        return cursor.execute(ROWS_READ).fetchone()[0] - before
    connection.connection.set_progress_handler(lambda: next(steps) < 0, 10)
    ask_about(upload)
    connection.connection.set_progress_handler(None, 0)
    return next(steps)


def ask_about(upload):
    upload_standing(upload)
    sample_of(upload.experiments.get().current_run)


def test_twice_the_chains_are_not_four_times_the_work():
    uploaded(400)
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")
        assert connection.cursor().execute("SHOW jit").fetchone() == ("off",)
    small, large = uploaded(250), uploaded(500)
    assert work_of(large) < 2.5 * work_of(small)
