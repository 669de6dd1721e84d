"""What an agent hands on through a tool is its output: an answer, a brief or a handoff's note."""

import re
from itertools import pairwise

from handoff.readers.formats.chat import joined
from handoff.readers.formats.nodes import Json, Node

_ANSWERS = re.compile(
    r"submit(_answer)?|final_(result(_\w+)?|answer|output)|finish(_task)?|set_model_response"
    r"|structured_?output|json_tool_call|attempt_completion",
    re.IGNORECASE,
)
_DELEGATES = re.compile(
    r"(transfer|hand_?off|delegate)(_\w+)?|ask_question_to_coworker|task|agent|spawn_agent"
    r"|send_(input|message)|sendmessage|followup_task",
    re.IGNORECASE,
)
# What frameworks reply to a tool of any name that answers or hands over.
_ACCEPTED = re.compile(
    r"Final result processed|Returning structured response|Successfully transferred"
    r"""|\{["']assistant["']: ?["']"""
)
# Arguments that say who takes over, or how, and not what they are told.
_ROUTING = {
    *("agent", "agent_name", "agent_type", "subagent_type", "coworker", "recipient", "to", "id"),
    *("target", "task_name", "model", "reasoning_effort", "fork_context", "fork_turns"),
    *("interrupt", "run_in_background", "max_turns", "isolation", "resume"),
}
_SHORTEST_BRIEF = 3


def is_delegation(tool: str | None) -> bool:
    return bool(_DELEGATES.fullmatch(tool or ""))


def hand_on(calls: list[Json]) -> None:
    """Adds such arguments to their calls' outputs. Those of any other tool are only activity."""
    spoken = [call for call in calls if call["written_by"] == "model"]
    ran = {
        item["name"] for call in calls for item in call["activity"] if item["kind"] == "tool_result"
    }
    for call, following in pairwise([*spoken, {}]):
        ends_stage = call["stage"] != following.get("stage")
        texts = [call["output"]]
        for item in call["activity"]:
            if item["kind"] != "tool_call":
                continue
            name = item["name"] or ""
            known = _ANSWERS.fullmatch(name) or (is_delegation(name) and ends_stage)
            if not (known or ends_stage):
                continue
            text = _argument_text(item["text"], routed=is_delegation(name))
            # A tool that never runs is a schema for the answer.
            structured = name not in ran and not call["output"].strip()
            handed = known or structured or _was_taken(call, name, text, following)
            if handed and text not in call["output"]:
                texts.append(text)
        if len(texts) > 1:
            call["output"] = joined((text for text in texts if text.strip()), "\n\n")


def _was_taken(call: Json, tool: str, text: str, following: Json) -> bool:
    """The tool accepted the text or gave it back as it was, or the next agent began with it."""
    results = [
        item["text"]
        for item in call["activity"]
        if item["kind"] == "tool_result" and item["name"] == tool
    ]
    if any(result == text or _ACCEPTED.match(result) for result in results):
        return True
    received = following.get("input", "")
    # A history that merely shows the tool call has its arguments under the tool's name.
    return len(text) >= _SHORTEST_BRIEF and text in received and f" {tool}]\n" not in received


def _argument_text(arguments: str, *, routed: bool) -> str:
    """One argument as it is; several a line each, so that no text is read through JSON escapes."""
    node = Node(arguments).decoded()
    if not isinstance(node.value, dict):
        return arguments
    given = {key: field.text for key, field in node.items() if field.text}
    if routed:
        given = {"prompt": given["prompt"]} if "prompt" in given else given
        given = {key: text for key, text in given.items() if key not in _ROUTING}
    if len(given) == 1:
        return next(iter(given.values()))
    return "\n".join(f"{key}: {text}" for key, text in given.items())
