from tests.chains import as_lines
from tests.facts.support import CORRUPTED, SOURCE, relay


def test_commands_follow_what_is_missing_with_no_server(new_product, tmp_path):
    (tmp_path / "a.jsonl").write_bytes(as_lines([relay(SOURCE, CORRUPTED)]))
    (tmp_path / "b.jsonl").write_bytes(as_lines([relay(SOURCE, SOURCE, condition="full")]))
    new_product.run("import", tmp_path / "a.jsonl", "--experiment", "relay")
    rows = new_product.json("export", "relay", "--rows", "facts")["rows"]
    assert [row["fate"] for row in rows] == ["changed", "lost", "kept"]
    new_product.run("import", tmp_path / "b.jsonl", "--experiment", "relay")
    rows = new_product.json("facts", "relay", "--by", "condition")["rows"]
    assert [(row["condition"], row["stage"], row["kept"]) for row in rows] == [
        *[("plain", "A", 3), ("plain", "B", 1)],
        *[("full", "A", 3), ("full", "B", 3)],
    ]
