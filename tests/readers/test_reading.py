import gzip
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.readers import documents, sources
from tests.readers.support import read_files, zipped

CHAINS = [{"calls": [{"stage": "A", "output": "é"}], "id": str(2**53 + n)} for n in (0, 1)]
LINES = "".join(json.dumps(c | {"id": int(c["id"])}, ensure_ascii=False) + "\n" for c in CHAINS)


@pytest.mark.parametrize(
    "files",
    [
        {"r.json": {"format": "handoff/1", "chains": CHAINS}},
        {"r.json": json.dumps(CHAINS, indent=1).encode("utf-16")},
        {"r.json": LINES},
        {"r.jsonl": LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig")},
        {"r.jsonl": LINES.encode("utf-16")},
        {"r.jsonl.gz": gzip.compress(LINES.encode())},
    ],
)
def test_every_form_and_encoding_gives_the_same_chains(files):
    assert read_files(files) == (CHAINS, [])


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ('[{"calls":\n [', "refused: r.json: line 2, column 3: not valid JSON: it is cut off"),
        ("", "refused: r.json: the file is empty"),
        ("[1,]", "refused: r.json: line 1, column 4: not valid JSON: remove the comma"),
        ("// a\n[]", "refused: r.json: line 1, column 1: not valid JSON: JSON has no comments"),
        ("[]", "ignored: r.json: holds no records"),
        ("[" * 100_000, "refused: r.json: nested deeper than the limit of 100 levels"),
        ('{"calls": 3}', "unknown: r.json: not a format"),
        ('{"calls": []}\n{"calls": [{"tool": "x"}]}', "unknown: r.json: not a format"),
        ('{"format": "handoff/2"}', "refused: r.json: format: this version reads handoff/1"),
    ],
)
def test_a_file_without_chains_says_why(content, problem):
    chains, (found,) = read_files({"r.json": content})
    assert (chains, found[: len(problem)]) == ([], problem)


def test_each_lost_line_is_named_and_the_others_are_kept():
    chains, problems = read_files({"r.jsonl": "oops\n" + LINES + '{"calls": ['})
    assert chains == CHAINS
    assert [problem.split(": ")[2] for problem in problems] == [
        "line 1, column 1",
        "line 4, column 12",
    ]


def test_a_zip_lists_the_files_that_it_skips():
    files = {"__MACOSX/._r.jsonl": b"\0", ".DS_Store": b"\0", "README.md": "Hi", "r.jsonl": LINES}
    chains, problems = read_files({"z.zip": zipped(files)})
    assert chains == CHAINS
    assert [problem.split(": ")[0] for problem in problems] == ["ignored"] * 3


@pytest.mark.parametrize("compression", [0, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
@pytest.mark.parametrize("offset", [30, 45])
def test_a_damaged_member_loses_no_other(compression, offset):
    archive = bytearray(zipped({"a.json": CHAINS, "b.jsonl": LINES}, compression))
    archive[offset] ^= 0xFF
    chains, (problem,) = read_files({"z.zip": bytes(archive)})
    assert chains == CHAINS
    assert problem.startswith("refused: z/a.json: ") and "damaged" in problem


@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(1, 255)), min_size=1, max_size=4))
def test_no_damage_to_a_zip_raises_or_changes_a_chain(flips):
    archive = bytearray(zipped({"é.json": CHAINS}))
    for position, bits in flips:
        archive[position % len(archive)] ^= bits
    assert read_files({"z.zip": bytes(archive)})[0] in ([], CHAINS)


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"r.json": content})])
def test_expansion_is_refused_just_over_its_limit(pack):
    content = json.dumps(CHAINS).encode().ljust(16 * 2**20)
    assert read_files({"r.json": pack(content)}) == (CHAINS, [])
    (problem,) = read_files({"r.json": pack(content + b" ")})[1]
    assert problem.endswith("expands past the limit of 400 times its size")


@pytest.mark.parametrize(
    ("module", "limit", "size", "files"),
    [
        (sources, "MAX_FILES", 2, {"z.zip": zipped({"a.json": CHAINS, "b.json": []})}),
        (sources, "MAX_BYTES", len(json.dumps(CHAINS)), {"z.zip": zipped({"a.json": CHAINS})}),
        (documents, "MAX_DOCUMENT_BYTES", len(json.dumps(CHAINS)), {"a.json": CHAINS}),
    ],
)
def test_size_limits_hold_exactly(monkeypatch, module, limit, size, files):
    monkeypatch.setattr(module, limit, size)
    assert read_files(files)[0] == CHAINS
    monkeypatch.setattr(module, limit, size - 1)
    chains, (problem,) = read_files(files)
    assert chains == [] and "limit" in problem
