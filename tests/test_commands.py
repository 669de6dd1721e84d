import json
import subprocess
import sys

from tests.chains import as_lines, chain
from tests.readers.shapes import labelled

CHAINS = [
    chain(f"t{n}", condition, condition == "template" or n == 0, claimed={"passed": True})
    for condition in ("template", "=summary")
    for n in range(7)
]


def written(folder, name, content):
    (folder / name).write_bytes(content)
    return folder / name


def test_import_then_table_compare_rescore_and_export(new_product, tmp_path):
    results = written(tmp_path, "relay.jsonl", as_lines(CHAINS))
    done = new_product.run("import", results, "--set", "site=north")
    assert done.stdout == ""
    assert "relay: 14 added, 0 skipped as already stored, 6 whose stored" in done.stderr

    [row] = new_product.json("table", "relay", "--by", "site", "--where", "condition==summary")[
        "rows"
    ]
    assert (row["site"], row["passed"], row["scored"], row["disagreements"]) == ("north", 1, 7, 6)
    assert "small,'=summary,7,7,1," in new_product.run("table", "relay", "--format", "csv").stdout
    compared = new_product.run("compare", "relay").stdout
    assert "=summary passes 85.7 points fewer than template on the same 7 tasks" in compared

    any_text = [{"name": "day", "rule": {"type": "contains", "value": "meet"}}]
    checks = written(tmp_path, "checks.json", json.dumps(any_text).encode())
    new_product.run("rescore", "relay", "--checks", checks)
    exported = written(tmp_path, "all.json", new_product.run("export", "relay").stdout.encode())
    assert {each["outcome"] for each in new_product.json("score", exported)["chains"]} == {"pass"}


def test_refused_input_ends_with_1_and_wrong_usage_with_2(product, tmp_path):
    partly = written(tmp_path, "partly.jsonl", as_lines(CHAINS[:2]) + b"{oops\n")
    assert "partly.jsonl: line 3" in product.run("import", partly, status=1).stderr
    assert "no factor “colour”" in product.run("table", "partly", "--by=colour", status=2).stderr
    assert "no experiment" in product.run("table", "nothing", status=2).stderr
    assert "not a file or folder" in product.run("import", tmp_path / "gone", status=2).stderr
    assert "REDIS_URL" in product.run("worker", status=2).stderr


def test_score_gives_each_check_and_stores_nothing(new_product, tmp_path):
    results = written(tmp_path, "one.jsonl", as_lines([chain(id="x", passes=False)]))
    [scored] = new_product.json("score", results)["chains"]
    assert (scored["id"], scored["outcome"], scored["hard_fails"]) == ("x", "fail", [])
    assert scored["checks"][0]["detail"] == "“Friday” is not in the text"
    assert not (tmp_path / "home").exists()


def test_manage_py_finds_no_fault_and_no_missing_migration(product, settings):
    for arguments in (["check"], ["makemigrations", "--check", "--dry-run"]):
        command = [sys.executable, settings.ASSETS / "manage.py", *arguments]
        done = subprocess.run(command, env=product.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_a_guess_is_imported_only_without_doubts(product, tmp_path):
    rows = labelled()
    sure = written(tmp_path, "sure.jsonl", as_lines(rows))
    assert "handoff mapping" in product.run("import", sure, status=1).stderr
    said = product.run("import", sure, "--guess").stderr
    assert "What counts as a pass? “correct” is true in the files: 14 of 24 pass." in said
    assert [row["passed"] for row in product.json("table", "sure")["rows"]] == [5, 9]

    unsure = written(
        tmp_path,
        "unsure.jsonl",
        as_lines([row | {"passed": False} for row in rows[:-1]] + [rows[-1] | {"passed": True}]),
    )
    assert "? What counts as a pass" in product.run("import", unsure, "--guess", status=1).stderr
    assert "no experiment" in product.run("table", "unsure", status=2).stderr
    best, second, *_ = json.loads(product.run("mapping", unsure, "--choices").stdout)
    assert (len(best["doubts"]), second["claimed"]) == (1, {"passed": "passed"})

    pooled = written(tmp_path, "m.json", json.dumps(best | {"condition": None}).encode())
    assert "count as one group" in product.run("mapping", sure, "--check", pooled, status=1).stdout
    right = written(tmp_path, "m.json", json.dumps(best).encode())
    assert product.run("mapping", sure, "--check", right).stdout == ""
    assert "## The language" in product.run("mapping", sure, "--prompt").stdout
