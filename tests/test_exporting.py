import csv
import html
import io
import json
import re

import pandas as pd
import pytest

from handoff.models import Chain
from handoff.output import writers
from handoff.output.table import Cell, Table
from handoff.queries import experiments, rows
from handoff.queries.results import load
from tests.chains import DAY, chain, rescore, store, table_rows, upload_files

pytestmark = pytest.mark.django_db
API = "/api/v1/experiments/relay"
KEY = "sk-" + "a1" * 15


def text_of(client, address, **query):
    response = client.get(address, query or None)
    assert response.status_code == 200
    return response.getvalue().decode()


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def notes(client):
    listed = client.get(f"{API}/reviews/").json()
    return [(r["check"], r["verdict"], r["tags"], r["note"]) for r in listed["reviews"]]


@pytest.fixture
def relay(client):
    cut = [{"input": "予算\0", "output": "On Friday.", "handoff": "On", "tokens_in": 9}]
    store(
        [
            chain("=1+1", claimed={"passed": False}, factors={"temperature": -0.5, "outcome": "x"}),
            chain("b", "template", False, checks=[DAY | {"claimed": True}], scores={"bleu": 0.25}),
            chain("c", calls=cut, id=2**60 + 1, headers={"Authorization": KEY, "via": KEY}),
            *[chain("twice", error="429")] * 2,
        ]
    )
    reviews = f"{API}/chains/{Chain.objects.get(task='b').pk}/reviews/"
    client.post(reviews, {"note": "@home\nfine", "tags": "x, y"})
    client.post(reviews, {"check": "day", "verdict": "pass"})


@pytest.mark.parametrize("form", ["json", "jsonl"])
def test_an_export_imported_into_an_empty_store_gives_the_same_experiment(client, relay, form):
    added = {"name": "meet", "rule": {"type": "contains", "value": "meet"}}
    rescore([added])
    exported, table = text_of(client, f"{API}/export/", format=form), table_rows()
    client.delete(f"{API}/?confirm=relay")
    assert not Chain.objects.exists()

    upload = upload_files({f"relay.{form}": exported.encode()}, None)
    assert [p["message"] for p in upload.problems if p["kind"] != "note"] == []
    assert table_rows() == table
    assert list(table[0]["checks"]) == ["day", "meet"]
    assert notes(client) == [(None, None, ["x", "y"], "@home\nfine"), ("day", "pass", [], "")]
    assert text_of(client, f"{API}/export/", format=form) == exported
    assert KEY not in exported


def test_importing_an_export_back_adds_no_chain_and_overwrites_no_note(client, relay):
    exported = text_of(client, f"{API}/export/")
    reviews = f"{API}/chains/{Chain.objects.get(task='b').pk}/reviews/"
    client.post(reviews, {"note": "Newer."})
    client.post(reviews, {"check": "day"})
    assert upload_files({"relay.json": exported.encode()}).added == 0
    assert notes(client) == [(None, None, [], "Newer."), ("day", "pass", [], "")]


def test_another_kind_of_field_with_the_name_of_the_notes_is_kept_as_it_is(client):
    store([chain(reviewer_notes="ask Sam")])
    assert client.get(f"{API}/reviews/").json()["reviews"] == []
    assert '"reviewer_notes":"ask Sam"' in text_of(client, f"{API}/export/")


def test_tidy_rows_make_a_data_frame(relay):
    results = load(experiments.find("relay"))
    columns, made = rows.chain_rows(results, results.everything)
    frame = pd.DataFrame(made, columns=columns)
    assert frame["outcome"].tolist() == ["pass", "fail", "pass", "error", "error"]
    assert frame.loc[0, ["factors.outcome", "temperature", "disagrees"]].tolist() == [
        *("x", -0.5, True)
    ]
    assert (frame["scores.bleu"].mean(), frame["tokens"].count()) == (0.25, 1)


def test_a_check_row_has_its_claim_and_its_review(client, relay):
    query = {"rows": "checks", "where": "task=b", "format": "json"}
    (row,) = json.loads(text_of(client, f"{API}/export/", **query))["rows"]
    names = ("check", "outcome", "claimed", "disagrees", "review_verdict", "review_note")
    assert [row[name] for name in names] == ["day", "fail", True, True, "pass", None]
    assert "Friday" in row["detail"]


def test_in_a_csv_formulas_stay_text_and_numbers_stay_numbers(client, relay):
    first, second, *_ = records(text_of(client, f"{API}/export/", rows="chains"))
    assert (first["task"], first["temperature"], first["tokens"]) == ("'=1+1", "-0.5", "")
    assert second["review_note"] == "'@home\nfine"


def test_markdown_and_latex_keep_users_text_as_text():
    made = ["name", "n"], [("a|b <i>\n50% --x_1", -2), ("[z]", None)]
    assert "".join(writers.stream(*made, "md")).splitlines()[2:] == [
        r"| a\|b \<i\> 50% --x\_1 | -2 |",
        r"| \[z\] |  |",
    ]
    assert "".join(writers.stream(*made, "latex")).splitlines()[4:6] == [
        r"a\textbar{}b \textless{}i\textgreater{} 50\% -{}-x\_1 & -2 \\",
        r"{[}z] &  \\",
    ]


