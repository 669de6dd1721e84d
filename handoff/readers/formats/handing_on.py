"""What an agent hands on through a tool is its output: an answer, a brief or a handoff's note."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import itemgetter

from handoff.readers.formats.chat import check_text_size, joined
from handoff.readers.formats.nodes import Node
from scoring.values import Json

_ANSWERS = re.compile(
    r"submit(_answer)?|final_(result(_\w+)?|answer|output)|finish(_task)?|set_model_response"
    r"|structured_?output|json_tool_call|attempt_completion",
    re.IGNORECASE,
)
_TRANSFERS = re.compile(r"(transfer(_back)?|hand_?off)_to_\w+|hand_?off", re.IGNORECASE)
_DELEGATES = re.compile(
    rf"{_TRANSFERS.pattern}|delegate(_\w+)?|ask_question_to_coworker|task|agent|spawn_agent"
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
_LONGER_THAN_CHANCE = 40


def is_delegation(tool: str | None) -> bool:
    return bool(_DELEGATES.fullmatch(tool or ""))


def hand_on(calls: list[Json]) -> None:
    """Adds such arguments to their calls' outputs. Those of any other tool are only activity."""
    spoken = [call for call in calls if call["written_by"] == "model"]
    ran = {
        item["name"] for call in calls for item in call["activity"] if item["kind"] == "tool_result"
    }
    for call, following in pairwise([*spoken, {}]):
        handed = [text for text in _handed(call, following, ran) if text not in call["output"]]
        if handed:
            call["output"] = joined(filter(str.strip, [call["output"], *handed]), "\n\n")
    for call, following in pairwise(spoken):
        _keep_past_sign_off(call, following)
    _pass_conversations_on(spoken)


def _handed(call: Json, following: Json, ran: set[str]) -> Iterator[str]:
    ends_stage = call["stage"] != following.get("stage")
    for tool, arguments in _tool_calls(call):
        if not (ends_stage or _ANSWERS.fullmatch(tool)):
            continue
        given = _arguments(arguments, routed=is_delegation(tool))
        known = _ANSWERS.fullmatch(tool) or is_delegation(tool)
        # A tool that never runs is a schema for the answer.
        structured = tool not in ran and not call["output"].strip()
        if known or structured or _was_taken(call, tool, given, following):
            yield _as_text(given)


def _keep_past_sign_off(call: Json, following: Json) -> None:
    """A stage speaks through its last call, which after an answer may only say "Done"."""
    goes_on = following.get("input") or _tool_calls(following)
    if goes_on or following["stage"] != call["stage"]:
        return
    for tool, arguments in _tool_calls(call):
        given = _arguments(arguments, routed=False) if _ANSWERS.fullmatch(tool) else {}
        if not all(text in following["output"] for text in given.values()):
            following["output"] = joined([following["output"], _as_text(given)], "\n\n")


def _tool_calls(call: Json) -> list[tuple[str, str]]:
    return [(i["name"] or "", i["text"]) for i in call["activity"] if i["kind"] == "tool_call"]


def _pass_conversations_on(calls: list[Json]) -> None:
    """An agent that transfers without a word hands on all that it had, and so loses nothing."""
    received, size = "", 0
    for _, group in groupby(calls, key=itemgetter("stage")):
        stage = list(group)
        last = stage[-1]
        tools = (tool for tool, _ in _tool_calls(last))
        if not last["output"].strip() and any(map(_TRANSFERS.fullmatch, tools)):
            had = [] if stage[0].get("input") else [received]
            for call in stage:
                results = (i["text"] for i in call["activity"] if i["kind"] == "tool_result")
                had += [call.get("input", ""), call["output"], *([] if call is last else results)]
            last["handoff"] = joined(had, "\n\n")
            check_text_size(size := size + len(last["handoff"]))
        received = last.get("handoff") or last["output"]


def _was_taken(call: Json, tool: str, given: dict[str, str], following: Json) -> bool:
    """The tool accepted its arguments or gave one back as it was, or the next agent got one."""
    results = [
        item["text"]
        for item in call["activity"]
        if item["kind"] == "tool_result" and item["name"] == tool
    ]
    if any(result in given.values() or _ACCEPTED.match(result) for result in results):
        return True
    received = following.get("input", "")
    # A history that merely shows the tool call has its arguments under the tool's name.
    return f" {tool}]\n" not in received and any(
        received == text
        or received.endswith(f"[user]\n{text}")
        or (len(text) >= _LONGER_THAN_CHANCE and text in received)
        for text in given.values()
    )


def _arguments(call: str, *, routed: bool) -> dict[str, str]:
    node = Node(call).decoded()
    fields = node.items() if isinstance(node.value, dict) else [("", Node(call))]
    given = {key: field.text for key, field in fields if field.text}
    if routed and "prompt" in given:
        return {"prompt": given["prompt"]}
    return {key: text for key, text in given.items() if not (routed and key in _ROUTING)}


def _as_text(given: dict[str, str]) -> str:
    """One argument as it is; several a line each, so that no text is read through JSON escapes."""
    if len(given) == 1:
        return next(iter(given.values()))
    return "\n".join(f"{key}: {text}" for key, text in given.items())
