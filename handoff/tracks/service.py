"""Both tracks behind one door, whichever channel a call came by."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from handoff.tracks import audit, orchestration
from handoff.tracks.calls import Caller, Refusal
from scoring.orchestration.runs import Fields
from scoring.values import InvalidValue, Json, unexpected


@dataclass(frozen=True)
class Track:
    describe: Callable[[str], Json]
    actions: Mapping[str, Callable[[Fields, Caller], Json]]


TRACKS = {
    "orchestration": Track(orchestration.describe, orchestration.ACTIONS),
    "audit": Track(audit.describe, audit.ACTIONS),
}


def perform(track: str, body: Any, caller: Caller) -> Json:
    """The reply to a body from `parse_body`. Raises Refusal, and then nothing has changed."""
    actions = TRACKS[track].actions
    try:
        fields = Fields.of(body, "")
        action = fields.text("action")
        if action not in actions:
            raise unexpected(body.get("action"), "action", f"one of {', '.join(actions)}")
        return actions[action](fields, caller)
    except InvalidValue as error:
        raise Refusal(400, str(error)) from None
