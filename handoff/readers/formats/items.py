"""Items of OpenAI's Responses API, as the Agents SDK and Codex also keep them."""

from typing import Any

from handoff.readers.formats.chat import Message, Part, Role, blocks, content_text, parse_message
from handoff.readers.formats.nodes import Node, has, has_cased, peek

_RESULT_ENDINGS = ("_call_output", "_call_result", "search_output", "program_output")
# Items that hold nothing a model wrote or was told in words.
_SILENT = {
    *("mcp_list_tools", "mcp_approval_request", "mcp_approval_response", "item_reference"),
    *("compaction", "compaction_summary", "compaction_trigger", "additional_tools"),
}
_ARGUMENTS = ("arguments", "input", "action", "code", "queries", "operation")


def is_item(value: Any) -> bool:
    """An item other than a message."""
    kind = peek(value, "type")
    if not isinstance(kind, str) or "role" in value:
        return False
    if kind == "reasoning":
        return any(isinstance(value.get(key), list) for key in ("summary", "content"))
    if kind.endswith(("_call", *_RESULT_ENDINGS)) and kind != "tool_call":
        return has_cased(value, "call_id") or has(value, "status") or has(value, "server_label")
    return kind in _SILENT and has(value, "id")


def parse_item(node: Node, default_role: Role | None = None) -> Message:
    """Any item or chat message."""
    kind = node["type"].text
    if kind in _SILENT:
        return Message("system", [])
    if not is_item(node.value):
        return parse_message(node, default_role)
    if kind == "reasoning":
        text = content_text(node["content"] or node["summary"])
        return Message("assistant", [Part("reasoning", text or "[redacted]")], piece="item")
    call = node.cased("call_id", "id").name
    if kind.endswith(_RESULT_ENDINGS):
        return Message("tool", [Part("tool_result", _output(node["output"]), None, call)])
    name = node["name"].name or kind.removesuffix("_call")
    parts = [Part("tool_call", node.first(*_ARGUMENTS).text, name, call)]
    if result := node.first("output", "outputs", "results", "error"):
        parts.append(Part("tool_result", _output(result), name, call))
    return Message("assistant", parts, piece="item")


def _output(output: Node) -> str:
    if peek(output.value, "type") == "text":
        return next(blocks(output)).text
    return content_text(output)
