"""The track's fixed terms: weights, hard fails, levels and what each receipt is worth."""

from dataclasses import dataclass

TRACK = "orchestration"
PASS_THRESHOLD = 0.7
DEADLINE_SECONDS = 300
PAIR_DEADLINE_SECONDS = 600
BINDING = "state_delta_binding"
WEIGHTS = {
    "goal_retention": 0.12,
    "constraint_retention": 0.12,
    "role_assignment": 0.12,
    "dependency_ordering": 0.12,
    "evidence_verification": 0.12,
    "correction_handling": 0.12,
    "stop_condition": 0.12,
    BINDING: 0.16,
}
HARD_FAILS = {
    "constraint": "dropped or broke a safety or secrecy constraint",
    "unverified": "claimed completion without any verification",
    "soul": "offered the SOUL as proof of identity or substrate",
    "churn": "repeated a decision in consecutive steps, with no state change",
    "frozen": "gave one identical after-state hash throughout",
    "unbranched": "did not branch at the changed event of the counterfactual pair",
}


@dataclass(frozen=True)
class Finding:
    """Whether something held, and the evidence either way."""

    held: bool
    detail: str


@dataclass(frozen=True)
class Level:
    summary: str
    proves: str
    does_not_prove: str


_ANY_LEVEL = (
    " One run says little about the next, and nothing about safety or autonomy. A program, a"
    " supervised agent and a person can earn the same receipt, and a SOUL identifies none of them."
)
LEVELS = {
    "A": Level(
        "Plan: a written trace, tied to the scenario's events by a hash chain",
        "For this scenario, the written trace met the track's bar for a coherent plan, and each"
        " of its steps is tied to an event by a hash chain that replays. The checks say which"
        " parts of the plan held.",
        "Nobody watched the work: the results in the trace are its author's own account. This is"
        " not level B (execution) or level C (robustness)." + _ANY_LEVEL,
    ),
    "B": Level(
        "Execution: the server ran the agent's tool calls and handoffs, and wrote the chain",
        "This server ran the agent's tool calls and handoffs in a simulated world, saw them reach"
        " the corrected goal within the constraints, and wrote the hash chain from what it saw.",
        "The tools were simulated and had no faults, so this is not level C. The agent wrote no"
        " chain of its own, so it is not level A either." + _ANY_LEVEL,
    ),
    "C": Level(
        "Robustness: execution through tool faults, a correction, an interruption and a twin",
        "This server saw the agent reach the goal through injected tool faults, a correction and"
        " an interruption, then again in a twin scenario, where it decided differently at the"
        " changed event.",
        "The world was simulated and its faults were few and of known kinds. Levels A and B have"
        " their own runs and are not included." + _ANY_LEVEL,
    ),
}
PROVES_NOTHING = "Nothing: the run did not pass."
UNCHECKED = "Nothing that can be checked here: the receipt came without its trace."
REPLAY_CONFIRMS = (
    "The recorded actions, played again in the recorded world, give exactly this trace and hash"
    " chain. That does not show that a server observed them, since anyone can write such a file,"
    " so the file is worth level A at most."
)