def test_each_figure_of_a_cell_gets_a_column_and_text_stays_text():
    cells = [Cell("007", "1/2"), Cell(">99.9%", "100–100%", values={"": 0.9998, "n": 5000}), Cell()]
    assert Table("t", ["task", "rate", "task"], [cells]).as_records() == [
        {"task": "007", "task (note)": "1/2", "rate": 0.9998, "rate (n)": 5000, "task'": None}
    ]


def test_a_pages_download_has_the_exact_figures_of_the_routes(client):
    store(
        chain(n, c, n > 0 if c == "x" else n > 6, scores={"s": n / 7})
        for n in range(9)
        for c in "xy"
    )

    def saved(page, table):
        address = f"/experiments/relay/{page}"
        return json.loads(text_of(client, address, table=table, download="json"))["rows"][0]

    row, exact = saved("", "By condition"), table_rows()[0]
    parts = ("", " (count)", " (n)", " (low)", " (high)")
    assert [row[f"Pass rate{part}"] for part in parts] == [8 / 9, 8, 9, exact["low"], exact["high"]]
    assert row["s (high)"] == exact["scores"]["s"]["high"]
    address = "/experiments/relay/compare/?score=s&table=s: b against a&download=csv"
    assert records(text_of(client, address))[0]["Difference"] == "0"
    row = saved("compare/", "Pass rate: b against a")
    [exact] = client.get(f"{API}/compare/").json()["comparisons"]
    assert (row["p"], row["95% interval (low)"]) == (0.03125, exact["low"] * 100)
    gap = [row[f"Difference (points){part}"] for part in ("", " (mean a in %)", " (mean b in %)")]
    assert (gap, row["95% interval (unit)"]) == (
        pytest.approx([-600 / 9, 800 / 9, 200 / 9]),
        "points",
    )
    row = saved("survival/", "Held after each stage")
    assert (row["B"], row["B (count)"], row["B (n)"]) == (pytest.approx(10 / 18), 10, 18)


@pytest.mark.parametrize(
    "page",
    ["", "table/", "compare/", "compare/tasks/", "survival/", "chains/", "notes/", "claims/"],
)
def test_every_table_of_a_page_downloads_in_every_format(client, relay, page):
    shown = client.get(f"/experiments/relay/{page}").text
    links = [html.unescape(link) for link in re.findall(r'href="([^"]+)" download>', shown)]
    links = [link for link in links if not re.search("figure=|rows=labels", link)]
    assert len(links) == 5 * shown.count("<table") > 0
    for as_csv, as_json, as_markdown, as_latex, _ in zip(*[iter(links)] * 5, strict=True):
        count = len(records(text_of(client, as_csv)))
        saved = json.loads(text_of(client, as_json))["rows"]
        assert len(saved) == count > 0
        texts = [v for row in saved for n, v in row.items() if n not in ("id", "temperature")]
        assert not any(
            re.fullmatch(r"[-−+\d.,%/ ]*\d%?", text) for text in texts if isinstance(text, str)
        )
        assert text_of(client, as_markdown).count("|\n") == count + 2
        assert text_of(client, as_latex).count("\\\\\n") == count + 1


@pytest.mark.parametrize(
    ("page", "table", "field"),
    [
        ("", "Model × condition", "x (n)"),
        ("", "By model", "Pass rate (count)"),
        ("table/", "By model and condition", "day (low)"),
        ("compare/", "Pass rate: b against a", "Difference (points)"),
        ("compare/", "Pass rate: b against a", "Difference (points) (note)"),
        ("survival/", "Held after each stage", "fact ↓  stage →"),
        ("survival/", "Where each was first lost, and why", "fact"),
        ("survival/", "Held, by condition: all facts", "B (count)"),
        ("survival/", "Why, by condition: all facts", "stage"),
    ],
)
def test_a_released_download_keeps_its_address_and_its_fields(client, page, table, field):
    store(chain(t, c, c == "x", model=m) for t in "ab" for c in "xy" for m in "mn")
    saved = text_of(client, f"/experiments/relay/{page}", table=table, download="csv")
    assert field in records(saved)[0]


def test_a_download_has_the_rows_that_its_page_leaves_out(client):
    store([chain(f"t{i}", condition) for i in range(260) for condition in "ab"])
    for page, query in [
        ("table", {"by": "task", "table": "By task"}),
        ("compare/tasks", {"table": "Task × condition, hardest first", "page": 2}),
    ]:
        text = text_of(client, f"/experiments/relay/{page}/", download="csv", **query)
        assert len(records(text)) == 260


def test_unknown_tables_rows_and_formats_are_refused(client, relay):
    assert client.get("/experiments/relay/?table=None&download=csv").status_code == 404
    assert client.get("/experiments/relay/?table=By condition&download=xls").status_code == 400
    for query in ("rows=calls", "format=csv", "rows=chains&format=xls"):
        assert client.get(f"{API}/export/?{query}").status_code == 400


def test_a_route_gives_its_table_in_another_format_with_exact_values(client):
    store([chain("a"), chain("b"), chain("c", passes=False)])
    (row,) = records(text_of(client, f"{API}/table/", format="csv"))
    assert float(row["rate"]) == 2 / 3
