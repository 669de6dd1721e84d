"""Requests that schemathesis makes up from the OpenAPI description."""

import os
import subprocess
import sys
from pathlib import Path

from tests.chains import as_lines, chain

# Deleting or renaming the experiment would leave only 404s for the rest.
CONFIG = """
[parameters]
"path.slug" = "relay"
"path.id" = 1
"path.number" = 1

[[operations]]
include-method = ["DELETE", "PATCH"]
parameters = {"path.slug" = "spare", "path.id" = 2}
"""


def test_no_request_gives_a_server_error(product, tmp_path):
    server = product.serve()
    chains = [chain(t, c, t < c, scores={"s": 0.5}) for t in "abc" for c in "bc"]
    for experiment in ("relay", "spare"):
        server.upload(as_lines(chains), experiment=experiment)
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    examples = os.environ.get("HANDOFF_TEST_EXAMPLES", "12")
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/api/v1/schema/"),
        *("--checks", "not_a_server_error,response_schema_conformance", "--phases", "fuzzing"),
        *("--max-examples", examples, "--seed", "1", "--suppress-health-check", "all"),
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + server.process.log.read_text()[-6000:]
    assert "Traceback" not in server.process.log.read_text()
