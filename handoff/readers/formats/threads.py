"""Events in a session to a transcript: each reply once, and each subagent where it was called."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from operator import itemgetter

from handoff.readers.formats.chat import Message
from handoff.readers.formats.handing_on import is_delegation
from handoff.readers.formats.naming import label
from handoff.readers.formats.nodes import Found, Node, contained
from handoff.readers.formats.transcript import COMPACTION, Transcript
from handoff.readers.results import Entry, Problem
from scoring.records import ROUTE_SEPARATOR
from scoring.values import InvalidValue, Json, excerpt

# How the Agents SDK answers a handoff tool. Its items name no agent otherwise.
_HANDED_TO = re.compile(r"""\{["']assistant["']: ?["']([^"']+)["']\}""")
UNANSWERED = "no model answered in it, so it is no chain"
_REPLIES = ("assistant", "framework", "summary")


class Thread:
    """One agent's messages. `name` is the stage of those that name no speaker."""

    def __init__(self, messages: Iterable[Message] = (), name: str | None = None) -> None:
        self.name = name
        self.messages: list[Message] = []
        self.times: list[float] = []
        self._replies: dict[str, Message] = {}
        self._successor: str | None = None
        for message in messages:
            self.add(message)

    def add(self, message: Message, time: float | None = None, reply: str | None = None) -> None:
        """Messages with the same `reply` are parts of it, and each repeats its tokens."""
        if message.role == "assistant":
            message.speaker = message.speaker or self._successor
            whole = self._replies.get(reply) if reply else self._continued_by(message)
            if whole:
                _extend(whole, message)
                return
            if reply:
                self._replies[reply] = message
        elif not message.parts and not message.fields.get("error"):
            return
        for part in message.parts:
            if part.kind == "tool_result" and (handed := _HANDED_TO.fullmatch(part.text)):
                self._successor = handed[1]
        self.messages.append(message)
        self.times.append(max([time or 0, *self.times[-1:]]))

    @property
    def has_reply(self) -> bool:
        return any(message.role == "assistant" for message in self.messages)

    @property
    def model(self) -> str | None:
        models = (message.fields.get("model") for message in self.messages)
        return ROUTE_SEPARATOR.join(dict.fromkeys(filter(None, models))) or None

    @property
    def request(self) -> str | None:
        """The user's last words before the first reply; a tool may put its own before them."""
        asked = None
        for message in self.messages:
            if message.role == "assistant" and asked:
                break
            if message.role == "user":
                asked = message.text or asked
        return asked

    def _continued_by(self, message: Message) -> Message | None:
        last = self.messages[-1] if self.messages else None
        if last is None or (last.role, last.speaker) != ("assistant", message.speaker):
            return None
        chunks = last.piece == message.piece == "chunk" and last.id == message.id
        return last if chunks or "item" in (last.piece, message.piece) else None


def assemble(threads: list[Thread]) -> Transcript:
    """The first thread is the main one. Another's turn is kept whole, at the time it began."""
    turns = []
    used: Counter[str | None] = Counter()
    for position, thread in enumerate(threads):
        used[thread.name] += 1
        # Under one name, two subagents in a row would be one stage with only the last's answer.
        again = used[thread.name] > 1 and thread.name != COMPACTION
        name = f"{thread.name} {used[thread.name]}" if again else thread.name
        turns += [(time, name, turn) for time, turn in _turns(thread, main=position == 0)]
    transcript = Transcript()
    for _, name, turn in sorted(turns, key=itemgetter(0)):
        for message in turn:
            transcript.say(replace(message, speaker=message.speaker or name))
    return transcript


def each_session(
    file: str,
    sessions: Iterable[tuple[str, list[Node]] | Problem],
    convert: Callable[[list[Node]], Iterator[Json | str]],
) -> Found:
    """`convert` yields a session's chain, and any notes on it."""

    def found(name: str, records: list[Node], where: str) -> Found:
        for item in convert(records):
            yield (
                Problem(file, where, item, "note")
                if isinstance(item, str)
                else Entry({"id": name} | item, where)
            )

    for session in sessions:
        if isinstance(session, Problem):
            yield session
        else:
            where = f"session {excerpt(session[0])}"
            yield from contained(file, where, found(*session, where))


def session_chain(threads: list[Thread]) -> Json:
    calls = assemble(threads).finish()
    if not calls:
        raise InvalidValue("holds no messages")
    spoken = [call for call in calls if call["written_by"] == "model" or call.get("error")]
    return {
        "task": label(threads[0].request),
        "calls": calls,
        "error": spoken[-1].get("error") if spoken else None,
    }


def _turns(thread: Thread, *, main: bool) -> Iterator[tuple[float, list[Message]]]:
    """The main thread gives way after each reply; another when it has answered or delegated."""
    start = 0
    for end, message in enumerate(thread.messages, 1):
        tools = [part.name for part in message.parts if part.kind == "tool_call"]
        pauses = main or not tools or any(map(is_delegation, tools))
        if end == len(thread.messages) or (message.role in _REPLIES and pauses):
            yield thread.times[end - 1 if main else start], thread.messages[start:end]
            start = end


def _extend(whole: Message, piece: Message) -> None:
    parts = piece.parts
    if (
        piece.piece == "chunk"
        and parts
        and whole.parts
        and parts[0].kind == whole.parts[-1].kind == "text"
    ):
        whole.parts[-1] = parts[0]._replace(text=whole.parts[-1].text + parts[0].text)
        parts = parts[1:]
    whole.parts += parts
    whole.piece = piece.piece
    for name, value in piece.fields.items():
        known = whole.fields.get(name)
        counts = isinstance(known, int) and isinstance(value, int)
        whole.fields[name] = max(known or 0, value) if counts else known or value
