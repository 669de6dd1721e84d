"""A chat message in any of the common dialects, as text, reasoning, tool calls and tool results.

The dialects are OpenAI's, Anthropic's, LangChain's, AutoGen's, Gemini's, Inspect's and
OpenTelemetry's. They name the same things differently and hardly ever clash, so one reading serves.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from handoff.readers.formats.nodes import Node, has, has_cased, peek
from scoring.records import ActivityKind
from scoring.values import InvalidValue, Json, unexpected

MAX_TEXT = 2**28

# "framework" is what a program wrote in an agent's name; "thought" precedes an agent's message;
# "summary" takes the place of an agent's history.
Role = Literal["system", "user", "assistant", "tool", "framework", "thought", "summary"]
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
_CALL_BLOCKS = {"tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "function_call"}
_CALL_BLOCKS |= {"server_tool_call", "tool-call"}
_RESULT_ENDINGS = ("tool_result", "tool_call_response", "tool-result")
_TEXT_BLOCKS = {"text", "input_text", "output_text"}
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
    """`fields` holds what the message records of its call: model and tokens.

    Some logs spread one reply over several messages, each a `piece` of it.
    """

    role: Role
    parts: list[Part]
    speaker: str | None = None
    fields: Json = field(default_factory=dict)
    piece: Literal["item", "chunk"] | None = None
    id: str | None = None

    @property
    def text(self) -> str:
        return joined(part.text for part in self.parts if part.kind == "text")


def said(role: Role, text: str, speaker: str | None = None) -> Message:
    return Message(role, [Part("text", text)], speaker)


def role_of(value: Any) -> Role | None:
    """The role of anything that is a message, else None."""
    value = _unwrapped(value)
    return _ROLES.get(str(peek(value, "role") or peek(value, "type")).lower().removesuffix("chunk"))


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
    piece: Literal["chunk"] | None = "chunk" if node["type"].text.endswith("Chunk") else None
    return Message(role, parts, speaker, {"model": model, **tokens(usage)}, piece, node["id"].name)


def tokens(usage: Node) -> Json:
    """A call's token fields. Counts that are all zero were not recorded."""
    if not usage.fields:
        return {}
    read = usage.cased("input_tokens", "prompt_tokens", "prompt", "prompt_token_count").count
    written = usage.cased(
        "output_tokens", "completion_tokens", "completion", "candidates_token_count"
    ).count
    if thoughts := usage.cased("thoughts_token_count").count:
        written = (written or 0) + thoughts
    total = usage.cased("total_tokens", "total", "total_token_count").count
    cached = sum(
        usage.first(f"input_tokens_cache_{inspect}", f"cache_{anthropic}_input_tokens").count or 0
        for inspect, anthropic in [("read", "read"), ("write", "creation")]
    )
    # These counts leave the cache out of the input, unless the total shows otherwise.
    if cached and (not total or (read or 0) + cached + (written or 0) <= total):
        read = (read or 0) + cached
    split = {"tokens_in": read, "tokens_out": written} if read or written else {}
    return split | ({"tokens_total": total} if (total or 0) > (read or 0) + (written or 0) else {})


def total_usage(*counts: Json) -> Json:
    """A chain's stated total, from what `tokens` gave."""
    total = sum(c.get("tokens_total") or sum(filter(None, c.values())) for c in counts)
    return {"tokens": total} if total else {}


def blocks(content: Node) -> Iterator[Part]:
    """Content that is a string, null or a list of blocks."""
    for block in content.one_or_many():
        if not isinstance(block.value, dict):
            yield Part("text", block.text)
            continue
        kind = block["type"].name
        if _is_result(block.value):
            yield _tool_result(block, block.first("content", "response", "result", "output"))
        elif kind in _CALL_BLOCKS or (kind is None and has(block.value, "name", "arguments")):
            yield tool_call(block)
            # Inspect keeps a provider's own tool and its result in one block.
            if result := block["result"] or block["error"]:
                yield _tool_result(block, result)
        elif kind in _REASONING_BLOCKS:
            # Redacted reasoning is ciphertext, with at most a summary.
            hidden = kind == "redacted_thinking" or block["redacted"]
            text = "" if hidden else block.first("thinking", "reasoning", "content", "text").text
            yield Part("reasoning", text or content_text(block["summary"]) or "[redacted]")
        elif kind in _MEDIA_BLOCKS:
            yield Part("text", f"[{kind}]")
        elif kind is None and (part := _untyped_part(block)):
            yield part
        elif kind == "web_search_result":
            yield Part("text", joined([block["title"].text, block["url"].text], " "))
        else:
            text_field = block.first("text", "content", "refusal")
            is_text = kind in _TEXT_BLOCKS or (
                kind is not None and isinstance(text_field.value, str)
            )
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
        function.first("name", "function_name", "function", "toolName").name,
        node.cased("tool_call_id", "call_id", "tool_use_id", "id").name,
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
    if has(inner, "content") and isinstance(path := value.get("id"), list) and path:
        return {"type": path[-1]} | inner
    return inner if has(inner, "type", "content") else value


def _untyped_part(block: Node) -> Part | None:
    """Gemini and Bedrock tell a part's kind by which of its fields is set."""
    if call := block.cased("function_call", "tool_use"):
        return tool_call(call)
    if result := block.cased("function_response", "tool_result"):
        return _tool_result(result, result.first("response", "content"))
    if code := block.cased("executable_code"):
        return Part("tool_call", code["code"].text, "code")
    if result := block.cased("code_execution_result"):
        return Part("tool_result", result["output"].text, "code")
    if block.cased("inline_data", "file_data"):
        return Part("text", "[file]")
    is_empty = all(value is None for value in block.fields.values())
    if isinstance(block["text"].value, str) or block.cased("thought_signature") or is_empty:
        return Part("reasoning" if block["thought"] else "text", block["text"].text)
    return None


def _is_result(block: Any) -> bool:
    kind = peek(block, "type")
    return has(block, "call_id") if kind is None else str(kind).endswith(_RESULT_ENDINGS)


def _tool_results(node: Node, content: Node) -> list[Part]:
    listed = content.value if isinstance(content.value, list) else []
    if any(_is_result(item) or has_cased(item, "function_response") for item in listed):
        return list(blocks(content))
    return [_tool_result(node, content)]


def _tool_result(node: Node, content: Node) -> Part:
    return Part(
        "tool_result",
        content_text(content) or Node(peek(node.value, "error", "message")).text,
        node.first("name", "function").name,
        node.cased("tool_call_id", "tool_use_id", "call_id", "id").name,
    )
