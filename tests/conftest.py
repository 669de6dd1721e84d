import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.processes import installed

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("HANDOFF_TEST_NO_SKIPS") and reporter.stats.get("skipped"):
        reporter.write_line("\nHANDOFF_TEST_NO_SKIPS is set, and tests were skipped.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora, specs and samples, which are not part of the project."""
    folder = os.environ.get("HANDOFF_SHARED")
    if not folder or not Path(folder).is_dir():
        pytest.skip("HANDOFF_SHARED does not name the folder of corpora")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    with installed(tmp_path_factory.mktemp("migrated")) as installation:
        installation.run("list")
        yield installation


@pytest.fixture
def product(tmp_path, migrated):
    """An empty store, for running real commands and servers."""
    with installed(tmp_path, like=migrated) as installation:
        yield installation


@pytest.fixture
def new_product(tmp_path):
    """The same before its first command, when there is no store at all."""
    with installed(tmp_path) as installation:
        yield installation


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One running server that tests share. Each keeps to experiments of its own."""
    with installed(tmp_path_factory.mktemp("server")) as installation:
        yield installation.serve()


@pytest.fixture(scope="session")
def redis_url():
    return os.environ.get("HANDOFF_TEST_REDIS_URL") or pytest.skip(
        "HANDOFF_TEST_REDIS_URL does not name a Redis server"
    )
