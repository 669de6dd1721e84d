"""A chat message in any of the common dialects, as text, reasoning, tool calls and tool results.

The dialects are OpenAI's, Anthropic's, LangChain's, AutoGen's, Inspect's and OpenTelemetry's.
They name the same things differently and hardly ever clash, so one reading serves them all.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from handoff.readers.formats.nodes import Json, Node, has, peek
from scoring.records import ActivityKind
from scoring.values import InvalidValue, unexpected

MAX_TEXT = 2**28

# "framework" is what a program wrote in an agent's name; "thought" precedes an agent's message.
Role = Literal["system", "user", "assistant", "tool", "framework", "thought"]
_ROLES: dict[str, Role] = {
    **dict.fromkeys(["system", "developer", "systemmessage"], "system"),
    **dict.fromkeys(["user", "human", "usermessage", "humanmessage"], "user"),
    **dict.fromkeys(["assistant", "ai", "model", "assistantmessage", "aimessage"], "assistant"),
    **dict.fromkeys(["tool", "function", "toolmessage"], "tool"),
    **dict.fromkeys(["functionexecutionresultmessage", "toolcallexecutionevent"], "tool"),
    **dict.fromkeys(["textmessage", "multimodalmessage", "toolcallrequestevent"], "assistant"),
    **dict.fromkeys(["toolcallsummarymessage", "handoffmessage", "stopmessage"], "framework"),
    "thoughtevent": "thought",
}
_CALL_BLOCKS = {"tool_use", "server_tool_use", "tool_call", "function_call"}
_RESULT_BLOCKS = {"tool_result", "tool_call_response"}
_REASONING_BLOCKS = {"thinking", "reasoning", "redacted_thinking"}
_MEDIA_BLOCKS = {
    *("image", "image_url", "input_image", "audio", "input_audio", "video"),
    *("document", "file", "input_file", "blob", "uri"),
}


class Part(NamedTuple):
    """A tool call's `text` is its arguments; `id` ties a result to its call."""

    kind: Literal["text"] | ActivityKind
    text: str
    name: str | None = None
    id: str | None = None


@dataclass(slots=True)
class Message:
    """`fields` holds what the message records of its call: model and tokens."""

    role: Role
    parts: list[Part]
    speaker: str | None = None
    fields: Json = field(default_factory=dict)

    @property
    def text(self) -> str:
        return joined(part.text for part in self.parts if part.kind == "text")


def role_of(value: Any) -> Role | None:
    """The role of anything that is a message, else None."""
    value = _unwrapped(value)
    return _ROLES.get(str(peek(value, "role") or peek(value, "type")).lower())


def parse_message(node: Node, default_role: Role | None = None) -> Message:
    node = Node(_unwrapped(node.value), node.path)
    role = role_of(node.fields) or default_role
    if role is None:
        found = node.first("role", "type")
        raise unexpected(found.value, found.path, "a role such as user, assistant or tool")
    content = node.first("content", "parts")
    if role == "tool":
        return Message(role, _tool_results(node, content))
    # Beside a `role`, `source` is Inspect's note of origin and not AutoGen's speaker.
    speaker = node["name"].name or (None if node["role"] else node["source"].name)
    if role == "assistant" and not node["role"] and (speaker or "").lower() == "user":
        role = "user"
    if peek(node.value, "response_metadata", "__is_handoff_back"):
        role = "framework"
    thought = node.first("reasoning_content", "reasoning", "thought")
    parts = [Part("reasoning", thought.text)] if thought else []
    parts += blocks(content or node["refusal"])
    calls = node["tool_calls"] or node["additional_kwargs"]["tool_calls"] or node["function_call"]
    # LangChain lists the calls that Anthropic's content already holds.
    listed = {part.id for part in parts if part.kind == "tool_call"}
    parts += [call for call in map(tool_call, calls.one_or_many()) if call.id not in listed]
    metadata = node["response_metadata"]
    usage = node.first("usage_metadata", "models_usage", "usage") or metadata["token_usage"]
    model = node["model"].name or metadata.first("model_name", "model").name
    return Message(role, parts, speaker, {"model": model, **tokens(usage)})


