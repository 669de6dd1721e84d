"""The live audit as a state machine. A state is small JSON: the seed and the calls so far.

The state holds the seed, and the seed gives the ground truth: it must stay on the server.
"""

import secrets
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from scoring.audit.episode import WEIGHTS
from scoring.audit.judge import ask_judge
from scoring.audit.score import score_data
from scoring.audit.steps import describe
from scoring.audit.tools import TOOLS, describe_tools
from scoring.audit.world import DEFECTS, DISTRACTORS, PAYMENTS, PO_THRESHOLD, generate
from scoring.rules.asking import Ask
from scoring.values import InvalidValue, Json, clean, to_json, unexpected
from scoring.verdicts import Verdict

STEP_BUDGET = 60
# Too many seeds to search for the one that gives a ledger, and each exact in JavaScript.
SEEDS = 2**53
TASK = "three-way-match"
INSTRUCTIONS = (
    f"Audit {PAYMENTS} payments against their invoices and purchase orders. Flag each one that "
    "breaks the policy, with its issue type, the documents that show it and a reason that gives "
    "the figures. Read the policy before you rely on a threshold, and cite only documents that "
    f"you have opened. You have {STEP_BUDGET} steps, one a call, and the last is kept for submit. "
    "Repeating a call lowers your score; a refused call costs nothing."
)


class AlreadySubmitted(InvalidValue):
    """The run is over."""


@dataclass(frozen=True, slots=True)
class Turn:
    """The state to store, the reply to send and, after `submit`, the episode to keep."""

    state: Json
    reply: Json
    episode: Json | None = None


def briefing() -> Json:
    """All that an agent is told at the start. It is the same for every seed."""
    return {"instructions": INSTRUCTIONS, "budget": STEP_BUDGET, "tools": describe_tools()}


def start(model: str, seed: Any = None) -> Json:
    """A new run's state. Without a seed, one is drawn that the agent cannot know."""
    if seed is None:
        seed = secrets.randbelow(SEEDS)
    if type(seed) is not int or not 0 <= seed < SEEDS:
        raise unexpected(seed, "seed", f"a whole number from 0 to {SEEDS - 1}")
    return {"model": model, "seed": seed, "calls": []}


def act(state: Json, tool: Any, arguments: Any = None, ask: Ask | None = None) -> Turn:
    """Takes one step. `state` is never changed, so a call that raises InvalidValue costs nothing.

    `ask` puts a question to a judge model and returns its reply. Only `submit` uses it.
    """
    calls = state["calls"]
    if calls and calls[-1]["tool"] == "submit":
        raise AlreadySubmitted("tool: this run has been submitted; start another")
    if not isinstance(tool, str) or tool not in TOOLS:
        raise unexpected(tool, "tool", f"one of {', '.join(TOOLS)}")
    if len(calls) >= STEP_BUDGET - 1 and tool != "submit":
        raise InvalidValue(f"tool: the last of the {STEP_BUDGET} steps is kept for submit")
    arguments = {} if arguments is None else clean(arguments)
    TOOLS[tool].validate(arguments)
    reply = deepcopy(TOOLS[tool].run(generate(state["seed"]), arguments))
    state = state | {"calls": [*calls, {"tool": tool, "arguments": arguments}]}
    if tool != "submit":
        return Turn(state, reply | {"steps_left": STEP_BUDGET - len(state["calls"])})
    episode = _episode(state)
    episode |= {"markedBy": "rules"}
    if ask:
        episode |= {"markedBy": "model", **ask_judge(ask, episode["steps"])}
    verdict = score_data(episode)
    _store_results(episode, verdict)
    return Turn(state, reply | _receipt(episode, verdict), episode)


def _episode(state: Json) -> Json:
    world = generate(state["seed"])
    steps = []
    for number, call in enumerate(state["calls"], 1):
        tool, arguments = call["tool"], call["arguments"]
        step = {
            "n": number,
            "tool": tool,
            "args": describe(tool, arguments),
            "arguments": deepcopy(arguments),
            "obs": to_json(TOOLS[tool].run(world, arguments)),
        }
        if tool == "open_document":
            step["doc"] = arguments["document_id"]
        elif tool in ("disposition", "submit"):
            step["kind"] = "end" if tool == "submit" else "disp"
        steps.append(step)
    return {
        "track": "audit",
        "task": TASK,
        "title": "Match payments to their orders and invoices",
        "seed": state["seed"],
        "model": state["model"],
        "instance": (
            f"{PAYMENTS} invented payments over ${PO_THRESHOLD:,}, "
            f"with {DEFECTS} defects and {DISTRACTORS} distractors"
        ),
        "budget": {"steps": STEP_BUDGET, "used": len(steps)},
        "requiredDocs": sum(len(truth["required"]) for truth in world.truth.values()),
        "steps": steps,
        "truth": {"defects": DEFECTS, "distractors": DISTRACTORS, "entries": deepcopy(world.truth)},
        "weights": dict(WEIGHTS),
    }


def _store_results(episode: Json, verdict: Verdict) -> None:
    """Writes the results in for people and other tools. Scoring treats them as claims."""
    report = verdict.report
    for step, frame in zip(episode["steps"], report["steps"], strict=True):
        effect = zip(("tp", "fp", "fn"), frame["effect"].values(), strict=True)
        step["eff"] = {name: count for name, count in effect if count}
    episode["score"] = {
        score["name"]: {"val": round(score["value"], 4), "detail": score["working"]}
        for score in report["scores"]
        if score["value"] is not None
    }
    if episode["markedBy"] == "rules":
        marks = report["rationale"]["marks"]
        episode["judge"] = [{"c": m["criterion"], "s": m["mark"], "why": m["why"]} for m in marks]
    if verdict.outcome != "unscored":
        episode["verdict"] = verdict.outcome
        deciding = [check.detail for check in verdict.checks if check.outcome == verdict.outcome]
        episode["verdictWhy"] = " · ".join(deciding)


def _receipt(episode: Json, verdict: Verdict) -> Json:
    return {
        "outcome": verdict.outcome,
        "score": verdict.score,
        "scores": verdict.scores,
        "hard_fails": verdict.hard_fails,
        "checks": [
            {"name": check.name, "outcome": check.outcome, "detail": check.detail}
            for check in verdict.checks
        ],
        "counts": verdict.report["counts"],
        "marked_by": episode["markedBy"],
        "seed": episode["seed"],
    }
