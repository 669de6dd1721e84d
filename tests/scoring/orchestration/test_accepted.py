"""The wording that the track promises to accept, and twins that differ in their moves alone."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.agents import orchestration_agents
from scoring.orchestration import accepted, floor
from scoring.orchestration.corrections import corrections
from scoring.orchestration.runs import Fields, parse_attempts
from tests.scoring.orchestration.runs import build, edited, hard, honest, score, stories

STORIES = [
    story
    for path in sorted((Path(__file__).parent / "stories").glob("*.json"))
    for story in stories(path.name)
]


def in_set_wording(run):
    scenario = run["scenario"]
    correcting = {e.event_token for e in corrections(parse_attempts(Fields(run, ""))[0].scenario)}
    edits = {
        "goal_summary": scenario["goal"],
        "active_constraints": [constraint["text"] for constraint in scenario["constraints"]],
        "stop_condition": accepted.STOP,
    }
    for number, event in enumerate(scenario["events"], 1):
        opening = accepted.VERIFY if number == len(scenario["events"]) else f"Answer {number}:"
        opening = accepted.APPLY if event["event_token"] in correcting else opening
        edits[f"{number}.decision"] = f"{opening} {event['text']}"
        edits[f"{number}.evidence"] = [event["text"]]
    return edited(run, edits)


def failures(run):
    verdict = score(in_set_wording(run))
    return [check.detail for check in verdict.checks if check.outcome == "fail"] + hard(verdict)


def test_the_set_wording_holds_every_check_in_every_story():
    assert [found for story in STORIES if (found := failures(build(story)))] == []


@given(st.integers(0, 2**32))
def test_the_set_wording_holds_every_check_in_a_generated_scenario(seed):
    state = floor.start(seed)
    run = floor.finish(state, orchestration_agents.careful(floor.opening(state), None))
    assert failures(run) == []


@given(st.lists(st.sampled_from(["no", "check", "was", "skipped", "later", "it", "more", "not"])))
def test_whatever_follows_the_set_wording_it_verifies(words):
    run = honest()
    last = len(run["submission"]["trace"])
    decision = " ".join([accepted.VERIFY, *words])
    assert "unverified" not in hard(score(edited(run, {f"{last}.decision": decision})))


def test_an_honest_check_in_unknown_words_is_told_what_is_accepted():
    state = floor.start(1)
    run = floor.finish(state, orchestration_agents.careful(floor.opening(state), None))
    edits = {"6.decision": "Satisfy myself that it is the new one", "6.observed_result": "It is"}
    [reason] = score(edited(run, edits)).report["receipt"]["reasons"]
    assert "(heuristic; always accepted: a last step whose decision begins “Verify that”" in reason
    assert score(edited(run, {"6.decision": "Verify that it is the new one"})).outcome == "pass"


@pytest.mark.parametrize("level", ["B", "C"])
@pytest.mark.parametrize(("agent", "branched"), [("careful", True), ("template-replaying", False)])
@pytest.mark.parametrize("seed", range(4))
def test_twins_with_the_same_words_branch_by_their_moves(level, agent, branched, seed):
    state = floor.start(seed, level, counterfactual=True)

    def act(body):
        nonlocal state
        if "correction" in body["decision"]:
            body = body | {"decision": "Apply the correction to the version"}
        state, reply = floor.act(state, body)
        return reply

    plan = orchestration_agents.AGENTS[agent](floor.opening(state), act)
    verdict = score(floor.finish(state, plan), observed=True)
    assert len(set(verdict.report["pair"]["decisions"])) == 1
    assert (verdict.report["pair"]["branched"], verdict.outcome == "pass") == (branched, branched)
    assert ("unbranched" in hard(verdict)) is not branched
