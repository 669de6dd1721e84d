"""OTLP JSON spans, and what the GenAI and OpenInference attributes say of each."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from handoff.readers.formats.chat import Message, Part, Role, blocks, parse_message, role_of, tokens
from handoff.readers.formats.nodes import Node
from handoff.readers.formats.payloads import is_response, reply, request
from handoff.readers.formats.spans import Kind, Span
from scoring.values import Json, unexpected

_KINDS: dict[str | None, Kind] = {
    **dict.fromkeys(["LLM", "chat", "generate_content", "text_completion", "completion"], "model"),
    **dict.fromkeys(["AGENT", "invoke_agent", "agent"], "agent"),
    **dict.fromkeys(["TOOL", "execute_tool", "tool"], "tool"),
}
_KIND = ("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind")
_MODEL = ("gen_ai.response.model", "llm.model_name", "gen_ai.request.model")
_USAGE = {
    "prompt": ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    "completion": (
        "gen_ai.usage.output_tokens",
        "gen_ai.usage.completion_tokens",
        "llm.token_count.completion",
    ),
    "total": ("gen_ai.usage.total_tokens", "llm.token_count.total", "llm.usage.total_tokens"),
}
_TOOL_INPUT = ("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "input.value")
_TOOL_OUTPUT = ("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "output.value")
# OpenInference's wrappers around what is otherwise a chat message.
_WRAPPERS = {"message", "message_content", "tool_call"}


def parse_span(node: Node, service: str | None) -> Span:
    found = _Attributes(node)
    values, name = found.attributes, node["name"].name
    start, end = _nanoseconds(node["startTimeUnixNano"]), _nanoseconds(node["endTimeUnixNano"])
    model, stated = values.first(*_MODEL).name, values.first(*_KIND, "llm.request.type").name
    span = Span(
        id=node["spanId"].name,
        parent=node["parentSpanId"].name,
        kind=_KINDS.get(stated, "model" if model and not stated else "other"),
        name=name,
        agent=values.first("gen_ai.agent.name", "agent.name").name,
        start=start,
        latency_ms=(end - start) / 1e6 if 0 < start <= end else None,
        condition=service,
    )
    if node["status"]["code"].name in ("2", "STATUS_CODE_ERROR"):
        span.error = node["status"]["message"].text or f"{name or 'a span'} failed"
    if span.kind == "model":
        span.sent, span.reply = found.sent(), found.reply()
        span.fields = {"model": model, **found.usage()}
        if node["droppedAttributesCount"].count or node["droppedEventsCount"].count:
            span.lost = "the exporter dropped attributes or events of a model call"
    elif span.kind == "tool":
        span.tool, span.result = found.tool_run()
    return span


class _Attributes:
    def __init__(self, span: Node) -> None:
        self.events = [(event["name"].text, attributes(event)) for event in span["events"]]
        details = [found for name, found in self.events if name.endswith("operation.details")]
        self.attributes = Node(
            (details[0].fields if details else {}) | attributes(span).fields, span.path
        )

    def usage(self) -> Json:
        counts = {name: self.attributes.first(*keys).count for name, keys in _USAGE.items()}
        return tokens(Node(counts)) | {"cost": self.attributes["llm.cost.total"].number}

    def sent(self) -> list[Message]:
        system = list(blocks(self.attributes["gen_ai.system_instructions"].decoded()))
        messages = self._messages("input", "prompt", "user") or [
            _event_message(found, role_of({"role": name.split(".")[1]}) or "user")
            for name, found in self.events
            if name.startswith("gen_ai.") and name.endswith(".message")
        ]
        messages = messages or request(self.attributes["input.value"])
        return [Message("system", system), *messages] if system else messages

    def reply(self) -> list[Part] | None:
        """Several messages are a reply's choices, unless they are the items of a response."""
        messages = self._messages("output", "completion", "assistant") or [
            _event_message(found, "assistant")
            for name, found in self.events
            if name == "gen_ai.choice"
        ]
        whole = self.attributes["output.value"]
        if not messages or (len(messages) > 1 and is_response(whole.decoded().value)):
            return None if whole.value is None else reply(whole).parts
        texts = [message for message in messages if message.text]
        chosen = messages[:1] if len(texts) > 1 else messages
        return [part for message in chosen for part in message.parts]

    def tool_run(self) -> tuple[Part, str | None]:
        """A tool span's call, with no name where its attributes give none, and its result."""
        found = self.attributes
        result = found.first(*_TOOL_OUTPUT, "traceloop.entity.output")
        call = Part(
            "tool_call",
            found.first(*_TOOL_INPUT, "traceloop.entity.input").text,
            found.first("gen_ai.tool.name", "tool.name").name,
            found.first("gen_ai.tool.call.id", "tool.id").name,
        )
        return call, None if result.value is None else result.text

    def _messages(self, side: str, older: str, role: Role) -> list[Message]:
        listed = self.attributes[f"gen_ai.{side}.messages"].decoded()
        for prefix in (f"llm.{side}_messages", f"gen_ai.{older}"):
            listed = listed or self._flattened(prefix) or self.attributes[prefix].decoded()
        return [
            parse_message(item, role)
            if isinstance(item.value, dict)
            else Message(role, [Part("text", item.text)])
            for item in listed.one_or_many()
        ]

    def _flattened(self, prefix: str) -> Node:
        """`prefix.0.role`, `prefix.0.content` and so on, as the list that they spell out."""
        pairs = []
        for key, value in self.attributes.fields.items():
            steps = key.removeprefix(f"{prefix}.").split(".")
            if key.startswith(f"{prefix}.") and steps[0].isdecimal():
                steps = ["parts" if s == "contents" else s for s in steps if s not in _WRAPPERS]
                pairs.append((steps, value))
        return Node(_nested(pairs) if pairs else None, self.attributes[prefix].path)


