"""The rule and the reader of docs/architecture.md, installed as another package would be."""

import json

import pytest

from tests.test_docs import ROOT, blocks

ENTRY_POINTS = """
[handoff.rules]
ends_with = my_package:RULE
missing = no_such_package:RULE

[handoff.readers]
hops = my_package:READER
"""


@pytest.fixture
def extended(product, tmp_path):
    examples = blocks(ROOT / "docs/architecture.md", "python")
    code = "\n".join(text for _, text in examples if "handoff.views" not in text)
    (tmp_path / "my_package.py").write_text(code)
    (tmp_path / "my_package-1.dist-info").mkdir()
    (tmp_path / "my_package-1.dist-info/METADATA").write_text("Name: my-package\nVersion: 1\n")
    (tmp_path / "my_package-1.dist-info/entry_points.txt").write_text(ENTRY_POINTS)
    product.env["PYTHONPATH"] = str(tmp_path)
    return product


def test_a_rule_decides_and_one_that_fails_leaves_its_check_unscored(extended, tmp_path):
    rules = [{"type": "ends_with"}, {"type": "ends_with", "value": 7}, {"type": "missing"}]
    chain = {"calls": [{"output": "Done."}], "checks": [{"rule": rule} for rule in rules]}
    (tmp_path / "a.json").write_text(json.dumps([chain]))
    checks = extended.json("score", tmp_path / "a.json")["chains"][0]["checks"]
    assert [check["outcome"] for check in checks] == ["pass", "unscored", "unscored"]
    assert "ModuleNotFoundError" in checks[2]["detail"]


def test_a_reader_reads_and_one_that_fails_refuses_the_file(extended, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"hops": ["x", "y"]}\n{"hops": 5}\n')
    done = extended.run("score", tmp_path / "a.jsonl", "--format", "json", status=1)
    assert len(json.loads(done.stdout)["chains"]) == 1
    assert "the plug-in “hops” failed: TypeError" in done.stderr
