"""What the JSON columns of a stored verdict hold. A new field needs a default, for older rows."""

from typing import Any

import msgspec

from scoring.verdicts import Mark

# By the check's name.
Marks = dict[str, Mark]


class Found(msgspec.Struct, array_like=True):
    """What a check's rule found, and where."""

    detail: str
    call: int | None
    span: tuple[int, int] | None


class Evidence(msgspec.Struct):
    """What only a single chain's page shows."""

    checks: dict[str, Found]
    score: float | None
    hard_fails: list[str]
    report: dict[str, Any]


class StoredTrails(msgspec.Struct):
    """The labels of a chain's stages, and each carried check's trail along them."""

    stages: tuple[str, ...]
    facts: dict[str, str]
