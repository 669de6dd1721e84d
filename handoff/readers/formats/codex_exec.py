"""What `codex exec --json` prints: a thread is a chain. It records neither prompt nor model."""

import json
from collections.abc import Iterator
from itertools import pairwise

from handoff.readers.documents import Document
from handoff.readers.formats.chat import Message, Part, said, tokens, total_usage
from handoff.readers.formats.nodes import Found, Node, has, head, peek, records
from handoff.readers.formats.related import Files, Keyed, runs
from handoff.readers.formats.threads import Thread, each_session, session_chain
from handoff.readers.results import Problem
from scoring.values import Json


def recognises(document: Document) -> bool:
    return any(_starts(line) for line in head(document))


def read(document: Document, files: Files) -> Found:
    return each_session(document.source.path, runs(document, files, recognises, _keyed), _chain)


def _starts(line: object) -> bool:
    return peek(line, "type") == "thread.started" and has(line, "thread_id")


def _keyed(document: Document) -> Keyed:
    thread = None
    for line in records(document):
        if isinstance(line, Problem):
            yield line
            continue
        thread = line["thread_id"].text if _starts(line.value) else thread
        if thread is not None:
            yield thread, line


def _chain(lines: list[Node]) -> Iterator[Json]:
    thread, error, used = Thread(name="main"), None, [0]
    for line in _once(lines):
        kind = line["type"].value
        if kind == "item.completed":
            thread.add(_message(line["item"]))
        elif kind == "turn.started":
            error = "the log ends before its turn does"
        elif kind == "turn.failed":
            error = line["error"]["message"].text or "the turn failed"
        elif kind == "turn.completed":
            error = None
            used.append(total_usage(tokens(line["usage"])).get("tokens", 0))
    chain = session_chain([thread]) if thread.messages or not error else {"calls": []}
    # Each count is the thread's so far.
    yield chain | {"error": error, "total_usage": {"tokens": max(used)} if any(used) else {}}


def _once(lines: list[Node]) -> list[Node]:
    """A resumed thread is printed in several parts, and an upload may hold a copy of one."""
    starts = [index for index, line in enumerate(lines) if _starts(line.value)]
    parts = (lines[start:end] for start, end in pairwise([*starts, len(lines)]))
    distinct = {json.dumps([line.value for line in part]): part for part in parts}
    return [line for part in distinct.values() for line in part]


def _message(item: Node) -> Message:
    kind = item.first("type", "item_type").text
    if kind in ("agent_message", "assistant_message"):
        return said("assistant", item["text"].text)
    if kind == "reasoning":
        return said("thought", item["text"].text)
    if kind == "error":
        return Message("system", [])
    name, call = item["tool"].name or kind, item["id"].name
    arguments = item.first("command", "arguments", "changes", "query", "prompt", "items", "text")
    parts = [Part("tool_call", arguments.text, name, call)]
    result = item.first("aggregated_output", "result", "error", "agents_states", "status")
    return Message("assistant", [*parts, Part("tool_result", result.text, name, call)])
