"""Each stated limit at its value and one past it, with memory and processor time capped."""

import json
import re
import resource
import subprocess

import pytest

from tests.chains import DAY, as_lines, chain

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
