import pytest

from handoff.judge import client
from tests.judge.endpoint import stand_in


@pytest.fixture
def endpoint(monkeypatch):
    with stand_in() as state:
        for name, value in state.variables.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0)
        yield state
