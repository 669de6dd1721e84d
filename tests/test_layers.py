"""Imports point one way."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
OUTER = ("handoff.views", "handoff.api", "handoff.cli")


def imported_by(package):
    for path in (ROOT / package).rglob("*.py"):
        file = path.relative_to(ROOT).as_posix()
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((file, prefix + alias.name) for alias in node.names)


@pytest.mark.parametrize(
    ("package", "barred"),
    [
        ("scoring", ("django", "handoff")),
        ("handoff/readers", ("django", "handoff.models", "handoff.store", "handoff.jobs", *OUTER)),
        ("handoff/store", ("handoff.jobs", "handoff.queries", *OUTER)),
        ("handoff/jobs", OUTER),
        ("handoff/queries", OUTER),
        ("handoff/output", OUTER),
        ("handoff/views", ("handoff.api", "handoff.cli")),
    ],
)
def test_a_layer_imports_nothing_from_those_above_it(package, barred):
    imports = list(imported_by(package))
    assert imports
    assert [(file, name) for file, name in imports if name.startswith(barred)] == []


def test_outside_the_pages_only_the_report_command_imports_a_view():
    pages = ("handoff/views/", "handoff/templatetags/", "handoff/urls.py")
    drawing = ("handoff.views", "handoff.templatetags", "handoff.urls")
    assert [
        (file, name)
        for file, name in imported_by("handoff")
        if name.startswith(drawing) and not file.startswith(pages)
    ] == [("handoff/cli/export.py", "handoff.views.report.document")]
