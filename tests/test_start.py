"""What is slow to import stays out of the start. Its time is measured in benchmarks/."""

import os
import subprocess
import sys

HEAVY = {"pandas", "pyarrow", "plotly", "scipy", "matplotlib", "jsonschema", "celery", "torch"}
FIRST_PAGE = """
import sys
from django.test import Client
import handoff.wsgi, handoff.cli.serve
assert Client(SERVER_NAME="localhost").get("/").status_code == 200
print(*sys.modules)
"""


def test_the_server_gives_its_first_page_without_the_heavy_libraries(tmp_path):
    own = {"HANDOFF_HOME": str(tmp_path), "DJANGO_SETTINGS_MODULE": "handoff.settings"}
    env = os.environ | own | {"DATABASE_URL": "", "REDIS_URL": ""}
    imported = subprocess.check_output([sys.executable, "-c", FIRST_PAGE], env=env, text=True)
    assert "handoff.urls" in imported.split()
    assert HEAVY & set(imported.split()) == set()


def test_a_command_imports_no_reader_and_leaves_the_store_in_one_file(tmp_path):
    env = os.environ | {"HANDOFF_HOME": str(tmp_path), "DJANGO_SETTINGS_MODULE": "handoff.settings"}
    script = "import sys, handoff.cli as cli; cli.main(['rescore', 'absent']); print(*sys.modules)"
    imported = subprocess.check_output(
        [sys.executable, "-c", script], env=env | {"DATABASE_URL": ""}, text=True
    ).split()
    assert "handoff.jobs.runner" in imported
    assert "handoff.readers.reading" not in imported
    assert [path.name for path in tmp_path.glob("*.sqlite3*")] == ["handoff.sqlite3"]
