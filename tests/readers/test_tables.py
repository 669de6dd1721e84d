import csv
import io

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from handoff.readers.delimited import table_rows
from handoff.readers.documents import Document
from handoff.readers.mapping.excerpt import excerpt_of
from handoff.readers.results import Unreadable
from handoff.readers.sources import from_bytes
from tests.readers.support import read_files

MAPPING = {"task": "task_id", "scores": {"s": "score"}, "stages": [{"output": "text"}]}
CLEAN = 'task_id,text,score\n007,"é, ""b""",0.5\n2,c,1.125\n'
CHAINS = [
    {"calls": [{"stage": "A", "output": 'é, "b"'}], "task": "007", "scores": {"s": 0.5}},
    {"calls": [{"stage": "A", "output": "c"}], "task": "2", "scores": {"s": 1.125}},
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.csv", CLEAN.encode("utf-8-sig")),
        ("r.csv", CLEAN.replace("\n", "\r\n\r\n,,\r\n").encode("utf-16")),
        ("r.csv", CLEAN.replace("\n", "\r")),
        ("r.csv", CLEAN.replace("score\n", "score\n-,,(%)\n") + "Total,,1.625\n"),
        ("r.csv", "Results,,\nExported,today,by me\n\n" + CLEAN),
        ("r.csv", CLEAN.replace("task_id,text,score", " Task ID , TEXT,score ,")),
        ("r.csv", CLEAN.replace("\n2", "\ntask_id,text,score\n2")),
        ("r.csv", 'sep=;\ntask_id;text;score\n007;"é, ""b""";0,5\n2;c;1,125\n'),
        ("r.tsv", 'task_id\ttext\tscore\n007\té, "b"\t0.5\n2\tc\t1.125\n'),
        ("r.txt", 'task_id\ttext\tscore\n007\té, "b"\t0.5\n2\tc\t1.125'.encode("utf-16")),
    ],
)
def test_a_table_as_people_save_it_reads_like_the_clean_one(name, content):
    chains, problems = read_files({name: content}, MAPPING)
    assert chains == CHAINS
    assert [problem for problem in problems if not problem.startswith("note")] == []


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"3,a,b,1", "4 cells under 3 columns"),
        (b"3,a", "2 cells under 3 columns"),
        (b'3,"a', "a quotation mark is never closed"),
        (b'3,a,"1,125"', 'scores.s: expected a number such as 1234.5, found "1,125"'),
        (b"3,caf\xe9,1", "is not UTF-8 text"),
    ],
)
def test_a_bad_row_is_named_and_the_others_are_kept(row, cause):
    chains, (problem,) = read_files({"r.csv": CLEAN.encode() + row}, MAPPING)
    assert chains == CHAINS
    assert problem.startswith(f"refused: r.csv: line 4: {cause}")


def test_repeated_and_blank_headers_and_huge_cells_lose_nothing():
    (chain,), _ = read_files({"r.csv": f",a,a\n1,2,{'x' * 3_000_000}\n"}, {})
    assert chain == {"calls": [], "column 1": "1", "a": "2", "a (2)": "x" * 3_000_000}


@given(
    st.lists(st.text('ab,;|"\n\t ').map("x{}".format), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_delimiter(texts, delimiter):
    table = io.StringIO()
    rows = [["task_id", "text", "score"], *([1, text, 1] for text in texts)]
    csv.writer(table, delimiter=delimiter).writerows(rows)
    chains, _ = read_files({"r.csv": table.getvalue()}, MAPPING)
    assert [chain["calls"][0]["output"] for chain in chains] == texts


@pytest.mark.parametrize("text", ["I don’t know", "café à 5 €", "Größe", "“a” – b…", "señor ±2°"])
@pytest.mark.parametrize("name", ["r.csv", "r.txt"])
def test_a_table_from_excel_on_windows_is_read_whole_and_says_so(name, text):
    content = ("task_id\ttext\tscore\n" + "1\ta\t1\n" * 300 + f"2\t{text}\t0\n").encode("cp1252")
    chains, (note,) = read_files({name: content}, MAPPING)
    assert (len(chains), chains[-1]["calls"][0]["output"]) == (301, text)
    assert note.startswith(f"note: {name}: read as Windows-1252")


@given(st.text(st.characters(codec="utf-8", min_codepoint=128), min_size=1))
@example("Ã©")
@example("→→→ ✓✓ ░░░ ¿¡")
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert Document(from_bytes("r.csv", f"a,b\n1,{text}\n".encode())).encoding == "utf-8"


@pytest.mark.parametrize("saved_as", ["shift_jis", "utf-8-sig", "utf-16"])
def test_a_named_encoding_is_taken_unless_the_file_marks_its_own(saved_as):
    source = from_bytes("r.csv", "a,b\n1,予算は五百円\n".encode(saved_as))
    for file in (source, *excerpt_of([source]).files):
        assert list(table_rows(Document(file, "shift_jis")))[-1].data["b"] == "予算は五百円"


@pytest.mark.parametrize("name", ["klingon", "zlib", "a\0"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(Unreadable, match="is not known"):
        list(table_rows(Document(from_bytes("r.csv", b"a,b\n1,2\n"), name)))


def test_a_task_named_like_a_total_is_data():
    table = "task_id,text,score,error\nsum,4,1,\nmax,3,1,\nmean,2,0,\nTotal,,2,\n"
    chains, (note,) = read_files({"r.csv": table}, MAPPING)
    assert [chain["task"] for chain in chains] == ["sum", "max", "mean"]
    assert note == "note: r.csv: line 5: left out as a row of totals"


def test_a_last_row_that_may_be_totals_but_has_no_gap_is_kept_with_a_note():
    chains, (note,) = read_files({"r.csv": "task_id,text,score\na,4,1\nTotal,4,1\n"}, MAPPING)
    assert (len(chains), note.split("; ")[0]) == (2, "note: r.csv: line 3: read as data")


def test_a_markdown_fence_around_a_table_loses_no_row():
    chains, (note,) = read_files({"r.csv": f"```csv\n{CLEAN}```\n"}, MAPPING)
    assert (chains, note[:4]) == (CHAINS, "note")
