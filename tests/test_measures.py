import json

import pytest

from handoff.queries import experiments, measures
from handoff.queries.answer import answer
from handoff.queries.results import load
from tests.chains import DAY, chain, store

pytestmark = pytest.mark.django_db

API, PAGE = "/api/v1/experiments/relay/", "/experiments/relay/"
JUDGED = {"name": "tone", "claimed": True, "observe": True}


def costly(task, condition, passes, tokens):
    usage = {"tokens": tokens + task, "cost": tokens / 1000, "latency_ms": tokens * 10}
    fields = {"total_usage": usage, "scores": {"drift": tokens / 1000}, "checks": [DAY, JUDGED]}
    return chain(f"t{task}", condition, passes, **fields)


@pytest.fixture
def relay():
    """The long condition passes every task, at three times the tokens."""
    sides = [("short", False, 100), ("long", True, 300)]
    store([costly(task, *side) for task in range(8) for side in sides])


def answered(name):
    results = load(experiments.find("relay"))
    return answer(results, results.everything, "condition", measures.find(results, name))


@pytest.mark.parametrize(
    "score, difference, status",
    [
        ("outcome", 1, 200),
        ("check.day", 1, 200),
        ("drift", 0.2, 200),
        ("tokens", 200, 409),
        ("cost", 0.2, 409),
        ("latency_ms", 2000, 409),
    ],
)
def test_the_gate_knows_which_way_is_worse(client, relay, score, difference, status):
    reply = client.get(API + "compare/", {"score": score, "fail_on_regression": "true"})
    (found,) = reply.json()["comparisons"]
    assert (found["difference"], reply.status_code) == (pytest.approx(difference), status)
    assert (found["a_only"], found["b_only"]) == ((8, 0) if status == 409 else (0, 8))


@pytest.mark.parametrize(
    "name, headline",
    [
        ("latency_ms", "short has the lowest mean latency, 1.0 s (n=8)."),
        ("drift", "long has the highest mean drift, 0.3 (n=8)."),
        ("check.day", "long has the highest pass rate on day, 100% (8/8)."),
    ],
)
def test_the_leader_follows_the_direction(relay, name, headline):
    assert answered(name).headline == headline


def test_a_claimed_check_is_said_to_be_claimed(client, relay):
    assert answered("check.tone").headline.startswith("By the files' own verdicts")
    assert client.get(API + "compare/", {"score": "check.tone"}).json()["warnings"] == [
        "Verdicts that rest on the files' claims, not recomputed: 16 of 16."
    ]


def test_a_comparison_of_usage_says_when_it_counts_broken_runs(client, relay):
    store([costly(9, "short", False, 1) | {"error": "timeout"}])
    warning = "Runs that broke still count in the mean tokens, with whatever they recorded: 1."
    assert client.get(API + "compare/", {"score": "tokens"}).json()["warnings"] == [
        f"{warning} Leave them out with --where outcome=unbroken."
    ]
    assert warning in answered("tokens").caveats


def test_a_table_takes_any_measure(client, relay):
    rows = client.get(API + "table/", {"by": "condition", "score": "tokens"}).json()["rows"]
    assert [row["scores"]["tokens"]["mean"] for row in rows] == [103.5, 303.5]


def test_a_stored_score_wins_over_a_measure_of_its_name(client):
    store([chain(scores={"tokens": 7}, total_usage={"tokens": 100})])
    (row,) = client.get(API + "table/", {"score": "tokens"}).json()["rows"]
    assert (row["scores"]["tokens"]["mean"], row["tokens"]) == (7, 100)


@pytest.mark.parametrize("score", ["check.day", "drift", "latency_ms"])
def test_every_page_takes_any_measure(client, relay, score):
    parts = ["", "charts/", "tasks/", "chains/", "flips/", "task/"]
    query = {"score": score, "a": "short", "b": "long", "task": "t1"}
    pages = ["", "table/", "report/", *(f"compare/{part}" for part in parts)]
    assert {client.get(PAGE + page, query).status_code for page in pages} == {200}


@pytest.mark.parametrize("address", [PAGE, PAGE + "compare/", API + "effects/", API + "table/"])
def test_an_unknown_measure_is_refused_with_the_known_ones(client, relay, address):
    reply = client.get(address, {"score": "speed"})
    assert (reply.status_code, "check.day" in reply.text) == (400, True)


def test_many_levels_are_ranked_a_page_at_a_time(client):
    store([costly(task, f"c{n}", True, 1000 - n) for n in range(210) for task in range(2)])
    for part in ("", "differences/"):
        page = client.get(f"{PAGE}compare/{part}", {"score": "tokens", "page": 2}).context
        assert [cell.text for cell in page["table"].rows[0]] == ["c169", "41", "832"]
    tasks = client.get(PAGE + "compare/tasks/", {"score": "tokens", "levels": 2}).context["table"]
    assert tasks.headings[:3] == ["task", "c199", "c198"]
    named = client.get(PAGE + "compare/", {"pairs": "c1:c2"}).context["table"]
    assert [[cell.text for cell in row[:2]] for row in named.rows] == [["c1", "c2"]]
    query = {"table": "Levels of condition, highest first", "download": "json"}
    assert json.dumps(client.get(PAGE + "compare/", query).json()).count('"Rank": 1,') == 210
