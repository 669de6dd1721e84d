"""Each stated limit at its value and one past it, with memory and processor time capped."""

import io
import json
import re
import resource
import subprocess
import zipfile

import pytest
from django.test.client import MULTIPART_CONTENT

from tests.chains import DAY, as_lines, chain, store

MAPPING = {"stages": [{"output": "c0"}]}


def nested(depth):
    return as_lines([chain(deep=None)]).replace(b"null", b"[" * depth + b"]" * depth)


def table(columns):
    return (",".join(f"c{n}" for n in range(columns)) + "\n" + "x," * (columns - 1) + "x").encode()


def padded(size):
    return json.dumps(MAPPING).ljust(size)


def in_call(**fields):
    return as_lines([chain(calls=[{"output": "", **fields}])])


# The limit, and for a size the file's name, its content and a mapping.
LIMITS = {
    "calls": (10_000, lambda n: ("a.jsonl", as_lines([chain(calls=[{"output": ""}] * n)]), None)),
    "checks": (1_000, lambda n: ("a.jsonl", as_lines([chain(checks=[DAY] * n)]), None)),
    "nesting": (100, lambda n: ("a.jsonl", nested(n), None)),
    "count": (10**12, lambda n: ("a.jsonl", in_call(tokens_in=n), None)),
    "magnitude": (100, lambda n: ("a.jsonl", in_call(cost=10.0**n), None)),
    "digits": (4_300, lambda n: ("a.jsonl", in_call(x="@").replace(b'"@"', b"1" * n), None)),
    "columns": (10_000, lambda n: ("a.csv", table(n), json.dumps(MAPPING))),
    "mapping": (2**20, lambda n: ("a.csv", table(2), padded(n))),
    "expression": (2_000, lambda n: ("a.csv", table(2), json.dumps(MAPPING | {"id": "c" * n}))),
    "stages": (1_000, lambda n: ("a.csv", table(2), json.dumps({"stages": MAPPING["stages"] * n}))),
}


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


@pytest.mark.parametrize("name", LIMITS)
def test_a_file_is_read_at_the_limit_and_refused_past_it(product, tmp_path, name):
    limit, make = LIMITS[name]

    def score(size):
        file, content, mapping = make(size)
        (tmp_path / file).write_bytes(content)
        (tmp_path / "mapping").write_text(mapping or "")
        command = [*product.command, "score", file, *(["--mapping", "mapping"] if mapping else [])]
        return subprocess.run(
            command,
            cwd=tmp_path,
            env=product.env,
            preexec_fn=capped,
            capture_output=True,
            text=True,
        )

    within, past = score(limit), score(limit + 1)
    assert within.returncode == 0, within.stderr
    assert (past.returncode, "Traceback" in past.stderr) == (1, False)
    assert re.search("limit|from 0 to|no larger than", past.stderr)


def test_more_files_than_may_be_open_are_uploaded_and_imported(product, tmp_path):
    product.command = ["sh", "-c", 'ulimit -n 1024 && exec "$@"', "sh", *product.command]
    # Together too large for Django to keep them in memory.
    files = {f"{n}.jsonl": as_lines([chain(f"task-{n}")]).ljust(2_000) for n in range(1_500)}
    server = product.serve()
    sent = server.http.post("/api/v1/uploads/", files=[("file", item) for item in files.items()])
    assert sent.status_code == 202, sent.text
    report = server.finished(f"/api/v1/uploads/{sent.json()['id']}/")
    assert (report["added"], report["problems"]) == (1_500, [])
    original = server.http.get(f"/api/v1/uploads/{report['id']}/original/").content
    with zipfile.ZipFile(io.BytesIO(original)) as kept:
        assert {name: kept.read(name) for name in kept.namelist()} == files
    (tmp_path / "many").mkdir()
    for name, content in files.items():
        (tmp_path / "many" / name).write_bytes(content)
    assert "1,500 added" in product.run("import", tmp_path / "many").stderr


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("route", "form"),
    [
        ("/api/v1/experiments/relay/rescore/", "application/json"),
        ("/api/v1/uploads/", MULTIPART_CONTENT),
        ("/experiments/relay/checks/edit/", MULTIPART_CONTENT),
    ],
)
def test_a_body_over_the_limit_gets_json_that_names_it(client, route, form):
    store([chain()])
    reply = client.post(route, {"mapping": "x" * 2**23}, form)
    assert (reply.status_code, "limit of 8 MiB" in reply.json()["detail"]) == (400, True)


@pytest.mark.django_db
def test_too_many_files_get_json_that_names_the_limit(client):
    reply = client.post("/api/v1/uploads/", {"file": [io.BytesIO() for _ in range(20_002)]})
    assert (reply.status_code, "limit of 20,000" in reply.json()["detail"]) == (400, True)
