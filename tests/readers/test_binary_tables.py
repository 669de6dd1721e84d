import gzip
import io
import zipfile
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.readers import workbooks
from handoff.readers.mapping.excerpt import excerpt_of
from tests.readers.support import read_files, read_sources, sources_of, zipped

ROWS = [["task", "text"], ["007", 'é; "b"\nc'], [2, "d"]]
MAPPING = {"task": "task", "stages": [{"output": "text"}]}
CHAINS = [
    {"calls": [{"stage": "A", "output": 'é; "b"\nc'}], "task": "007"},
    {"calls": [{"stage": "A", "output": "d"}], "task": "2"},
]


def workbook(sheets, merged=(), hidden=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def edited(book, old, new):
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    return zipped({name: part.replace(old, new) for name, part in parts.items()})


def parquet(columns):
    pq.write_table(pa.table(columns), buffer := io.BytesIO(), row_group_size=100)
    return buffer.getvalue()


def rows_of(files):
    chains, problems = read_files(files, {})
    return [{k: v for k, v in chain.items() if k != "calls"} for chain in chains], problems


BOOK = workbook({"Runs": ROWS})
PARQUET = parquet({"task": ["007", "2"], "text": ['é; "b"\nc', "d"]})


@pytest.mark.parametrize(
    "files",
    [
        {"b.xlsx": BOOK},
        {"runs/b.xlsx": BOOK},
        {"z.zip": zipped({"b.xlsx": BOOK})},
        {"b.xlsx": workbook({".runs": [[], *([None, None, *row] for row in ROWS)]})},
        {"r.parquet": PARQUET},
        {"r.parquet.gz": gzip.compress(PARQUET)},
        {"z.zip": zipped({"r.parquet": PARQUET})},
    ],
)
def test_workbooks_and_parquet_read_like_csv_whole_and_in_an_excerpt(files):
    assert read_files(files, MAPPING) == (CHAINS, [])
    whole = read_sources(sources_of(files), MAPPING)
    assert read_sources(excerpt_of(sources_of(files)).files, MAPPING) == whole


def test_each_sheet_on_view_is_a_file_named_after_it():
    sheets = {"v1.5 plain": ROWS, "listed": ROWS[:2], "notes": [["x"]], "old": ROWS, "new": []}
    mapping = MAPPING | {"files": ["!notes.csv"], "condition": "path()[-1]", "model": "path()[-2]"}
    files = {"b.xlsx": workbook(sheets, hidden=["old"]), "~$b.xlsx": b"\x05owner"}
    chains, problems = read_files(files, mapping)
    assert [chain["condition"] for chain in chains] == ["v1.5 plain", "v1.5 plain", "listed"]
    assert {chain["model"] for chain in chains} == {"b.xlsx"}
    assert [problem.split(": ")[:2] for problem in problems] == [
        ["ignored", name]
        for name in ("b.xlsx/old.csv", "b.xlsx/new.csv", "~$b.xlsx", "b.xlsx/notes.csv")
    ]


def test_a_cell_is_its_value_and_a_problem_names_the_sheets_row():
    cells = [date(2026, 3, 4), datetime(2026, 3, 4, 5, 6), timedelta(minutes=2), True, 0.1 + 0.2]
    (row,), _ = rows_of({"b.xlsx": workbook({"s": [list("abcde"), cells]})})
    assert list(row.values()) == ["2026-03-04", "2026-03-04T05:06:00", "120", "true", "0.3"]
    book = workbook({"s": [["text", "n"], ["a\nb\nc", 1], ["d", "many"]]})
    _, (problem,) = read_files({"b.xlsx": book}, {"scores": {"n": "n"}})
    assert problem.startswith("refused: b.xlsx/s.csv: row 3: scores.n")


def test_a_formula_is_its_stored_value_and_one_without_is_reported():
    book = workbook({"s": [["a", "b"], [2, "=A2*2"]]})
    rows, (problem,) = rows_of({"b.xlsx": book})
    assert problem.startswith("note: b.xlsx: formulas with no stored value, read as blank: 1")
    stored = edited(book, b"</f><v />", b"</f><v>4</v>")
    assert rows_of({"b.xlsx": stored}) == ([{"a": "2", "b": "4"}], [])
    rows, (problem,) = rows_of({"b.xlsx": workbook({"s": [["a", "b"], [2, "#DIV/0!"]]})})
    assert rows[0].get("b") is None and "#DIV/0!, read as blank: 1" in problem


def test_merged_labels_fill_their_range_and_a_merged_title_is_no_header():
    rows = [["Results of May"], ["a", "b", "c"], ["x", 1, 2], [None, 3, 4], ["y", "lost", None]]
    found, (note,) = rows_of({"b.xlsx": workbook({"s": rows}, ["A1:C1", "A3:A4", "B5:C5"])})
    assert [list(row.values()) for row in found] == [
        ["x", "1", "2"],
        ["x", "3", "4"],
        ["y", "lost", "lost"],
    ]
    assert note == "note: b.xlsx/s.csv: row 2: read as the header; rows above it are not"


@pytest.mark.parametrize("tall", [[], ["A1:A2"]])
def test_a_heading_across_columns_joins_their_names(tall):
    rows = [["t", "plain", None, "listed"], [None, "text", "ok", "text", "ok"], [1, 2, 3, 4, 5]]
    (row,), _ = rows_of({"b.xlsx": workbook({"s": rows}, ["B1:C1", "D1:E1", *tall])})
    assert list(row) == ["t", "plain text", "plain ok", "listed text", "listed ok"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("b.xlsx", edited(BOOK, b'r="B3"', b'r="XFD1048576"'), "limit of 20,000,000 cells"),
        ("b.xlsx", BOOK[:-40], "damaged"),
        ("b.xlsx", edited(BOOK, b"</sheetData>", b"<c"), "damaged"),
        ("b.xlsx", b"\xd0\xcf\x11\xe0", "with no password"),
        ("r.parquet", PARQUET[:-40], "damaged or cut off"),
        ("r.parquet", parquet({"text": ["x" * 2**18] * 100}), "400 times its size"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_is_refused_with_its_cause(name, content, cause):
    _, (problem, *_) = read_files({name: content}, {"stages": [{"output": "text"}]})
    assert problem.startswith(f"refused: {name}") and cause in problem


def test_the_limit_of_cells_holds_exactly(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_CELLS", 6)
    assert read_files({"b.xlsx": BOOK}, MAPPING) == (CHAINS, [])
    monkeypatch.setattr(workbooks, "MAX_CELLS", 5)
    assert read_files({"b.xlsx": BOOK}, MAPPING)[0] == []


def test_parquet_values_become_json_and_stay_nested():
    steps = pa.list_(pa.struct([("say", pa.string()), ("heat", pa.float32())]))
    columns = {
        "steps": pa.array([[{"say": "a", "heat": 0.7}]], steps),
        "by": pa.array([[(1, "x")]], pa.map_(pa.int8(), pa.string())),
        "gaps": [[float("nan"), float("inf"), 1.5]],
        "raw": [["é".encode(), b"\xff"]],
        "at": pa.array([datetime(2026, 3, 4, tzinfo=UTC)], pa.timestamp("ns", "UTC")),
        "price": [[Decimal("1.50"), Decimal(2**60 + 1)]],
    }
    assert rows_of({"r.parquet": parquet(columns)})[0] == [
        {
            "steps": [{"say": "a", "heat": 0.7}],
            "by": {"1": "x"},
            "gaps": [None, None, 1.5],
            "raw": ["é", "/w=="],
            "at": "2026-03-04T00:00:00+00:00",
            "price": [1.5, 2**60 + 1],
        }
    ]


def test_parquet_in_the_native_format_needs_no_mapping_and_an_excerpt_takes_its_start():
    files = {"r.parquet": parquet({"calls": [[{"output": str(n)}] for n in range(2_500)]})}
    chains, problems = read_files(files)
    assert (len(chains), chains[-1]["calls"][0]["output"], problems) == (2_500, "2499", [])
    assert excerpt_of(sources_of(files)).cut == 1


@given(st.sampled_from([("b.xlsx", BOOK), ("r.parquet", PARQUET)]), st.data())
def test_no_damage_raises(file, data):
    name, content = file[0], bytearray(file[1])
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    chains, problems = read_files({name: bytes(content)}, MAPPING)
    assert chains or problems


def test_a_sheet_of_notes_is_passed_over():
    book = workbook({"Read me": [["About"], ["Run in May."]], "Runs": ROWS})
    chains, (problem,) = read_files({"b.xlsx": book}, MAPPING)
    assert (chains, problem.split(": ")[:2]) == (CHAINS, ["ignored", "b.xlsx/Read me.csv"])


def test_a_merged_heading_between_rows_is_reported_and_is_no_chain():
    book = workbook({"s": [*ROWS[:2], ["Second day"], ROWS[2]]}, ["A3:B3"])
    chains, (problem,) = read_files({"b.xlsx": book}, MAPPING)
    assert (chains, problem.split(": ")[:3]) == (CHAINS, ["refused", "b.xlsx/s.csv", "row 3"])


@pytest.mark.parametrize("other", [{"b.xls": b"\xd0\xcf"}, {"b.ods": zipped({"a.xml": "<a/>"})}])
def test_another_kind_of_workbook_is_listed_with_what_to_do(other):
    chains, (problem,) = read_files({"b.xlsx": BOOK} | other, MAPPING)
    assert chains == CHAINS
    assert problem.startswith("ignored") and problem.endswith("save it as .xlsx")


@pytest.mark.parametrize("rows", [2, 600])
def test_a_shared_text_is_read_unless_its_copies_pass_the_limit(rows):
    with zipfile.ZipFile(io.BytesIO(BOOK)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    row = '<row><c t="s"><v>{}</v></c></row>'
    texts = f"<sst><si><t>text</t></si><si><t>{'x' * 30_000}</t></si></sst>"
    sheet = f"<worksheet><sheetData>{row.format(0)}{row.format(1) * rows}</sheetData></worksheet>"
    book = zipped(parts | {"xl/sharedStrings.xml": texts, "xl/worksheets/sheet1.xml": sheet})
    found, problems = rows_of({"b.xlsx": book})
    assert found == [{"text": "x" * 30_000}] * 2 * (rows == 2)
    assert ("400 times its size" in "".join(problems)) == (rows == 600)
