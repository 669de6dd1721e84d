from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent


def listed(file):
    lines = (ROOT / file).read_text().splitlines()
    found = [Requirement(line) for line in lines if line and not line.startswith("#")]
    return {canonicalize_name(each.name): each.specifier for each in found}


@pytest.mark.parametrize("file", ["requirements.txt", "requirements-dev.txt"])
def test_the_lock_has_a_fitting_version_of_every_requirement(file):
    locked = {
        name: str(pin).removeprefix("==") for name, pin in listed("requirements.lock").items()
    }
    wanted = listed(file).items()
    stale = [name for name, allowed in wanted if name not in locked or locked[name] not in allowed]
    assert stale == [], "run `make lock`"