def attributes(owner: Node) -> Node:
    pairs = {pair["key"].text: _any_value(pair["value"]) for pair in owner["attributes"]}
    return Node(pairs, owner.path)


def exported_spans(export: Node) -> Iterator[tuple[Node, str | None]]:
    """Each span and its service's name. Tempo has older names for the same lists."""
    for batch in (export["trace"] or export).first("resourceSpans", "batches"):
        service = attributes(batch["resource"])["service.name"].name
        if service and service.startswith("unknown_service"):
            service = None
        for scope in batch.first("scopeSpans", "instrumentationLibrarySpans"):
            for span in scope["spans"]:
                yield span, service


def _any_value(node: Node) -> Any:
    if node["arrayValue"].value is not None:
        return [_any_value(item) for item in node["arrayValue"]["values"]]
    if node["kvlistValue"].value is not None:
        return {p["key"].text: _any_value(p["value"]) for p in node["kvlistValue"]["values"]}
    return node.first("stringValue", "intValue", "doubleValue", "boolValue", "bytesValue").value


def _nanoseconds(node: Node) -> int:
    """Not by way of a float, which would merge spans that start close together."""
    if node.text.isdecimal() and len(node.text) <= 20:
        return int(node.text)
    if not isinstance(node.value, float | None):
        raise unexpected(node.value, node.path, "a time in nanoseconds")
    return int(node.number or 0)


def _event_message(event: Node, role: Role) -> Message:
    body = event.first("message", "content", "gen_ai.event.content").decoded()
    if isinstance(body.value, dict):
        return parse_message(body["message"] or body, role)
    return parse_message(Node({"content": body.value, "id": event["id"].value}, body.path), role)


def _nested(pairs: list[tuple[list[str], Any]]) -> Any:
    groups: defaultdict[str, list[tuple[list[str], Any]]] = defaultdict(list)
    for steps, value in pairs:
        if not steps:
            return value
        groups[steps[0]].append((steps[1:], value))
    if all(key.isdecimal() for key in groups):
        return [_nested(groups[key]) for key in sorted(groups, key=lambda key: (len(key), key))]
    return {key: _nested(group) for key, group in groups.items()}
