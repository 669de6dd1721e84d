"""Claude Code: a session is a chain, with its subagents and compactions as stages.

Both forms are read: the transcripts that it keeps, and what `--output-format` prints.
"""

import re
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.formats.claude_code_session import Session
from handoff.readers.formats.nodes import Found, Node, has, has_results, head, peek, records
from handoff.readers.formats.related import Files, Keyed, companion, runs
from handoff.readers.formats.threads import each_session
from handoff.readers.results import Problem

# A transcript may open with any number of these, which hold no message.
_BOOKKEEPING = {
    "summary": "leafUuid",
    "file-history-snapshot": "messageId",
    "queue-operation": "operation",
    "permission-mode": "permissionMode",
    "custom-title": "customTitle",
    "ai-title": "aiTitle",
    "last-prompt": "sessionId",
}
_SAVED_OUTPUT = re.compile(r"[0-9a-f-]{36}/tool-results/[^/]+$")


def recognises(document: Document) -> bool:
    return any(map(_is_line, head(document)))


def recognises_companion(document: Document) -> bool:
    """A subagent's metadata, the index of sessions, prompt history, or a tool's long output."""
    if _SAVED_OUTPUT.search(document.source.path):
        return True
    first = document.first
    return (
        (document.source.name.endswith(".meta.json") and has(first, "agentType"))
        or (document.source.name == "sessions-index.json" and has(first, "entries"))
        or has(first, "display", "pastedContents", "project")
    )


def read_companion(document: Document, files: Files) -> Found:
    yield companion(document, files, recognises, "a file that Claude Code keeps beside sessions")


def read(document: Document, files: Files) -> Found:
    found = runs(document, files, recognises, _keyed)
    yield from each_session(document.source.path, found, lambda lines: Session(lines).chain())


def _is_line(line: Any) -> bool:
    kind = peek(line, "type")
    if not isinstance(kind, str):
        return False
    if kind == "result":
        printed = has(line, "session_id", "subtype", "num_turns", "is_error")
        return printed and not has_results(line, {"result", "result_index"})
    return (
        has(line, "sessionId", "uuid", "parentUuid", "isSidechain")
        or has(line, "session_id", "parent_tool_use_id", "message")
        or (
            kind == "system"
            and has(line, "session_id", "subtype")
            and line.keys() & {"tools", "uuid"} != set()
        )
        or (kind in _BOOKKEEPING and _BOOKKEEPING[kind] in line)
    )


def _is_spoken(line: Any) -> bool:
    return line.get("type") in ("user", "assistant", "result") or has(line.get("message"), "role")


def _keyed(document: Document) -> Keyed:
    """A resumed session may open with lines of the one before, and is named by its last."""
    lines: list[tuple[str, Node]] = []
    sessions: dict[str, str] = {}
    renamed: dict[str, str] = {}
    for line in records(document):
        if isinstance(line, Problem):
            yield line
        elif not has(line.value):
            yield Problem(document.source.path, line.path, "not an object")
        else:
            session = line.cased("session_id").name or (lines[-1][0] if lines else "")
            before = sessions.get(line.first("parentUuid", "logicalParentUuid").text, session)
            if before != session:
                renamed = {old: session if new == before else new for old, new in renamed.items()}
                renamed[before] = session
            if line["uuid"]:
                sessions[line["uuid"].text] = session
            lines.append((session, line))
    spoken = [(session, line) for session, line in lines if _is_spoken(line.value)]
    for session, line in spoken:
        yield renamed.get(session, session), line
    if not spoken:
        yield Problem(document.source.path, "", "holds no messages", "ignored")
