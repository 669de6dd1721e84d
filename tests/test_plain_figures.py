"""A figure says what it rests on: broken runs, the last stage, or matched pairs alone."""

import re
from html import unescape

import pytest

from handoff.queries.compared import Compared
from tests.chains import chain, store, subset

pytestmark = pytest.mark.django_db

API, PAGE = "/api/v1/experiments/relay/", "/experiments/relay/"
WARNING = "Runs that broke still count in the mean drift, with whatever they recorded: 2."


@pytest.fixture
def timeouts():
    """Two timeouts with a placeholder reverse the order. One chain is unscored."""
    sides = {"short": 10, "long": 5}
    whole = [chain(f"t{n}", c, scores={"drift": v}) for n in range(6) for c, v in sides.items()]
    broken = [chain(f"t{n}", "long", scores={"drift": 99}, error="timeout") for n in range(2)]
    store([*whole, *broken, chain("t5", "long", scores={"drift": 5}, checks=[])])


@pytest.mark.parametrize("page", ["", "table/", "compare/", "compare/charts/"])
def test_a_mean_that_counts_broken_runs_links_to_one_without(client, timeouts, page):
    text = client.get(PAGE + page, {"score": "drift"}).text
    assert WARNING in text
    (link,) = set(re.findall(r'<a href="([^"]*)">Leave them out', text))
    after = client.get(PAGE + page + unescape(link))
    scope = after.context["scope"]
    assert (scope.whole.chains, scope.measure.name, WARNING in after.text) == (13, "drift", False)


@pytest.mark.parametrize("outcome, chains", [("unbroken", 13), ("scored", 12), ("error", 2)])
def test_where_takes_the_outcomes_that_pages_do(client, timeouts, outcome, chains):
    rows = client.get(API + "table/", {"by": "model", "where": f"outcome={outcome}"}).json()["rows"]
    assert rows[0]["chains"] == chains


@pytest.mark.parametrize("command", ["table/", "compare/", "effects/"])
def test_commands_name_the_filter_that_leaves_broken_runs_out(client, timeouts, command):
    warnings = client.get(API + command, {"score": "drift"}).json()["warnings"]
    assert f"{WARNING} Leave them out with --where outcome=unbroken." in warnings


def caveats(by, *where):
    return Compared(subset(where=where), by).findings[0].caveats


def test_a_factor_that_only_combines_others_is_no_rival_cause():
    cells = enumerate({"writer": w, "reader": r} for w in "ab" for r in "xy")
    store([chain(task, f"c{n}", factors=cell) for n, cell in cells for task in "st"])
    assert caveats("writer") == caveats("writer", "reader=x") == caveats("condition") == []


@pytest.mark.parametrize(
    "conditions, warned", [(("max-50", "max-100"), False), (("terse-50", "full-100"), True)]
)
def test_a_twin_factor_is_a_rival_cause_unless_it_only_spells_the_level(conditions, warned):
    sides = list(zip(conditions, (50, 100), strict=True))
    store([chain(task, c, factors={"budget": b}) for c, b in sides for task in "st"])
    assert bool(caveats("budget")) == bool(caveats("condition")) == warned


def test_a_score_of_the_stages_is_named_so_and_is_no_page_s_default(client):
    calls = [{"stage": s, "output": "x", "scores": {"kept": v}} for s, v in (("A", 9), ("B", 2))]
    fields = {"calls": calls, "checks": [], "scores": {"quality": 3}}
    store([chain(task, condition, **fields) for task in "st" for condition in "ab"])
    assert client.get(PAGE).context["scope"].measure.title == "Mean quality"
    assert client.get(API + "compare/").json()["score"] == "kept"
    chart = client.get(PAGE, {"score": "kept"}).context["chart"]
    assert chart.quantity == "Mean kept at the last stage"
    (record, _) = client.get(PAGE + "table/").context["table"].as_records()
    assert record["kept"] == 2


def test_a_gap_on_matched_pairs_is_told_from_that_of_all_the_chains(client):
    shared = [chain(f"t{n}", c, c == "long" or n < 2) for n in range(4) for c in ("short", "long")]
    store([*shared, chain("extra", "long", False)])
    assert (
        "Only matched pairs are tested (100% against 50%); over all their chains the gap is "
        "30 points." in client.get(PAGE).context["answer"].detail
    )
    assert "50% → 100% when matched" in client.get(PAGE + "compare/").text


def test_a_graded_comparison_keeps_its_released_fields(client, timeouts):
    table = client.get(PAGE + "compare/", {"score": "drift"}).context["table"]
    assert ("b higher" in table.headings, table.as_records()[0]["b only"]) == (True, 2)
