"""An Inspect sample's events as calls, in the stage of the nearest agent, solver or scorer."""

from typing import Any, NamedTuple

from handoff.readers.formats.chat import (
    Message,
    content_text,
    parse_message,
    tokens,
    tool_call,
)
from handoff.readers.formats.nodes import Node
from handoff.readers.formats.transcript import Transcript
from scoring.values import InvalidValue, Json, unexpected

MAX_REFERENCES = 5_000_000
_ATTACHMENT = ("attachment://", "tc://")
# Raw requests, tool schemas and state changes are most of a log, and none is shown.
_UNREAD = {"attachments", "call", "calls", "tools", "changes", "state", "store"}


class _Scope(NamedTuple):
    stage: str = "solver"
    kind: str = "solver"

    def enter(self, kind: str | None, name: str | None) -> "_Scope":
        """All that a scorer does is grading, and an agent's own solvers are the agent."""
        if kind in ("scorer", "scorers"):
            return _Scope(name or kind, "scorer")
        if self.kind != "scorer" and (kind == "agent" or kind == self.kind == "solver"):
            return _Scope(name or kind, kind)
        return self


def with_attachments(sample: Node) -> Node:
    """The sample with each `attachment://` reference replaced by the text that it stands for."""
    # The oldest logs keep events and their texts in `transcript`, and refer to them by `tc://`.
    fields = sample.fields | sample["transcript"].keep("events") | {"transcript": None}
    attachments = (sample["attachments"] or sample["transcript"]["content"]).fields

    def resolve(value: Any) -> Any:
        if isinstance(value, str) and value.startswith(_ATTACHMENT):
            return attachments.get(value.partition("://")[2], value)
        if isinstance(value, list):
            return [resolve(item) for item in value]
        if isinstance(value, dict):
            is_event = "event" in value
            return {k: v if is_event and k in _UNREAD else resolve(v) for k, v in value.items()}
        return value

    return Node({k: v if k in _UNREAD else resolve(v) for k, v in fields.items()})


def referred_to(span: Node, pool: list[Any], name: str) -> list[Any]:
    ends = [end.count or 0 for end in span]
    if len(ends) != 2 or not ends[0] <= ends[1] <= len(pool):
        raise unexpected(span.text, span.path, f"a range within {name}")
    return pool[ends[0] : ends[1]]


def sample_calls(sample: Node) -> list[Json]:
    walk = _Walk(sample)
    walk.events(sample["events"], _Scope())
    calls = walk.transcript.finish()
    if any(call["written_by"] == "model" for call in calls):
        return calls
    # A solver that ran its model outside Inspect, or a log without events, has only messages.
    conversation = Transcript()
    for node in sample["messages"]:
        message = parse_message(node)
        message.speaker = walk.last_solver
        conversation.say(message)
    return conversation.finish() + [call for call in calls if call["written_by"] == "grader"]


class _Walk:
    def __init__(self, sample: Node) -> None:
        self.transcript = Transcript()
        self.last_solver = _Scope().stage
        self._pool = [parse_message(message) for message in sample["events_data"]["messages"]]
        self._references = 0
        self._spans: dict[str | None, _Scope] = {}

    def events(self, events: Node, outer: _Scope) -> None:
        """Newer logs tie events to spans; older ones bracket them in steps, or nest them."""
        steps = [outer]
        for event in events:
            kind = event["event"].name
            scope = self._spans.get(event["span_id"].name, steps[-1])
            if kind == "span_begin" and event["id"].name:
                parent = self._spans.get(event["parent_id"].name, steps[-1])
                self._spans[event["id"].name] = self._enter(parent, event)
            elif kind == "step" and event["action"].name == "begin":
                steps.append(self._enter(scope, event))
            elif kind == "step" and len(steps) > 1:
                steps.pop()
            elif kind == "model":
                self._model_call(event, scope)
            elif kind == "tool":
                result = event["error"]["message"].text or content_text(event["result"])
                self.transcript.run_tool(scope.stage, tool_call(event), result)
                agent = event["agent"].name
                self.events(event["events"], scope.enter("agent", agent) if agent else scope)
            elif kind == "subtask":
                self.events(event["events"], scope)

    def _enter(self, parent: _Scope, event: Node) -> _Scope:
        scope = parent.enter(event["type"].name, event["name"].name)
        if scope.kind == "solver":
            self.last_solver = scope.stage
        return scope

    def _model_call(self, event: Node, scope: _Scope) -> None:
        output, error = event["output"], event["error"].text or event["output"]["error"].text
        replies = [parse_message(choice["message"], "assistant") for choice in output["choices"]]
        self.transcript.show(scope.stage, self._history(event), failed=bool(error))
        self.transcript.add(
            scope.stage,
            replies[0].parts if replies else [],
            "grader" if scope.kind == "scorer" else "model",
            model=event["model"].name,
            role=event["role"].name,
            error=error or None,
            latency_ms=(output["time"] or event["working_time"]).seconds_as_ms,
            cost=output["usage"]["total_cost"].number,
            **tokens(output["usage"]),
        )

    def _history(self, event: Node) -> list[Message]:
        history = [parse_message(message) for message in event["input"]]
        for span in event["input_refs"]:
            messages = referred_to(span, self._pool, "events_data.messages")
            self._references += sum(len(message.parts) or 1 for message in messages)
            if self._references > MAX_REFERENCES:
                raise InvalidValue(f"{span.path}: over the limit of {MAX_REFERENCES:,} references")
            history += messages
        return history
