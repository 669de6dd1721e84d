"""Messages to a chain's calls: each with what was new to it, and its tools' results beside it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from handoff.readers.formats.chat import Message, Part, check_text_size, joined
from handoff.readers.formats.handing_on import hand_on
from scoring.records import Author
from scoring.values import Json

_Key = tuple[str, str]
COMPACTION = "compaction"


@dataclass(slots=True)
class _Request:
    """A tool call, and the call that made it."""

    call: Json
    name: str | None
    answered: bool = False


class Transcript:
    def __init__(self) -> None:
        self.calls: list[Json] = []
        self.first_request: str | None = None
        self._size = 0
        self._input: list[tuple[str, str]] = []
        self._thoughts: list[Part] = []
        self._requests: dict[str, _Request] = {}
        self._ran: set[tuple[str | None, str]] = set()
        self._latest: dict[str, tuple[Json, list[_Request]]] = {}
        self._seen: defaultdict[str, Counter[_Key]] = defaultdict(Counter)

    def tell(self, role: str, text: str) -> None:
        """Adds to the input of the next call."""
        if text:
            self._input.append((role, text))
            if role == "user" and self.first_request is None:
                self.first_request = text

    def show(self, stage: str, history: Iterable[Message], *, failed: bool = False) -> None:
        """Tells the next call what, of all it was sent, its stage has neither seen nor written.

        What a `failed` call was sent is still new to the retry.
        """
        seen = self._seen[stage]
        sent: Counter[_Key] = Counter()
        for message in history:
            for part in message.parts:
                key = _key(message.role, part)
                sent[key] += 1
                if sent[key] > seen[key] and part.kind != "reasoning":
                    self._show_part(stage, message.role, part)
        if not failed:
            seen |= sent

    def add(self, stage: str, parts: list[Part], author: Author = "model", **fields: Any) -> None:
        """A call that wrote these parts. Unless it is a user's, it takes the input told so far."""
        call: Json = {
            "stage": stage,
            "written_by": author,
            "output": self._counted(joined(part.text for part in parts if part.kind == "text")),
            "activity": [],
            **{name: value for name, value in fields.items() if value is not None},
        }
        if author != "user" and self._input:
            call["input"] = self._take_input()
        requests: list[_Request] = []
        self._latest[stage] = (call, requests)
        for part in self._thoughts + parts:
            self._seen[stage][_key("assistant", part)] += 1
            if part.kind == "tool_result":
                self.answer(stage, part)
            elif part.kind != "text":
                self._record(call, part)
            if part.kind == "tool_call":
                requests.append(_Request(call, part.name))
                if part.id:
                    self._requests[part.id] = requests[-1]
        self._thoughts = []
        self.calls.append(call)

    def answer(self, stage: str, result: Part) -> None:
        """Puts a tool's result with the call that asked for it, else with the stage's latest."""
        request = self._request_for(stage, result)
        if request:
            request.answered = True
            self._ran.add((request.name, stage))
            self._record(request.call, result._replace(name=request.name or result.name))
        else:
            self._attach(stage, result)

    def run_tool(
        self, stage: str, call: Part, result: str | None, title: str | None = None
    ) -> None:
        """A tool run that the log records by itself, whether or not a reply asked for it.

        A call without a name matches any request; `title` names it where there is none.
        """
        if self._request_for(stage, call) is None:
            call = call._replace(name=call.name or title)
            self._attach(stage, call)
        if result is not None:
            self.answer(stage, call._replace(kind="tool_result", text=result))

    def say(self, message: Message, *, user_stage: bool = False) -> None:
        """The next message of a conversation. A user's is input, or with `user_stage` a call."""
        stage = self.calls[-1]["stage"] if self.calls else "assistant"
        parts = []
        for part in message.parts:
            # A reply holds the results of tools that its provider ran.
            if part.kind == "tool_result" and message.role != "assistant":
                self.answer(stage, part)
            else:
                parts.append(part)
        if message.role == "summary":
            self._compact(message)
        elif message.role == "thought":
            self._thoughts.append(Part("reasoning", message.text))
        elif message.role in ("assistant", "framework"):
            author: Author = "model" if message.role == "assistant" else "tool"
            self.add(message.speaker or "assistant", parts, author, **message.fields)
        elif message.role == "user" and user_stage:
            self.add("user", parts, "user", **message.fields)
        else:
            self.tell(message.role, message.text)

    def finish(self) -> list[Json]:
        """The calls, and last whatever was said that no model answered."""
        hand_on(self.calls)
        self._input = [told for told in self._input if told[0] != "summary"]
        if self._input or self._thoughts:
            self.add("user", [Part("text", self._take_input())], "user")
        return self.calls

    def _compact(self, summary: Message) -> None:
        """A stage of its own, which is the last call where the log has the one that wrote it."""
        last: Json = self.calls[-1] if self.calls else {"stage": None, "output": ""}
        wrote_it = last["stage"] == COMPACTION or (
            last["output"].strip() and summary.text.endswith(f"\n{last['output']}")
        )
        if wrote_it and "handoff" not in last:
            last |= {"stage": COMPACTION, "handoff": summary.text}
        else:
            self.add(COMPACTION, summary.parts, handoff=summary.text, **summary.fields)
        self._input.append(("summary", summary.text))

    def _show_part(self, stage: str, role: str, part: Part) -> None:
        if part.kind == "text":
            self.tell(role, part.text)
            return
        request = self._requests.get(part.id or "")
        if part.kind == "tool_result" and not part.id and part.name:
            # Gemini ties a result to its call by name alone.
            request = self._request_for(stage, part)
            if request is None and (part.name, stage) in self._ran:
                return
        if part.kind == "tool_result" and request and not request.answered:
            self.answer(stage, part)
        if request is None or request.call["stage"] != stage:
            name = part.name or (request and request.name) or ""
            self.tell(f"{part.kind.replace('_', ' ')} {name}".strip(), part.text)

    def _request_for(self, stage: str, part: Part) -> _Request | None:
        if part.id and part.id in self._requests:
            return self._requests[part.id]
        requests = self._latest[stage][1] if stage in self._latest else []
        return next((r for r in requests if not r.answered and part.name in (None, r.name)), None)

    def _attach(self, stage: str, part: Part) -> None:
        if stage not in self._latest:
            self.add(stage, [], "tool")
        self._record(self._latest[stage][0], part)

    def _record(self, call: Json, part: Part) -> None:
        text = self._counted(part.text)
        call["activity"].append({"kind": part.kind, "name": part.name, "text": text})

    def _take_input(self) -> str:
        told, self._input = self._input, []
        check_text_size(self._size + sum(len(text) for _, text in told))
        if len(told) == 1 and told[0][0] in ("user", "summary"):
            return self._counted(told[0][1])
        return self._counted("\n\n".join(f"[{role}]\n{text}" for role, text in told))

    def _counted(self, text: str) -> str:
        self._size += len(text)
        check_text_size(self._size)
        return text


def _key(role: str, part: Part) -> _Key:
    if part.kind == "tool_call":
        # A history may give a call another id than its reply did, and space it differently.
        return (f"{part.kind} {part.name}", "".join(part.text.split()))
    return (role, part.text) if part.kind == "text" else (part.kind, part.id or part.text)
