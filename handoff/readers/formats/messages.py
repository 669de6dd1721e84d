"""Plain message lists: bare or under `messages`, one or many a file, and AutoGen's team state."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.formats.chat import Message, content_text, role_of, said
from handoff.readers.formats.items import is_item, parse_item
from handoff.readers.formats.naming import label
from handoff.readers.formats.nodes import (
    Found,
    Node,
    each_record,
    each_value,
    has_results,
    leading,
    peek,
)
from handoff.readers.formats.threads import Thread, assemble
from handoff.readers.results import Entry, Problem
from scoring.values import InvalidValue, Json

_GROUPING_FIELD = re.compile(r"(run|chain|conversation|task|trial)(_?id)?", re.IGNORECASE)
_BODY_FIELDS = {"content", "parts", "tool_calls", "function_call", "data", "kwargs"}
_PEOPLE = {"user", "human", "userproxy", "admin"}
_EXECUTOR = "computerterminal"
_CONVERSATION_FIELDS = {"messages", "system", "tools", "model", "id", "task"}
_LONGEST_KEPT = 1000


def recognises(document: Document) -> bool:
    first = document.first
    if document.is_lines and _is_message(first):
        return True
    return _is_conversation(first) or any(map(_is_conversation, leading(first)))


def read(document: Document, _files: object) -> Found:
    file = document.source.path

    def conversations(root: Node) -> Found:
        many = isinstance(root.value, list) and not any(
            role_of(value) or is_item(value) for value in leading(root.value)
        )
        for record in root if many else [root]:
            name = f"{document.source.stem} {record.path}".strip()
            yield from each_record(file, [record], partial(_chain, name=name))

    if not _is_message(document.first):
        yield from each_value(document, conversations)
        return
    lines = list(document.entries())
    yield from (line for line in lines if isinstance(line, Problem))
    yield from conversations(Node([line.data for line in lines if isinstance(line, Entry)]))


def _chain(record: Node, name: str) -> Json:
    envelope = Node(None) if isinstance(record.value, list) else record
    listed = Node(_thread(record.value), "messages" if envelope else "") or envelope["messages"]
    system = said("system", content_text(envelope["system"]))
    transcript = assemble([Thread([system, *_with_agents(list(map(parse_item, listed)))])])
    calls = transcript.finish()
    if not calls:
        raise InvalidValue("holds no messages")
    settings = {
        key: field.value
        for key, field in envelope.items()
        if key not in _CONVERSATION_FIELDS and len(field.text) <= _LONGEST_KEPT
    }
    return {
        "id": envelope["id"].name or name,
        "task": label(envelope["task"].text or transcript.first_request or calls[0]["output"]),
        "model": envelope["model"].name,
        "calls": calls,
        **({"settings": settings} if settings else {}),
    }


def _with_agents(messages: list[Message]) -> list[Message]:
    """A group chat is saved from one agent's side, where all the others have the role `user`."""
    others = {
        message.speaker
        for message in messages
        if message.role == "user" and message.speaker and _plain(message.speaker) not in _PEOPLE
    }
    if len(others) < 2 or any(m.role == "assistant" and not m.speaker for m in messages):
        return messages
    return [
        replace(message, role="framework" if _plain(message.speaker) == _EXECUTOR else "assistant")
        if message.role == "user" and message.speaker in others
        else message
        for message in messages
    ]


def _plain(speaker: str) -> str:
    return speaker.lower().replace("_", "")


def _thread(value: Any) -> Any:
    """Of a team's state, only the manager's thread: each agent's context repeats it."""
    states = peek(value, "agent_states")
    if isinstance(states, dict):
        return next(filter(None, (peek(s, "message_thread") for s in states.values())), None)
    return value if isinstance(value, list) else peek(value, "messages")


def _is_conversation(value: Any) -> bool:
    thread = _thread(value)
    if not isinstance(thread, list) or has_results(value):
        return False
    return sum(map(_is_message, thread)) * 2 > len(thread)


def _is_message(value: Any) -> bool:
    return (
        (is_item(value) or (role_of(value) is not None and not _BODY_FIELDS.isdisjoint(value)))
        and not has_results(value)
        and not any(map(_GROUPING_FIELD.fullmatch, value))
    )
