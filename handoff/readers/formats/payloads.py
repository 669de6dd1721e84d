"""A model call's request and reply, as tracing tools store them: whatever the client was given."""

from typing import Any

from handoff.readers.formats.chat import Message, Role, blocks, role_of, said, tokens
from handoff.readers.formats.items import is_item, parse_item
from handoff.readers.formats.nodes import Node, has, peek
from scoring.values import Json


def is_response(value: Any) -> bool:
    """A reply of the Responses API."""
    output = peek(value, "output")
    return isinstance(output, list) and (
        peek(value, "object") == "response" or _are_messages(output)
    )


def request(stored: Node) -> list[Message]:
    """What is no list of messages is shown whole, as the user's."""
    node = stored.decoded()
    if messages := conversation(node):
        return [*_instructions(node), *messages]
    if isinstance(node.value, dict):
        prompt = node.first("prompt", "prompts", "input", "contents")
        texts = prompt.one_or_many()
        is_call = len(node.value) == 1 or node.keep("model", "instructions")
        if is_call and texts and all(isinstance(text.value, str) for text in texts):
            return [*_instructions(node), *(said("user", text.text) for text in texts)]
    return [said("user", stored.text)] if stored else []


def conversation(node: Node) -> list[Message]:
    """The messages that a value is or holds, if any."""
    if isinstance(node.value, dict) and not _is_message(node.value):
        node = node.first("messages", "contents", "input", "new_message")
    listed = node.one_or_many()
    # LangChain sends a batch of one conversation.
    if listed and isinstance(listed[0].value, list) and not _is_pair(listed[0].value):
        listed = list(listed[0])
    if not _are_messages([item.value for item in listed]):
        return []
    # Langfuse lists a request's tool schemas among its messages.
    return [_message(i, "user") for i in listed if peek(i.value, "content", "type") != "function"]


def reply(stored: Node) -> Message:
    """The first choice. What is no provider's reply is the model's text, as it was stored."""
    node = stored.decoded()
    found = _reply_messages(node)
    if not found:
        return said("assistant", stored.text)
    fields: Json = {}
    for message in found:
        fields |= {name: value for name, value in message.fields.items() if value is not None}
    if isinstance(node.value, dict):
        usage = node.cased("usage", "usage_metadata") or node.cased("llm_output").cased(
            "token_usage"
        )
        model = node.cased("model", "model_version").name
        fields |= tokens(usage) | ({"model": model} if model else {})
    return Message("assistant", [part for each in found for part in each.parts], fields=fields)


def _reply_messages(node: Node) -> list[Message]:
    value = node.value
    if isinstance(value, list):
        if not _are_messages(value):
            is_blocks = value and all(peek(item, "type") in ("text", "tool_use") for item in value)
            return [Message("assistant", list(blocks(node)))] if is_blocks else []
        return [_message(item, "assistant") for item in node]
    if not isinstance(value, dict):
        return []
    if _is_message(value):
        return [_message(node, "assistant")]
    if is_response(value):
        return [_message(item, "assistant") for item in node["output"]] or [said("assistant", "")]
    choice = node.first("choices", "generations", "candidates").value
    while isinstance(choice, list) and choice:
        choice = choice[0]
    choice = peek(choice, "kwargs") or choice
    for inner in (peek(choice, "message"), peek(choice, "content"), peek(value, "content")):
        if _is_message(inner):
            return [_message(Node(inner, node.path), "assistant")]
    if isinstance(text := peek(choice, "text"), str):
        return [said("assistant", text)]
    if _is_message(peek(value, "message")):
        return [_message(node["message"], "assistant")]
    if value.keys() - {"usage_metadata"} in ({"output"}, {"outputs"}, {"completion"}):
        return [reply(node.first("output", "outputs", "completion"))]
    return conversation(node)[-1:]


def _instructions(node: Node) -> list[Message]:
    if not isinstance(node.value, dict):
        return []
    config = node["config"] if isinstance(node["config"].value, dict) else Node(None)
    given = node.first("system", "instructions") or config.cased("system_instruction")
    given = given["parts"] if has(given.value, "parts") else given
    return [Message("system", list(blocks(given)))] if given else []


def _message(node: Node, default_role: Role) -> Message:
    if _is_pair(node.value):
        node = Node({"role": node.value[0], "content": node.value[1]}, node.path)
    return parse_item(node, default_role) if has(node.value) else said(default_role, node.text)


def _is_pair(value: Any) -> bool:
    """LangChain's (role, text)."""
    return isinstance(value, list) and len(value) == 2 and bool(role_of({"role": value[0]}))


def _is_message(value: Any) -> bool:
    if is_item(value) or _is_pair(value):
        return True
    bodies = ("content", "parts", "tool_calls", "function_call", "kwargs", "data")
    return bool(role_of(value) or has(value, "parts")) and any(key in value for key in bodies)


def _are_messages(values: list[Any]) -> bool:
    return any(map(_is_message, values))
