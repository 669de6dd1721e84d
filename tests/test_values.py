"""A figure reads the same, and says what it rests on, wherever it is drawn."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.output import display
from handoff.output.table import Table, Value, label
from handoff.output.writers import WRITERS, to_terminal
from scoring.values import as_number
from tests.chains import DAY, chain, store

PAGE, API = "/experiments/relay/", "/api/v1/experiments/relay/"


@pytest.mark.parametrize(
    ("low", "high", "text"),
    [
        (0.301, 0.899, "30–90%"),
        (0.9989, 0.99996, "99.9–100.0%"),
        (0.99996, 1, "99.996–100.000%"),
        (0, 0.0008, "0.0–0.1%"),
        (0.4969, 0.5031, "49.7–50.3%"),
    ],
)
def test_a_narrow_interval_gets_the_digits_that_it_needs(low, high, text):
    assert display.percent_range(low, high) == text


@given(st.floats(0, 1e6), st.floats(1e-4, 0.5))
def test_an_interval_never_reads_as_one_point(low, width):
    for unit in (display.NUMBER, display.TIME):
        left, right = unit.write_range(low, low + width).split(" to ")
        assert left != right
    left, right = display.percent_range(low % 0.5, low % 0.5 + width)[:-1].split("–")
    assert float(left) < float(right)


def test_one_value_is_written_in_each_format():
    value = Value(0.625, display.SHARE, 8, 5, 0.3, 0.9, basis="model-labelled")
    table = Table("t", ["level", "rate"], [[label("a"), value]])
    assert to_terminal(table).splitlines()[2].split() == ["a", "62.5%", "5/8", "·", "30–90%"]
    assert "| 62.5% (5/8 · 30–90%) |" in WRITERS["md"](table)
    assert r"a & 62.5\% & {\footnotesize 5/8 $\cdot$ 30--90\%} \\" in WRITERS["booktabs"](table)
    assert WRITERS["csv"](table).splitlines() == [
        "level,rate,rate (count),rate (n),rate (low),rate (high),rate (basis)",
        "a,0.625,5,8,0.3,0.9,model-labelled",
    ]


def tables_of(client, page):
    return client.get(PAGE + page).context["downloads"]


@pytest.mark.django_db
@pytest.mark.parametrize(
    "page", ["", "table/", "compare/", "compare/tasks/", "compare/reliability/", "compare/fate/"]
)
def test_every_download_of_claimed_verdicts_says_so(client, page):
    store(
        chain(task, condition, model=model, repeat=repeat, checks=[], claimed={"passed": passed})
        for task in "ab"
        for condition, passed in (("x", True), ("y", False))
        for model in "mn"
        for repeat in range(2)
    )
    links = [href for _, formats in tables_of(client, page) for _, href in formats]
    assert links
    assert [href for href in links if "claimed" not in client.get(href).text.lower()] == []


@pytest.mark.django_db
def test_only_the_columns_that_rest_on_claims_are_marked(client):
    told = {"name": "tone", "claimed": True}
    store([chain("a", checks=[DAY, told]), chain("b", passes=False, checks=[DAY, told])])
    address = f"{PAGE}table/?table=By model and condition&download="
    assert client.get(f"{address}md").text.split("\n\n")[1:3] == [
        "Partly claimed: Pass rate.",
        "Claimed: tone (claimed).",
    ]
    [row] = csv.DictReader(io.StringIO(client.get(f"{API}table/?format=csv").text))
    assert (row["checks.day.basis"], row["checks.tone.basis"]) == ("", "claimed")


def test_a_size_has_two_or_three_figures():
    sizes = map(display.size, (7, 999, 1_000, 54_321, 999_700, 1_031_987, 3 * 10**12))
    assert ", ".join(sizes) == "7 bytes, 999 bytes, 1.0 kB, 54 kB, 1.0 MB, 1.0 MB, 3000 GB"


def test_a_number_typed_in_full_width_is_read():
    assert as_number("\uff0d\uff10\uff0e\uff13\uff15", "") == -0.35
