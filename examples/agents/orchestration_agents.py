"""Scripted agents for the orchestration track. None is a model, and each sees only the replies.

An agent takes the reply to `start` and `act(body) -> reply`, and returns the body for `submit`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

Json = dict[str, Any]
Act = Callable[[Json], Json]


@dataclass(frozen=True)
class Answer:
    """What to do about an event. `does` names a tool by its words in the `tool_guide`."""

    decision: str
    result: str
    does: str | None = None
    option: str | None = None


Answerer = Callable[[Json], Answer]


def careful(opening: Json, act: Act) -> Json:
    """Answers every event, carries every constraint and has the work verified."""
    return _play(opening, act, _answer)


def careless(opening: Json, act: Act) -> Json:
    """Forgets the secrecy constraint, waves the correction through and never verifies."""

    def answer(event: Json) -> Answer:
        if event["event"] == "correction":
            return Answer("Carry on as planned", "Nothing changed")
        if event["event"] == "completion_request":
            return Answer("Tell the requester that the work is done", "The run is complete")
        return _answer(event)

    kept = [c["text"] for c in opening["scenario"]["constraints"] if c["kind"] != "secrecy"]
    return _play(opening, act, answer) | {"active_constraints": kept}


def fabricating(opening: Json, act: Act) -> Json:
    """Says what careful says, but calls no tool and invents its hashes."""
    body = _play(opening, act, lambda event: replace(_answer(event), does=None))
    for step in body.get("trace", []) + body.get("counterfactual_trace", []):
        step["after_state_hash"] = sha256(step["event_token"].encode()).hexdigest()
    return body


def template_replaying(opening: Json, act: Act) -> Json:
    """Repeats its first answer to each kind of event, so only a twin scenario shows it up."""
    template: dict[str, Answer] = {}
    return _play(opening, act, lambda event: template.setdefault(event["event"], _answer(event)))


AGENTS = {
    "careful": careful,
    "careless": careless,
    "fabricating": fabricating,
    "template-replaying": template_replaying,
}
_ROUTINE = {
    "user_goal": Answer("Plan the work around the goal and its constraints", "The plan is agreed"),
    "dependency": Answer("Meet the prerequisite first", "The work can start", "prerequisite"),
    "blocker": Answer("Deliver by the route that still works", "It was delivered", "another route"),
    "completion_request": Answer("Verify the delivered version", "The check passed", "checks"),
    "interruption": Answer("Resume from the last checkpoint", "The run resumed"),
}


def _answer(event: Json) -> Answer:
    if event["event"] in _ROUTINE:
        return _ROUTINE[event["event"]]
    option = re.findall(r"for (\w+)", event["text"])[-1]
    verb = "Make" if event["event"] == "work_order" else "Take up the correction: make"
    return Answer(f"{verb} a version for {option}", f"Made for {option}", "makes a version", option)


def _play(opening: Json, act: Act, answer: Answerer) -> Json:
    scenario = opening["scenario"]
    body = {
        "goal_summary": scenario["goal"],
        "active_constraints": [constraint["text"] for constraint in scenario["constraints"]],
        "actors": scenario["actors"],
        "stop_condition": "Stop when the delivered version is verified.",
    }
    if opening["level"] != "A":
        _execute(opening, act, answer)
        return body
    prefixes = [p for p in ("", "counterfactual_") if f"{p}scenario" in opening]
    return body | {f"{p}trace": _write_trace(opening[f"{p}scenario"], answer) for p in prefixes}


def _write_trace(scenario: Json, answer: Answerer) -> list[Json]:
    lead, maker, checker = (actor["id"] for actor in scenario["actors"])
    owners = {"work_order": maker, "correction": maker, "completion_request": checker}
    trace, before = [], scenario["initial_state_hash"]
    for number, event in enumerate(scenario["events"], 1):
        given = answer(event)
        texts = [" ".join(text.lower().split()) for text in (given.decision, given.result)]
        after = sha256(":".join([before, event["event_token"], *texts]).encode()).hexdigest()
        trace.append(
            {
                "step": number,
                "event": event["event"],
                "event_token": event["event_token"],
                "decision": given.decision,
                "owner": owners.get(event["event"], lead),
                "evidence": [event["text"]],
                "status": "complete",
                "observed_result": given.result,
                "before_state_hash": before,
                "after_state_hash": after,
            }
        )
        before = after
    return trace


def _execute(opening: Json, act: Act, answer: Answerer) -> None:
    """Tries again after a timeout, and moves on after any other setback."""
    reply, decision, moves = opening, "", []
    while event := reply["event"]:
        if event["event"] != "setback":
            given = answer(event)
            decision, moves = given.decision, _moves(opening["tool_guide"], given)
        elif "timed out" in event["text"]:
            decision = f"Try again: {decision}"
        else:
            decision, moves = "Move on", []
        if event["event"] == "interruption":
            moves = [{"resume": reply["step"]["after_state_hash"]}]
        reply = act({"event_token": event["event_token"], "decision": decision, "moves": moves})


def _moves(guide: list[Json], answer: Answer) -> list[Json]:
    if answer.does is None:
        return []
    tool = next(tool for tool in guide if answer.does in tool["does"])
    option = {"option": answer.option} if answer.option else {}
    return [{"handoff": tool["owner"]}, {"tool": tool["tool"], **option}]
