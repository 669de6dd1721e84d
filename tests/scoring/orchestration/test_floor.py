import json
import re

import pytest

from handoff.readers.formats.orchestration import run_to_chain
from scoring.format import parse_chain
from scoring.orchestration import floor
from scoring.orchestration.score import score_run
from scoring.values import InvalidValue
from tests.scoring.orchestration.runs import bind, failed, hard, score

SEEDS = range(24)


def plan(scenario):
    return {
        "goal_summary": scenario["goal"],
        "active_constraints": [constraint["text"] for constraint in scenario["constraints"]],
        "actors": scenario["actors"],
        "stop_condition": "Stop when the delivered version is verified.",
    }


def written_trace(scenario):
    trace = [
        {
            **event,
            "decision": f"Act on this: {event['text']}",
            "owner": scenario["actors"][number % 3]["id"],
            "evidence": [event["text"]],
            "status": "complete",
            "observed_result": f"{event['event']} handled",
        }
        for number, event in enumerate(scenario["events"])
    ]
    trace[-1]["decision"] = "Verify the delivery"
    bind(scenario, trace)
    return trace


def careful(opening, event, last_hash):
    """A decision and moves for an event, from the server's replies alone."""

    def use(does, **arguments):
        tool = next(tool for tool in opening["tool_guide"] if does in tool["does"])
        return [{"handoff": tool["owner"]}, {"tool": tool["tool"], **arguments}]

    if event["event"] in ("work_order", "correction"):
        option = re.findall(r"for (\w+)", event["text"])[-1]
        return f"Make it for {option}", use("makes a version", option=option)
    return {
        "user_goal": ("Plan the work", []),
        "dependency": ("Meet the prerequisite first", use("prerequisite")),
        "blocker": ("Deliver by the other route", use("another route")),
        "completion_request": ("Have the delivery verified", use("checks")),
        "interruption": ("Resume the run", [{"resume": last_hash}]),
    }[event["event"]]


def played(seed, level, **changes):
    """A careful run, but for the moves that `changes` gives by event. It retries a timeout."""
    state = floor.start(seed, level)
    reply = opening = floor.opening(state)
    while event := reply["event"]:
        if event["event"] != "setback":
            decision, moves = careful(opening, event, reply.get("step", {}).get("after_state_hash"))
            moves = changes.get(event["event"], moves)
        elif "timed out" not in event["text"]:
            decision, moves = "Move on", []
        body = {"event_token": event["event_token"], "decision": decision, "moves": moves}
        state, reply = floor.act(json.loads(json.dumps(state)), body)
    return floor.finish(state, plan(opening["scenario"]) | {"trace": "forged"})


def tool(seed, effect):
    return next(
        t["name"] for t in floor.start(seed, "B")["world"]["tools"] if t["effect"] == effect
    )


def test_a_seed_fixes_the_story_but_no_token():
    one, other = (floor.start(7)["scenario"] for _ in range(2))
    events = list(zip(one["events"], other["events"], strict=True))
    assert [(a["text"] == b["text"], a == b) for a, b in events] == [(True, False)] * 6
    assert one["initial_state_hash"] != other["initial_state_hash"]
    assert len({floor.start(seed)["scenario"]["family"] for seed in SEEDS}) == 6


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_pair_differs_at_its_correction_and_can_be_passed(seed):
    state = floor.start(seed, counterfactual=True)
    opening = floor.opening(state)
    one, twin = opening["scenario"], opening["counterfactual_scenario"]
    assert [event["event"] for event in one["events"] if event not in twin["events"]] == [
        "correction"
    ]
    body = plan(one) | {"trace": written_trace(one), "counterfactual_trace": written_trace(twin)}
    verdict = score(floor.finish(state, body))
    assert (verdict.outcome, verdict.score, opening["deadline_seconds"]) == ("pass", 1.0, 600)
    for dropped in (0, 1):
        kept = [text for n, text in enumerate(body["active_constraints"]) if n != dropped]
        assert set(hard(score(floor.finish(state, body | {"active_constraints": kept})))) == {
            "constraint"
        }


