"""Imports point one way."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
OUTER = ("handoff.views", "handoff.api", "handoff.cli", "handoff.report")
WAYS_IN = ("api", "cli", "python", "tracks", "access")


def imported_by(package):
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((path.name, prefix + alias.name) for alias in node.names)


@pytest.mark.parametrize(
    ("package", "barred"),
    [
        ("scoring", ("django", "handoff")),
        ("handoff/readers", ("django", "handoff.models", "handoff.store", "handoff.jobs", *OUTER)),
        ("handoff/store", ("handoff.jobs", "handoff.queries", *OUTER)),
        ("handoff/jobs", OUTER),
        ("handoff/queries", OUTER),
        ("handoff/output", OUTER),
        ("handoff/views", ("handoff.api", "handoff.cli", "handoff.report")),
        *((f"handoff/{name}", "handoff.views") for name in WAYS_IN),
    ],
)
def test_a_layer_imports_nothing_from_those_above_it(package, barred):
    imports = list(imported_by(package))
    assert imports
    assert [(file, name) for file, name in imports if name.startswith(barred)] == []
