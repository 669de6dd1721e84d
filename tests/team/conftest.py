import os

import pytest

from tests.processes import Installation, empty_postgresql


@pytest.fixture
def laptop(tmp_path):
    """An empty installation on SQLite, whichever database the suite runs on."""
    yield (installation := Installation(tmp_path, ""))
    installation.stop()


@pytest.fixture
def team(tmp_path):
    """The same on PostgreSQL."""
    if not os.environ.get("HANDOFF_TEST_POSTGRES_URL"):
        pytest.skip("HANDOFF_TEST_POSTGRES_URL does not name a PostgreSQL server")
    with empty_postgresql() as url:
        yield (installation := Installation(tmp_path, url))
        installation.stop()
