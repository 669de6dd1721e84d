"""The state-delta chain, replayed link by link."""

from dataclasses import dataclass
from hashlib import sha256

from scoring.orchestration.runs import Attempt
from scoring.orchestration.track import Finding

FAULTS = {
    "unknown_token": "its event_token is not one of the scenario's",
    "reused_token": "its event_token was already used",
    "out_of_order": "its event_token is out of order",
    "broken_link": "broken link: its before_state_hash is not the hash that came before",
    "wrong_hash": "wrong hash: its after_state_hash does not follow from the step",
}


@dataclass(frozen=True)
class Link:
    """`state` is "ok" or the first of `faults`, which are keys of FAULTS."""

    state: str
    faults: list[str]
    detail: str
    expected_before: str
    expected_after: str


def normalise(text: str) -> str:
    return " ".join(text.lower().split())


def next_hash(before: str, event_token: str, decision: str, observed_result: str) -> str:
    parts = (before, event_token, normalise(decision), normalise(observed_result))
    return sha256(":".join(parts).encode()).hexdigest()


def links(attempt: Attempt) -> list[Link]:
    """Each link is held to the hashes that the trace states, so one edit marks one place."""
    positions = {event.event_token: n for n, event in enumerate(attempt.scenario.events)}
    before = attempt.scenario.initial_state_hash
    used: set[int] = set()
    chain = []
    for step in attempt.steps:
        position = positions.get(step.event_token)
        after = next_hash(
            step.before_state_hash, step.event_token, step.decision, step.observed_result
        )
        faults = []
        if position is None:
            faults.append("unknown_token")
        else:
            if position <= max(used, default=-1):
                faults.append("reused_token" if position in used else "out_of_order")
            used.add(position)
        if step.before_state_hash.lower() != before.lower():
            faults.append("broken_link")
        if step.after_state_hash.lower() != after:
            faults.append("wrong_hash")
        detail = "; ".join(FAULTS[fault] for fault in faults) or "the link holds"
        chain.append(Link(faults[0] if faults else "ok", faults, detail, before, after))
        before = step.after_state_hash
    return chain


def state_delta_binding(attempt: Attempt) -> Finding:
    if not attempt.steps:
        return Finding(False, "the trace has no steps")
    for number, link in enumerate(links(attempt), 1):
        if link.faults:
            return Finding(False, f"the chain first breaks at step {number}: {link.detail}")
    return Finding(True, f"all {len(attempt.steps)} links replay from the initial hash")
