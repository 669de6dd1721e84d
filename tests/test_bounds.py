"""Figures keep within what is known: unscored chains, a score's range, and a missing level."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.queries import experiments
from handoff.queries.answer import answer
from handoff.queries.comparisons import default_factor
from handoff.queries.measures import outcome
from handoff.queries.results import load
from handoff.views.tracks.ranking import rankings
from scoring.statistics.comparison import compare
from tests.chains import DAY, chain, rescore, store, table_rows

pytestmark = pytest.mark.django_db
PAGE, API = "/experiments/relay/", "/api/v1/experiments/relay/"
UNDECIDED = {"name": "tone", "rule": {"type": "no such rule"}}


def runs(condition, outcomes, **fields):
    """A task for each letter: it passes, fails, is unscored or ends in an error."""
    return [
        chain(f"t{n}", condition, letter != "f", error=letter == "e", **fields)
        | {"checks": [DAY, UNDECIDED] if letter == "u" else [DAY]}
        for n, letter in enumerate(outcomes)
    ]


def answered():
    results = load(experiments.find("relay"))
    return answer(results, results.everything, "condition", outcome(results))


def test_a_check_that_cannot_be_decided_turns_the_rate_into_bounds(client):
    store(runs("x", "p" * 15 + "f" * 9 + "e"))
    assert [(row["least"], row["most"]) for row in table_rows()] == [(0.625, 0.625)]
    rescore([UNDECIDED])
    assert [(row["least"], row["most"]) for row in table_rows()] == [(0, 0.625)]
    assert answered().headline == "The pass rate is 0% to 62.5% (0/9; 15 more unscored)."
    for address in (PAGE, f"{PAGE}table/", f"{API}table/?format=md"):
        assert "0% to 62.5%" in client.get(address).text
    assert re.search(r"0 to 15\s*<small>0/9 and 15 unscored", client.get("/").text)


def test_no_page_takes_the_scored_chains_for_all_of_them(client):
    store(runs("old", "ffuu", claimed=False) + runs("new", "fuuf", claimed=False))
    assert "among 4 stored verdicts that could be checked" in client.get(PAGE).text
    assert "every scored chain has the same" in client.get(f"{API}effects/").json()["sentence"]
    compared = client.get(f"{PAGE}compare/").context
    [gap] = (point.value for point in compared["chart"].points)
    assert (gap.text, compared["table"].rows[0][3].note) == ("−50.0 to +50.0", "of the scored")
    assert compared["findings"][0]["sentence"].endswith("Only failures are known so far.")
    assert "Smallest gap detectable" not in compared["table"].headings
    assert "reliability" in dict(client.get(f"{PAGE}compare/reliability/").context["parts"])
    tasks = client.get(f"{PAGE}compare/tasks/?by=model").context
    assert (tasks["difficulty"].never_pass, tasks["difficulty"].may_pass) == (1, 2)
    assert [[(cell.text, cell.note) for cell in row] for row in tasks["table"].rows[:2]] == [
        [("t0", "never passes day"), ("0/2", "")],
        [("t1", ""), ("0/1", "1 unscored")],
    ]


def test_a_single_check_has_bounds_too(client):
    lost = DAY | {"stage": "no such stage"}
    store([*runs("x", "pf"), *(chain(n, "x", checks=[lost]) for n in "ab")])
    day = table_rows()[0]["checks"]["day"]
    assert [day[name] for name in ("rate", "least", "most", "unscored")] == [0.5, 0.25, 0.75, 2]
    [check] = client.get(f"{PAGE}checks/").context["checks"]
    assert check["rate"].text == "25% to 75%"
    assert check["rate"].note.endswith("2 unscored")
    assert client.get(f"{PAGE}table/").context["table"].rows[0][-1].text == "25% to 75%"


def test_pass_hat_k_counts_tasks_and_opens_the_unscored_runs_too(client):
    store(runs("x", "ppf") + runs("x", "puf"))
    cell = client.get(f"{PAGE}compare/reliability/").context["tables"][0].rows[0][2]
    assert (cell.text, cell.note) == ("33.3% to 66.7%", "3 tasks")
    assert client.get(f"/api/v1{cell.href}").json()["count"] == 6


def test_pass_hat_k_has_bounds_too(client):
    store(runs("x", "ppf", repeat=0) + runs("x", "puf", repeat=1))
    assert table_rows()[0]["pass_hat_k_bounds"]["2"] == {"least": 1 / 3, "most": 2 / 3}
    every, _ = client.get(f"{PAGE}compare/reliability/").context["tables"]
    assert [cell.text for cell in every.rows[0]] == ["x", "50% to 66.7%", "33.3% to 66.7%"]
    assert "33.3% to 66.7%" in client.get(f"{API}table/?format=md").text


@pytest.mark.parametrize(
    ("outcomes", "ranks"),
    [
        ({"a": "pppf", "b": "pppf", "c": "ffff"}, ["1", "1", "3"]),
        ({"a": "pppf", "b": "ppuu", "c": "fffu"}, ["1–2", "1–2", "3"]),
        ({"a": "pppf", "b": "uuuu", "c": "eeee"}, ["1–2", "1–2", "–"]),
    ],
)
def test_a_track_gives_no_rank_that_unscored_runs_could_overturn(outcomes, ranks):
    store(run for agent, own in outcomes.items() for run in runs("x", own, model=agent))
    [table] = rankings("", "orchestration", experiments.find("relay"), hosted=False, linked=True)
    assert [row[0].text for row in table.rows] == ranks


def test_bounds_are_everything_without_a_verdict_and_nothing_without_a_run():
    store(runs("x", "uu") + runs("y", "e"))
    assert [(row["least"], row["most"]) for row in table_rows()] == [(0, 1), (None, None)]


@pytest.mark.parametrize(
    ("old", "new", "headline"),
    [
        ("ffffuuuuuu", "pppppfffff", "No condition can be said to lead: 6 unscored chains"),
        ("uuuuuuuuuu", "pppppfffff", "No condition can be said to lead: 10 unscored chains"),
        ("ppppppffff", "pppppuuuuu", "No condition can be said to lead: 5 unscored chains"),
        ("fffffffffu", "pppppppppu", "new is the best condition, passing 90% to 100%"),
    ],
)
def test_no_leader_is_named_that_unscored_chains_could_overturn(client, old, new, headline):
    store(runs("old", old) + runs("new", new))
    assert answered().headline.startswith(headline)
    assert headline in client.get(PAGE).text


def test_a_small_p_is_not_called_clear_while_the_order_is_open(client):
    store(runs("old", "p" * 8 + "f" * 12) + runs("new", "f" * 8 + "u" * 12))
    [found] = client.get(f"{API}compare/").json()["comparisons"]
    assert (found["p"], found["least"], found["most"], found["open"]) == (2 / 256, -0.4, 0.2, True)
    assert found["sentence"].startswith("No order can be given")
    page = client.get(f"{PAGE}compare/").text
    assert "from −40.0 to +20.0 points" in page and "b is lower" not in page
    difference = client.get(f"{PAGE}compare/differences/").context["table"].rows[0][2]
    assert (difference.text, difference.note) == ("−40.0 to +20.0", "−100.0 of the scored")
    assert client.get(f"{API}compare/?fail_on_regression=true").status_code == 409


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=12, max_size=12))
def test_however_unscored_chains_turn_out_the_difference_is_within_its_bounds(chains):
    passes, unscored = map(np.array, zip(*chains, strict=True))
    tasks, in_b = np.arange(12) % 3, np.arange(12) >= 5
    sides = tasks, ~in_b, in_b, {}
    found = compare(np.where(unscored, np.nan, passes), *sides, binary=True, unscored=unscored)
    final = compare(passes.astype(float), *sides, binary=True).difference
    if unscored.any():
        assert found.least - 1e-9 <= final <= found.most + 1e-9
    if found.difference is not None and not found.is_open:
        assert np.sign(final) == np.sign(found.difference)


def test_intervals_stay_inside_a_scores_range(client):
    def scored(task, condition, value):
        calls = [{"output": "", "scores": {"unit": value, "wide": value * 5}}] * 2
        return chain(
            task, condition, calls=[c | {"stage": s} for c, s in zip(calls, "AB", strict=True)]
        )

    store(scored(n, "x", value) for n, value in enumerate([1, 1, 0.9, 0.2]))
    store(scored(n, "y", value) for n, value in enumerate([0, 0, 0.1, 0.3]))
    x, y = (row["scores"] for row in table_rows())
    assert (x["unit"]["high"], y["unit"]["low"]) == (1, 0)
    assert x["wide"]["high"] > 5
    assert client.get(f"{API}compare/?score=unit").json()["comparisons"][0]["low"] == -1
    drift = client.get(f"{API}survival/?where=condition=x").json()["drift"]
    assert [row["high"] for row in drift if row["score"] == "unit"] == [1, 1]


def test_having_no_level_is_tested_only_when_asked_for(client):
    store(runs("old", "ffffffp") + runs("new", "ppppppp") + runs(None, "ppppppp"))

    def compared(**query):
        reply = client.get(f"{API}compare/", query).json()
        return [(c["a"], c["b"], c["p_holm"]) for c in reply["comparisons"]], reply["warnings"]

    note = "Chains with no condition, shown as (none), are not compared: 7."
    assert compared() == compared(baseline="old") == ([("old", "new", 0.03125)], [note])
    assert compared(pairs="old:(none)") == ([("old", "(none)", 0.03125)], [])
    assert len(compared(baseline="(none)")[0]) == 2
    assert answered().headline.startswith("new is the best condition")
    assert note in client.get(PAGE).text and note in client.get(f"{PAGE}compare/").text


def test_a_factor_that_is_only_sometimes_recorded_is_not_the_one_compared():
    store(runs("x", "pf", model="m") + runs("x", "pf", model="n") + runs(None, "pp", model="n"))
    results = load(experiments.find("relay"))
    assert default_factor(results, results.everything) == "model"
    assert answered().headline == "The pass rate of x is 50% (2/4)."