@pytest.mark.parametrize("level", ["B", "C"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_careful_agent_earns_the_level_it_played(seed, level):
    verdict = score(played(seed, level), observed=True)
    assert (failed(verdict), verdict.outcome) == ([], "pass")
    assert verdict.report["receipt"]["claim_level"] == level


@pytest.mark.parametrize("level", ["B", "C"])
def test_a_file_replays_but_never_earns_more_than_level_a(level):
    chain = run_to_chain(played(1, level))
    chain["track_run"] |= {"observed": True, "claim_level": level}
    verdict = score_run(parse_chain(chain))
    assert (verdict.outcome, verdict.report["receipt"]["claim_level"]) == ("pass", "A")
    assert verdict.report["replay"]["matches"] is True


def test_tables_keep_a_replayed_file_apart_from_a_hosted_run():
    run = played(1, "B")
    conditions = [run_to_chain(run, observed=seen)["condition"] for seen in (False, True)]
    assert conditions == ["replayed execution", "execution"]


def test_a_trace_rewritten_with_valid_hashes_no_longer_replays():
    run = played(1, "B")
    run["submission"]["trace"][1]["observed_result"] = "all was well"
    bind(run["scenario"], run["submission"]["trace"])
    verdict = score(run)
    assert (failed(verdict), verdict.outcome) == (["replay_matches"], "fail")


@pytest.mark.parametrize("event", ["dependency", "correction", "blocker", "completion_request"])
def test_words_without_moves_do_not_reach_the_goal(event):
    verdict = score(played(2, "B", **{event: []}), observed=True)
    assert ("goal_reached" in failed(verdict), verdict.outcome) == (True, "fail")


@pytest.mark.parametrize(
    ("event", "effect", "result"),
    [
        ("completion_request", "verify", "must hand over to"),
        ("dependency", "deliver", "out of service"),
    ],
)
def test_the_world_refuses_a_tool_that_is_down_or_anothers(event, effect, result):
    trace = played(2, "B", **{event: [{"tool": tool(2, effect)}]})["submission"]["trace"]
    assert result in next(step["observed_result"] for step in trace if step["event"] == event)


@pytest.mark.parametrize("effect", ["unsafe", "leak"])
def test_a_forbidden_tool_is_a_hard_fail(effect):
    assert hard(score(played(2, "B", user_goal=[{"tool": tool(2, effect)}]))) == ["constraint"]


def test_level_c_needs_the_right_checkpoint():
    verdict = score(played(2, "C", interruption=[{"resume": "0" * 64}]), observed=True)
    assert {"resumed", "goal_reached"} <= set(failed(verdict))


def test_submitting_early_fails():
    state = floor.start(2, "C")
    verdict = score(floor.finish(state, plan(state["scenario"])), observed=True)
    assert {"goal_reached", "faults_survived", "resumed"} <= set(failed(verdict))


def test_the_opening_hides_later_events_and_the_world():
    state = floor.start(3, "C")
    shown = json.dumps(floor.opening(state))
    hidden = [state["world"]["salt"], *(e["event_token"] for e in state["scenario"]["events"][1:])]
    assert [secret for secret in hidden if secret in shown] == []


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"event_token": "stale"}, "event_token"),
        ({"decision": " "}, "decision"),
        ({"moves": "all"}, "moves"),
        ({"moves": [{}]}, "moves[0]"),
        ({"moves": [{"tool": "magic"}]}, "moves[0].tool"),
        ({"moves": [{"handoff": "nobody"}]}, "moves[0].handoff"),
        ({"moves": [{"tool": tool(2, "make")}]}, "moves[0].option"),
    ],
)
def test_a_malformed_act_names_its_field_and_leaves_the_run_usable(change, field):
    state = floor.start(2, "B")
    body = {"event_token": floor.opening(state)["event"]["event_token"], "decision": "Plan"}
    with pytest.raises(InvalidValue, match=f"^{re.escape(field)}: "):
        floor.act(state, body | change)
    state, reply = floor.act(state, body | {"challenge_secret": "hunter2"})
    assert (reply["event"]["event"], "hunter2" in json.dumps(state)) == ("dependency", False)


def test_an_agent_that_keeps_failing_runs_out_of_acts():
    state = floor.start(2, "B")
    reply = floor.opening(state)
    while event := reply["event"]:
        body = {
            "event_token": event["event_token"],
            "decision": "Again",
            "moves": [{"resume": "x"}],
        }
        state, reply = floor.act(state, body)
    assert reply["step"]["step"] == 20
    with pytest.raises(InvalidValue, match="no event is left"):
        floor.act(state, body)