def tokens(usage: Node) -> Json:
    """A call's token fields. Counts that are all zero were not recorded."""
    read = usage.first("input_tokens", "prompt_tokens", "prompt").count
    written = usage.first("output_tokens", "completion_tokens", "completion").count
    total = usage.first("total_tokens", "total").count
    cached = sum(
        usage.first(f"input_tokens_cache_{inspect}", f"cache_{anthropic}_input_tokens").count or 0
        for inspect, anthropic in [("read", "read"), ("write", "creation")]
    )
    # These counts leave the cache out of the input, unless the total shows otherwise.
    if cached and (not total or (read or 0) + cached + (written or 0) <= total):
        read = (read or 0) + cached
    split = {"tokens_in": read, "tokens_out": written} if read or written else {}
    return split | ({"tokens_total": total} if (total or 0) > (read or 0) + (written or 0) else {})


def blocks(content: Node) -> Iterator[Part]:
    """Content that is a string, null or a list of blocks."""
    for block in content.one_or_many():
        if not isinstance(block.value, dict):
            yield Part("text", block.text)
            continue
        kind = block["type"].name
        if kind in _RESULT_BLOCKS or (kind is None and has(block.value, "call_id")):
            yield _tool_result(block, block.first("content", "response", "result"))
        elif kind in _CALL_BLOCKS or (kind is None and has(block.value, "name", "arguments")):
            yield tool_call(block)
        elif kind in _REASONING_BLOCKS:
            # Redacted reasoning is ciphertext, with at most a summary.
            hidden = kind == "redacted_thinking" or block["redacted"]
            text = "" if hidden else block.first("thinking", "reasoning", "content", "text").text
            yield Part("reasoning", text or content_text(block["summary"]) or "[redacted]")
        elif kind in _MEDIA_BLOCKS:
            yield Part("text", f"[{kind}]")
        else:
            text_field = block.first("text", "content", "refusal")
            is_text = kind == "text" or (kind is not None and isinstance(text_field.value, str))
            yield Part("text", text_field.text if is_text else block.text)


def content_text(content: Node) -> str:
    """Blocks as text. Any other JSON, as a tool may return, is shown whole."""
    items = content.value
    if isinstance(items, list) and all(has(item, "type") for item in items):
        return joined(part.text for part in blocks(content))
    return content.text


def tool_call(node: Node) -> Part:
    function = node["function"] if isinstance(node["function"].value, dict) else node
    return Part(
        "tool_call",
        function.first("arguments", "args", "input").text,
        function.first("name", "function_name", "function").name,
        node.first("tool_call_id", "id").name,
    )


def joined(texts: Iterable[str], separator: str = "\n") -> str:
    pieces = [text for text in texts if text]
    check_text_size(sum(map(len, pieces)))
    return separator.join(pieces)


def check_text_size(characters: int) -> None:
    """A log that refers to one text many times can stand for far more than its own size."""
    if characters > MAX_TEXT:
        raise InvalidValue(f"the transcript expands past the limit of {MAX_TEXT:,} characters")


def _unwrapped(value: Any) -> Any:
    """LangChain saves a message inside `data` or `kwargs`."""
    inner = peek(value, "kwargs") if has(value, "lc") else peek(value, "data")
    return inner if has(inner, "type", "content") else value


def _tool_results(node: Node, content: Node) -> list[Part]:
    listed = content.value if isinstance(content.value, list) else []
    if any(has(item, "call_id") or str(peek(item, "type")) in _RESULT_BLOCKS for item in listed):
        return list(blocks(content))
    return [_tool_result(node, content)]


def _tool_result(node: Node, content: Node) -> Part:
    return Part(
        "tool_result",
        content_text(content) or Node(peek(node.value, "error", "message")).text,
        node.first("name", "function").name,
        node.first("tool_call_id", "tool_use_id", "call_id", "id").name,
    )
