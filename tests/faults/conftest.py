import json
import uuid
from types import SimpleNamespace

import pytest

from tests.faults.deployment import NEW_CHECKS, RESULTS, Deployment
from tests.faults.services import PostgreSQL, Redis


@pytest.fixture(scope="package")
def laptop_processes(tmp_path_factory):
    deployment = Deployment(tmp_path_factory.mktemp("laptop"))
    yield deployment
    deployment.close()


@pytest.fixture(scope="package")
def team_processes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    deployment = Deployment(folder, broker=Redis(folder), database=PostgreSQL())
    yield deployment
    deployment.close()
    deployment.broker.stop()
    deployment.database.remove()


@pytest.fixture(params=["laptop", "team"])
def site(request):
    """Whole and running, whatever the test before did to it."""
    deployment = request.getfixturevalue(f"{request.param}_processes")
    deployment.revive()
    yield deployment
    deployment.release()


@pytest.fixture
def slug():
    return uuid.uuid4().hex


@pytest.fixture(scope="package")
def undisturbed(tmp_path_factory):
    """The tables after an import and after a rescore, where nothing went wrong."""
    calm = Deployment(tmp_path_factory.mktemp("calm"))
    (calm.folder / "results.jsonl").write_bytes(RESULTS)
    (calm.folder / "checks.json").write_text(json.dumps(NEW_CHECKS))

    def tables():
        return [calm.json(name, "results")["rows"] for name in ("table", "survival")]

    calm.run("import", calm.folder / "results.jsonl")
    imported = tables()
    calm.run("rescore", "results", "--checks", calm.folder / "checks.json")
    rescored = tables()
    calm.close()
    counts = [[(r["passed"], r["scored"]) for r in table] for table, _ in (imported, rescored)]
    assert counts == [[(400, 600), (400, 600)], [(200, 600), (200, 600)]]
    return SimpleNamespace(imported=imported, rescored=rescored)
