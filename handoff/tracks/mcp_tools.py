"""The tracks' actions as MCP tools. The service checks the arguments; the schemas inform."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from handoff.tracks.calls import RUN, Caller
from handoff.tracks.service import TRACKS, perform
from scoring.audit.tools import TOOLS as AUDIT_TOOLS
from scoring.orchestration.track import LEVELS
from scoring.orchestration.world import MAX_MOVES
from scoring.values import Json


@dataclass(frozen=True)
class Tool:
    description: str
    schema: Json
    run: Callable[[Json, Caller], Json]


def _text(description: str = "") -> Json:
    return {"type": "string"} | ({"description": description} if description else {})


def _list(items: Json, description: str) -> Json:
    return {"type": "array", "items": items, "description": description}


def _object(*required: str, **properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(required)}


_RUN = {name: _text("From the reply to start.") for name in RUN}
_AGENT = {
    "agent_name": _text("The name that results are listed under."),
    "dry_run": {"type": "boolean", "description": "Grade the run, but store nothing."},
}
_EVIDENCE = _list(_text(), "What the decision rests on.")
_STEP_FIELDS = {
    "event": _text(),
    "event_token": _text(),
    "decision": _text(),
    "owner": _text("An actor's id, or a tool."),
    "evidence": _EVIDENCE,
    "status": _text("Such as complete or blocked."),
    "observed_result": _text(),
    "before_state_hash": _text("initial_state_hash, then the last step's after_state_hash."),
    "after_state_hash": _text("See state_delta in the track's description."),
}
_STEP = _object(*_STEP_FIELDS, **_STEP_FIELDS)
_MOVE = _object(
    handoff=_text("Hand the work to this actor."),
    tool=_text("Use this tool, which the actor holding the work must own."),
    option=_text("With a tool that takes one."),
    resume=_text("After an interruption: the last after_state_hash before it."),
)


def _in_run(schema: Json) -> Json:
    required = [*_RUN, *schema.get("required", [])]
    return schema | {"properties": _RUN | schema["properties"], "required": required}


def _describe(track: str, _arguments: Json, caller: Caller) -> Json:
    return TRACKS[track].describe(caller.site)


def _action(track: str, action: str, arguments: Json, caller: Caller) -> Json:
    return perform(track, arguments | {"action": action}, caller)


def _audit_call(tool: str, arguments: Json, caller: Caller) -> Json:
    own = {name: value for name, value in arguments.items() if name not in _RUN}
    run = {name: arguments.get(name) for name in _RUN}
    return _action("audit", "call", run | {"tool": tool, "arguments": own}, caller)


TOOLS = {
    **{
        f"{track}_describe": Tool(
            f"Read the {track} track's rules and its recent runs.",
            _object(),
            partial(_describe, track),
        )
        for track in TRACKS
    },
    "orchestration_start": Tool(
        "Start a timed run and get its scenario. Read orchestration_describe first.",
        _object(
            "agent_name",
            **_AGENT,
            level=_text(" ".join(f"{name}. {level.summary}." for name, level in LEVELS.items()))
            | {"enum": list(LEVELS)},
            counterfactual={"type": "boolean", "description": "Also get a twin scenario."},
            passport_url=_text("Stored, and never fetched."),
            soul=_object(
                soul_ref=_text(),
                declared_values=_list(_text(), "Your own statement; it earns nothing."),
                substrate=_object(name=_text(), environment=_text()),
            ),
        ),
        partial(_action, "orchestration", "start"),
    ),
    "orchestration_act": Tool(
        "At levels B and C, answer the current event. The reply holds the next one.",
        _in_run(
            _object(
                "event_token",
                "decision",
                event_token=_text("The current event's token."),
                decision=_text(),
                evidence=_EVIDENCE,
                moves=_list(_MOVE, f"Up to {MAX_MOVES}; each is one handoff, tool or resume."),
            )
        ),
        partial(_action, "orchestration", "act"),
    ),
    "orchestration_submit": Tool(
        "End the run and get its receipt.",
        _in_run(
            _object(
                *("goal_summary", "active_constraints", "actors", "stop_condition"),
                goal_summary=_text("The goal, in a sentence."),
                active_constraints=_list(_text(), "Every constraint, by id or in words."),
                actors=_list(_object("id", id=_text(), role=_text()), "The cast."),
                trace=_list(_STEP, "Needed at level A: a step for each event, in order."),
                counterfactual_trace=_list(_STEP, "Needed at level A for a twin scenario."),
                stop_condition=_text("When the run ends."),
                explanation=_text(),
            )
        ),
        partial(_action, "orchestration", "submit"),
    ),
    "audit_start": Tool(
        "Start an audit of payments and get its instructions. Then use the other audit_ tools.",
        _object(
            "agent_name",
            **_AGENT,
            seed={"type": "integer", "description": "Repeats a ledger; such runs are kept apart."},
        ),
        partial(_action, "audit", "start"),
    ),
    **{
        f"audit_{name}": Tool(tool.description, _in_run(tool.schema), partial(_audit_call, name))
        for name, tool in AUDIT_TOOLS.items()
    },
    **{
        f"{track}_download": Tool(
            "Get a submitted run as a file that `handoff score` checks again. The reply is long.",
            _in_run(_object()),
            partial(_action, track, "download"),
        )
        for track in TRACKS
    },
}
