"""Deleting gives the disk back."""

import random
from pathlib import Path

import pytest
from django.db import connection

from handoff.jobs import administration, uploads
from handoff.queries import experiments
from tests.chains import chain, store
from tests.history.support import table


def bytes_used():
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_database_size(current_database())")
            return cursor.fetchone()[0]
    file = Path(connection.settings_dict["NAME"])
    return sum(each.stat().st_size for each in file.parent.glob(f"{file.name}*"))


@pytest.mark.django_db(transaction=True)
def test_removing_an_upload_or_an_experiment_shrinks_the_store():
    chance = random.Random(0)

    def large(slug):
        return store([chain(n, answer=chance.randbytes(20_000).hex()) for n in range(60)], slug)

    upload, _, _ = large("one"), large("two"), store([chain()])
    for delete in (
        lambda: uploads.remove(upload),
        lambda: administration.delete(experiments.find("two"), "two"),
    ):
        if connection.vendor == "sqlite":
            connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
        before = bytes_used()
        delete()
        assert before - bytes_used() > 3_000_000
    assert table() == [("venue", 1, 1)]
