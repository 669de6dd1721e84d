"""The routes, the export and the measures."""

import pytest

from tests.chains import store
from tests.facts.support import (
    API,
    CORRUPTED,
    PADDED,
    SOURCE,
    WITHOUT_DAY,
    counts,
    fact_rows,
    relay,
)

pytestmark = pytest.mark.django_db


def test_each_stage_says_how_the_sources_facts_stand_and_what_it_invented(client):
    store([relay(WITHOUT_DAY, CORRUPTED), relay(SOURCE, PADDED, repeat=2), relay("", error="429")])
    assert counts(client) == [("A", 6, 5, 0, 1, 0), ("B", 6, 4, 1, 1, 1)]
    table = client.get(f"{API}facts/").json()
    assert [(row["dropped"], row["altered"]) for row in table["rows"]] == [(1, 0), (0, 1)]
    assert table["errors"] == 1


def test_a_fact_that_was_written_but_not_handed_on_is_cut(client):
    made = relay(SOURCE, WITHOUT_DAY)
    made["calls"][0]["handoff"] = made["calls"][1]["input"] = WITHOUT_DAY
    store([made])
    rows = client.get(f"{API}facts/").json()["rows"]
    assert [(row["cut"], row["dropped"], row["lost"]) for row in rows] == [(1, 0, 1), (0, 0, 1)]


def test_rows_are_split_by_factors_and_filtered(client):
    store([relay(SOURCE), relay(WITHOUT_DAY, condition="brief")])
    rows = client.get(f"{API}facts/", {"by": "condition"}).json()["rows"]
    assert [(row["condition"], row["lost"]) for row in rows] == [("plain", 0), ("brief", 1)]
    assert counts(client, where="condition=brief") == [("A", 3, 2, 0, 1, 0)]
    assert client.get(f"{API}facts/", {"by": "colour"}).status_code == 400
    assert client.get(f"{API}facts/", {"format": "csv"}).text.startswith("stage,n,kept,changed")


def test_the_export_has_a_row_for_each_fact(client):
    store([relay(WITHOUT_DAY, f"{CORRUPTED} Write to kim@example.org.", id="one")])
    names = ("id", "condition", "fact", "kind", "origin", "fate", "stage", "became")
    assert [tuple(row[name] for name in names) for row in fact_rows(client)] == [
        ("one", "plain", "$950", "money", "source", "changed", "B", "$35"),
        ("one", "plain", "Friday", "weekday", "source", "lost", "A", None),
        ("one", "plain", "KX-4471", "code", "source", "kept", None, None),
        ("one", "plain", "kim@example.org", "email", "B", "kept", None, None),
    ]


def test_a_missing_first_input_is_said(client):
    store([relay(SOURCE, WITHOUT_DAY, source=None)])
    assert client.get(f"{API}facts/").json()["warnings"] == [
        "In 1 of 1 chains no first input was recorded, so the first output is the source, and "
        "only what comes after it is compared."
    ]


@pytest.mark.parametrize(
    ("score", "gap"), [("facts.kept", -2 / 3), ("facts.changed", 1), ("facts.invented", 0)]
)
def test_facts_are_measures_and_a_source_without_any_has_no_value(client, score, gap):
    def task(name, code):
        plain, corrupted = (text.replace("4471", code) for text in (SOURCE, CORRUPTED))
        source = plain.replace(". ", ", ")
        yield relay(plain, source=source, task=name)
        yield relay(corrupted, source=source, task=name, condition="brief")

    empty = [relay("Go.", source="Go on.", task="c", condition=c) for c in ("plain", "brief")]
    store([*task("a", "1234"), *task("b", "5678"), *empty])
    reply = client.get(f"{API}compare/", {"score": score, "pairs": "plain:brief"}).json()
    [compared] = reply["comparisons"]
    assert (compared["pairs"], compared["difference"]) == (2, pytest.approx(gap))


def test_a_stored_score_of_the_same_name_wins(client):
    store(relay(SOURCE, condition=c, scores={"facts.kept": s}) for c, s in (("a", 0), ("b", 0.25)))
    [compared] = client.get(f"{API}compare/", {"score": "facts.kept"}).json()["comparisons"]
    assert abs(compared["difference"]) == 0.25


@pytest.mark.parametrize(
    ("facts", "count"),
    [
        *[("changed", 1), ("lost", 2), ("dropped at A", 1), ("dropped at B", 1), ("cut", 0)],
        *[("lost weekday", 2), ("changed from $950 → $35", 1), ("lost at Z", 0), ("solving", 0)],
    ],
)
def test_chains_are_filtered_by_what_befell_their_facts(client, facts, count):
    store([relay(WITHOUT_DAY, CORRUPTED), relay(SOURCE, WITHOUT_DAY), relay(SOURCE, SOURCE)])
    assert client.get(f"{API}chains/", {"facts": facts}).json()["count"] == count


def test_an_unknown_filter_on_facts_is_refused(client):
    store([relay(SOURCE)])
    assert client.get(f"{API}chains/", {"facts": "mislaid"}).status_code == 400


def test_a_fact_whose_fate_cannot_be_told_has_no_row(client):
    source = "Please send the 1,250 boxes to Munich, and then pay the driver for the trip."
    store([relay("请把1250个箱子送到慕尼黑，然后支付车费。", source=source)])
    assert [(row["fact"][:5], row["fate"]) for row in fact_rows(client)] == [("1,250", "kept")]
