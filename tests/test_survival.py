import html
import json
import re

import pytest

from handoff.models import Chain
from tests.chains import DAY, chain, store, upload_files

pytestmark = pytest.mark.django_db
API = "/api/v1/experiments/relay/survival/"
YES, NO = "On Friday.", "Soon."


def two_stages(first, second):
    return chain(calls=[{"stage": "A", **first}, {"stage": "B", **second}])


def test_the_relay_sample_gives_its_survival(client, shared):
    upload_files({"relay.json": (shared / "samples/relay.json").read_bytes()})
    expected = json.loads((shared / "samples/relay.expected.json").read_text())["survival"]
    rows = client.get(API).json()["rows"]
    assert [{name: row[name] for name in expected[0]} for row in rows] == expected


@pytest.mark.parametrize(
    ("first", "second", "stage", "cause", "story"),
    [
        ({"input": YES, "output": NO}, {"input": NO}, "A", "dropped", "The model dropped it"),
        ({"input": YES, "output": YES, "handoff": NO}, {}, "A", "cut", "cut on the way: A wrote"),
        ({"input": YES, "output": YES}, {"input": NO}, "B", "cut", "not in what B received"),
        ({"input": NO, "output": NO}, {}, "A", "never_supplied", "It was never supplied"),
        ({"output": NO}, {}, "A", "unknown", "the cause is unknown"),
    ],
)
def test_a_loss_is_counted_once_with_its_cause_and_told_in_the_transcript(
    client, first, second, stage, cause, story
):
    store([two_stages(first, second | {"output": NO})])
    [lost] = [row for row in client.get(API).json()["rows"] if row["first_lost"]]
    assert (lost["stage"], lost[cause]) == (stage, 1)
    assert story in client.get(f"/experiments/relay/chains/{Chain.objects.get().pk}/").text


def test_a_regained_fact_is_counted_and_a_broken_run_is_left_out(client):
    store([two_stages({"input": YES, "output": NO}, {"output": YES}), chain(error="429")])
    table = client.get(API).json()
    assert [(r["n"], r["held"], r["regained"]) for r in table["rows"]] == [(1, 0, 0), (1, 1, 1)]
    assert table["errors"] == 1


def test_scores_at_each_hop_give_a_drift(client):
    def drifting(task, *scores):
        return chain(task, checks=[], calls=[{"output": "", "scores": {"s": s}} for s in scores])

    store([drifting("a", 0.9, 0.5), drifting("b", 0.7, 0.1)])
    drift = client.get(API).json()["drift"]
    assert [(row["stage"], row["n"], round(row["mean"], 9)) for row in drift] == [
        ("A", 2, 0.8),
        ("B", 2, 0.3),
    ]
    assert "Drift of s" in client.get("/experiments/relay/survival/").text


def test_every_count_of_losses_opens_exactly_its_facts(client):
    meet = DAY | {"name": "meet & greet", "rule": {"type": "contains", "value": "meet"}}
    store(chain(n, f"c={n % 2}", n % 3 > 0, checks=[DAY, meet]) for n in range(9))
    page = client.get("/experiments/relay/survival/?fact=*").text
    counts = re.findall(r'<a href="([^"]*/survival/[^"]*show=[^"]*)">(\d+)</a>', page)
    assert len(counts) > 10
    for href, count in counts:
        assert client.get(html.unescape(href)).context["page"].paginator.count == int(count)


def test_the_worst_hop_is_not_blamed_for_what_it_was_never_given(client):
    never = two_stages({"input": NO, "output": NO}, {"output": NO})
    store([never, never, two_stages({"input": YES, "output": YES}, {"output": NO})])
    page = client.get("/experiments/relay/survival/?fact=day").text
    assert "Leaving aside what was never supplied, stage B loses the most" in " ".join(page.split())


def turn(by, text):
    return {"stage": by, "written_by": by, "output": text}


def reply(text, **more):
    return {"stage": "agent", "output": text, **more}


LOOKED_UP = [{"kind": "tool_call", "text": "day"}, {"kind": "tool_result", "text": YES}]


@pytest.mark.parametrize("received", [{}, {"input": "Be brief."}])
@pytest.mark.parametrize(
    ("before", "activity", "stage"),
    [
        ([turn("user", YES)], [], "agent"),
        ([turn("tool", YES), turn("user", "Well?")], [], "agent"),
        ([], LOOKED_UP, "agent"),
        ([turn("user", "Hello."), reply("Hello."), turn("user", YES)], [], "agent (2)"),
        ([reply("Looking.", input="When?"), turn("tool", YES)], [], "agent (2)"),
        ([reply("Looking.", stage="A"), turn("tool", YES) | {"stage": "A"}], [], "agent"),
    ],
)
def test_what_a_user_or_a_tool_supplied_and_a_model_left_out_was_dropped(
    client, before, activity, stage, received
):
    store([chain(calls=[*before, reply(NO, activity=activity, **received)])])
    [lost] = [row for row in client.get(API).json()["rows"] if row["first_lost"]]
    assert (lost["stage"], lost["dropped"]) == (stage, 1)
    page = client.get(f"/experiments/relay/chains/{Chain.objects.get().pk}/").text
    assert f"The model dropped it: {stage} received it" in page
    assert "never supplied" not in page
    listed = client.get("/experiments/relay/survival/chains/", {"stage": stage})
    assert listed.context["items"][0]["quotes"][0].source == f"{stage} received"


def test_a_graders_text_and_a_turn_after_the_last_reply_supply_nothing(client):
    store([chain(calls=[turn("grader", YES), reply(NO, input=NO), turn("user", YES)])])
    assert [row["never_supplied"] for row in client.get(API).json()["rows"]] == [1]


def test_a_forbidden_text_in_one_of_the_things_received_was_not_brought_in(client):
    secret = DAY | {"rule": {"type": "absent", "value": "Friday"}}
    store([chain(calls=[turn("user", NO), reply(YES, input=YES)], checks=[secret])])
    page = client.get(f"/experiments/relay/chains/{Chain.objects.get().pk}/").text
    assert "It was there from the start" in page
