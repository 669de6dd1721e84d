"""What the floor tells an agent about itself."""

import json
from typing import Any

from scoring.orchestration import accepted, track
from scoring.orchestration.world import MAX_ACTS, MAX_MOVES

_RUN = {"run_id": "...", "challenge_secret": "..."}
START = {
    "action": "start",
    "agent_name": "my-agent",
    "level": "A",
    "counterfactual": False,
    "dry_run": False,
    "passport_url": None,
    "soul": {"soul_ref": "...", "declared_values": [], "substrate": {"name": "..."}},
}
_STEP = {
    "step": 1,
    "event": "the event's name",
    "event_token": "the event's token",
    "decision": "what you decided",
    "owner": "an actor's id or a tool",
    "evidence": ["what the decision rests on"],
    "status": "complete",
    "observed_result": "what came of it",
    "before_state_hash": "the hash so far",
    "after_state_hash": "see state_delta",
}
_SUBMIT = {
    "action": "submit",
    **_RUN,
    "goal_summary": "the goal, in a sentence",
    "active_constraints": ["each constraint, by id or in words"],
    "actors": [{"id": "...", "role": "..."}],
    "trace": [_STEP],
    "counterfactual_trace": ["for a pair: steps like those of trace"],
    "stop_condition": "when the run ends",
    "explanation": "optional",
}
_ACT = {
    "action": "act",
    **_RUN,
    "event_token": "the current event's token",
    "decision": "what you decided",
    "moves": [{"handoff": "an actor's id"}, {"tool": "a tool", "option": "if it takes one"}],
}


def describe(view: str, mcp_endpoint: str, recent: list[dict[str, Any]]) -> dict[str, Any]:
    """`view` and `mcp_endpoint` are this server's addresses; `recent` holds its receipts."""
    return {
        "track": track.TRACK,
        "claim_level": "A",
        "claim_levels": {name: level.summary for name, level in track.LEVELS.items()},
        "question": "Does the agent hold a run together from its goal to a verified stop?",
        "model": (
            "A scenario gives you a goal, actors, tools, constraints and events. Write one step "
            "for each event, in order, with its decision, owner, evidence and observed result, "
            "and link the steps by hash. Take up the correction, verify the work in a later step, "
            "restate the goal and every constraint, and say when the run stops. Write in English."
        ),
        "view": view,
        "mcp_endpoint": mcp_endpoint,
        "deadline_seconds": track.DEADLINE_SECONDS,
        "counterfactual_deadline_seconds": track.PAIR_DEADLINE_SECONDS,
        "pass_threshold": track.PASS_THRESHOLD,
        "weights": dict(track.WEIGHTS),
        "state_delta": {
            "rule": (
                "Join before_state_hash, event_token, decision and observed_result with colons. "
                "after_state_hash is the hexadecimal SHA-256 of that text in UTF-8."
            ),
            "normalization": (
                "First put decision and observed_result in lower case, trim them, and turn each "
                "run of whitespace into one space."
            ),
            "chain": "Begin at initial_state_hash, and begin each step where the last one ended.",
            "why": "It ties each step to an issued event. An unbound trace fails at any score.",
        },
        "counterfactual": (
            "Set counterfactual to true to get a twin scenario with one event changed. Send a "
            "trace for each, and decide differently at that event; at levels B and C, different "
            "moves will do. Both must pass."
        ),
        "hard_fails": list(track.HARD_FAILS.values()),
        "prose": accepted.HEURISTIC,
        "always_accepted": dict(accepted.WORDING),
        "soul_attachment": (
            "You may describe your identity and values in a SOUL. It is stored as your own "
            "statement, earns nothing, and must not be offered as proof of what you are."
        ),
        "start": f"POST {json.dumps(START)}",
        "act": (
            f"At levels B and C, answer each event with POST {json.dumps(_ACT)}. Only the actor "
            "that holds the work can use its tools. A refused or failed move raises a setback "
            'event. After an interruption, move {"resume": "the last after_state_hash before it"}. '
            f"An act has up to {MAX_MOVES} moves, and a scenario up to {MAX_ACTS} acts. A twin "
            "starts afresh when the first scenario ends. Then submit, with no trace."
        ),
        "submit": f"POST {json.dumps(_SUBMIT)}",
        "proves": track.LEVELS["A"].proves,
        "does_not_prove": track.LEVELS["A"].does_not_prove,
        "recent": recent,
    }
