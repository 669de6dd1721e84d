"""Codex rollouts: a session is a chain, with its subagents' files and its compactions as stages."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.formats.chat import Message, content_text, said, tokens
from handoff.readers.formats.items import is_item, parse_item
from handoff.readers.formats.nodes import Found, Node, has, head, peek, records
from handoff.readers.formats.related import Files, Keyed, companion, documents, runs, surveyed
from handoff.readers.formats.threads import UNANSWERED, Thread, each_session, session_chain
from handoff.readers.results import Problem
from scoring.values import Json, as_name

_LINES = ("session_meta", "response_item", "turn_context")
# What Codex itself sends in the user's name.
_CONTEXT = (
    *("<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<skill>"),
    *("<turn_aborted>", "<subagent_notification>", "<user_shell_command>"),
)
_ENCRYPTED = "a compaction's summary is encrypted, so it is no stage and what it lost is not shown"


def recognises(document: Document) -> bool:
    first = head(document)
    return (
        any(has(line, "timestamp", "payload") and line.get("type") in _LINES for line in first)
        # The first Rust versions wrote bare items between such lines; the Node one, one object.
        or any(peek(line, "record_type") == "state" and len(line) <= 2 for line in first)
        or (has(document.first, "items") and _is_header(document.first.get("session")))
    )


def recognises_companion(document: Document) -> bool:
    """The prompt history, or the index of sessions."""
    shapes = ({"session_id", "ts", "text"}, {"id", "thread_name", "updated_at"})
    return has(document.first) and document.first.keys() in shapes


def read_companion(document: Document, files: Files) -> Found:
    yield companion(document, files, recognises, "a file that Codex keeps beside sessions")


def read(document: Document, files: Files) -> Found:
    parents = surveyed(files, _parents, lambda: _parents(files))

    def keyed(rollout: Document) -> Keyed:
        """Each line under its thread's name, in the run of that thread's first ancestor."""
        thread = root = _thread_of(rollout)[0]
        passed = {root}
        while (parent := parents.get(root)) in parents and parent not in passed:
            passed.add(root := parent or "")
        for line in _lines(rollout):
            yield (
                line
                if isinstance(line, Problem)
                else (root, Node((thread, rollout.source.path, line), line.path))
            )

    yield from each_session(document.source.path, runs(document, files, recognises, keyed), _chain)


def _is_header(value: Any) -> bool:
    return has(value, "id", "timestamp", "instructions")


def _thread_of(document: Document) -> tuple[str, str | None]:
    """Its name, and that of the thread that spawned it."""
    first = next(iter(head(document)), None)
    is_meta = peek(first, "type") == "session_meta"
    meta = peek(first, "payload") if is_meta else peek(first, "session") or first
    spawn = peek(meta, "source", "subagent", "thread_spawn")
    return (
        as_name(peek(meta, "id")) or document.source.stem,
        as_name(peek(meta, "parent_thread_id") or peek(spawn, "parent_thread_id")),
    )


def _parents(files: Files) -> dict[str, str | None]:
    return dict(map(_thread_of, documents(files, recognises)))


def _lines(document: Document) -> Iterator[Node | Problem]:
    return (
        iter(Node(document.first)["items"]) if has(document.first, "items") else records(document)
    )


def _chain(found: list[Node]) -> Iterator[Json | str]:
    lines = defaultdict(list)
    homes: dict[tuple[str, str], str] = {}
    for node in found:
        thread, file, line = node.value
        # A copy of a rollout adds only what the thread did since.
        if homes.setdefault((thread, json.dumps(line.value)), file) == file:
            lines[thread].append(Node(line.value, node.path))
    rollouts = sorted(map(_Rollout, lines.values()), key=lambda r: (bool(r.role), r.began))
    earlier: set[str] = set()
    for rollout in rollouts:
        rollout.read(earlier)
        if len(rollouts) > 1:
            earlier |= {_content(line) for line in rollout.lines}
    main, threads = rollouts[0], [rollout.thread for rollout in rollouts]
    if not main.error and not any(thread.has_reply for thread in threads):
        yield UNANSWERED
        return
    chain = session_chain(threads) if main.thread.messages else {"calls": []}
    yield chain | {
        "model": main.thread.model,
        "error": main.error,
        "factors": {"reasoning_effort": main.effort},
    }
    if any(rollout.encrypted for rollout in rollouts):
        yield _ENCRYPTED


def _content(line: Node) -> str:
    return json.dumps(line["payload"].value, sort_keys=True)


class _Rollout:
    def __init__(self, lines: list[Node]) -> None:
        self.lines = lines
        self._meta = lines[0]["payload"] if lines[0]["type"].value == "session_meta" else Node(None)
        self.began = lines[0]["timestamp"].time or 0
        source = peek(self._meta.value, "source", "subagent")
        self.role = self._meta.first("agent_role", "agent_nickname").name or (
            source and (source if isinstance(source, str) else "subagent")
        )
        self.thread = Thread(name=self.role or "main")
        self.error: str | None = None
        self.effort: str | None = None
        self.encrypted = False
        self._model: str | None = None
        self._total: Any = None
        self._latest: Message | None = None
        self._waiting: Counter[str] = Counter()

    def read(self, earlier: set[str]) -> None:
        """A subagent that forks its parent's context opens with a copy of its lines."""
        start = self._meta["subagent_history_start_ordinal"].count or 0
        for line in self.lines:
            forked = self._meta["forked_from_id"] and self._latest is None
            kind, payload = line["type"].text, line["payload"]
            ordinal = line["ordinal"].count
            if kind == "turn_context":
                self._model, self.effort = payload["model"].name, payload["effort"].name
            elif (ordinal is not None and ordinal < start) or (
                forked and _content(line) in earlier
            ):
                continue
            elif kind == "event_msg":
                self._event(payload)
            elif kind == "compacted":
                self.encrypted |= not payload["message"]
                if payload["message"]:
                    self.thread.add(
                        said("summary", payload["message"].text), line["timestamp"].time
                    )
            elif kind == "inter_agent_communication":
                self.thread.add(said("user", payload["content"].text), line["timestamp"].time)
            else:
                self._item(payload if kind == "response_item" else line, line["timestamp"].time)
        if self._latest:
            for name, count in self._waiting.items():
                self._latest.fields[name] = (self._latest.fields.get(name) or 0) + count

    def _item(self, item: Node, time: float | None) -> None:
        if item["type"].value == "agent_message":
            message = said("user", content_text(item["content"]))
        elif item["role"] or is_item(item.value):
            message = parse_item(item)
        else:
            return
        if message.role == "user" and message.text.lstrip().startswith(_CONTEXT):
            message.role = "system"
        self.thread.add(message, time)
        if message.role == "assistant":
            self.error, self._latest = None, self.thread.messages[-1]
            self._latest.fields["model"] = self._model
            self._settle()

    def _event(self, event: Node) -> None:
        kind, info = event["type"].value, event["info"]
        if kind == "error" or (kind in ("task_complete", "turn_complete") and event["error"]):
            self.error = str(peek(event.value, "error", "message") or event["message"].text or kind)
        # A count is sent again with each change of the rate limits.
        elif kind == "token_count" and info and info["total_token_usage"].value != self._total:
            self._total = info["total_token_usage"].value
            used = tokens(info["last_token_usage"])
            self._waiting.update(
                {name: used.get(name) or 0 for name in ("tokens_in", "tokens_out")}
            )
            self._settle()

    def _settle(self) -> None:
        """By version, a reply's count comes before it or after it."""
        if self._latest and self._waiting.total() and "tokens_in" not in self._latest.fields:
            self._latest.fields |= self._waiting
            self._waiting = Counter()
