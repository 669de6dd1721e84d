"""Control characters in users' text never reach a terminal."""

import csv
import json
import re

from hypothesis import given
from hypothesis import strategies as st

from handoff.output.terminal import escaped
from tests.chains import as_lines, chain

LABEL = "a\x1b[2J\x07\rb\x7f\x9b\u202ec"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


@given(st.text(st.one_of(st.characters(max_codepoint=0xA0), st.sampled_from("\\\u202e"))))
def test_escaped_json_has_no_control_character_and_reads_back_the_same(text):
    written = escaped(json.dumps(text, ensure_ascii=False))
    assert (json.loads(written), CONTROL.findall(written)) == (text, [])


def test_no_format_or_message_prints_one(product, tmp_path):
    file = tmp_path / "labels\x1b[2J.jsonl"
    file.write_bytes(as_lines([chain(condition=LABEL, id=LABEL), {"calls": LABEL}]))
    commands = {
        "csv": ("table", "labels", "--by", "condition", "--format", "csv"),
        "json": ("table", "labels", "--format", "json"),
        "md": ("table", "labels", "--format", "md"),
        "rows": ("export", "labels", "--rows", "chains", "--format", "csv"),
    }
    refusal = product.run("import", file, "--experiment", "labels", status=1).stderr
    printed = {name: product.run(*command).stdout for name, command in commands.items()}
    assert "labels [2J.jsonl" in refusal
    assert CONTROL.findall(refusal + "".join(printed.values())) == []
    assert json.loads(printed["json"])["rows"][0]["condition"] == LABEL
    for name in ("csv", "rows"):
        [row] = csv.DictReader(printed[name].splitlines())
        assert row["condition"] == r"a\u001b[2J\u0007\u000db\u007f\u009b\u202ec"
