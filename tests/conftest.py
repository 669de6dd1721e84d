import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora, specs and samples, which are not part of the project."""
    folder = os.environ.get("HANDOFF_SHARED")
    if not folder or not Path(folder).is_dir():
        pytest.skip("HANDOFF_SHARED does not name the folder of corpora")
    return Path(folder).resolve()
