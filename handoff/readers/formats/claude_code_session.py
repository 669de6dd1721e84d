"""A Claude Code session's lines as threads: the main agent's, and one for each subagent."""

from collections.abc import Iterator

from handoff.readers.formats.chat import Message, content_text, parse_message, said, tokens
from handoff.readers.formats.nodes import Node, has
from handoff.readers.formats.threads import UNANSWERED, Thread, session_chain
from handoff.readers.formats.transcript import COMPACTION
from scoring.values import Json

_NOTICES = ("<local-command-", "<task-notification>", "<bash-std", "[Request interrupted")
_MISSING = "a subagent's transcript is not in the upload; only its brief and its answer are shown"


class Session:
    def __init__(self, lines: list[Node]) -> None:
        self._main = Thread(name="main")
        self._subagents: dict[str, Thread] = {}
        self._briefs: dict[str, Node] = {}
        self._answers: dict[str, tuple[Node, Node, float]] = {}
        self._results = [line for line in lines if line["type"].value == "result"]
        owners: dict[str, str] = {}
        seen = set()
        # What was printed repeats the transcript.
        lines = [line for line in lines if "sessionId" in line.fields] or lines
        # A subagent that forks the session repeats its lines, so the session's own come first.
        for position, line in sorted(enumerate(lines), key=lambda p: bool(p[1]["isSidechain"])):
            identity = (line["uuid"].text, line["type"].text, line["timestamp"].text)
            if line["type"].value == "result" or (line["uuid"] and identity in seen):
                continue
            seen.add(identity)
            agent = line["parent_tool_use_id"].name
            if line["isSidechain"]:
                parent = owners.get(line["parentUuid"].text)
                agent = line["agentId"].name or parent or line["uuid"].text
                owners[line["uuid"].text] = agent
            thread = self._subagents.setdefault(agent, Thread()) if agent else self._main
            printed = "sessionId" not in line.fields
            self._add(thread, line, position if printed else line["timestamp"].time or 0)

    def chain(self) -> Iterator[Json | str]:
        result = self._results[-1] if self._results else Node(None)
        if result["result"] and not self._main.has_reply:
            answer = said("assistant", result["result"].text)
            answer.fields = {"model": ", ".join(result["modelUsage"].fields) or None}
            self._main.add(answer)
        threads = [self._named(*pair) for pair in self._subagents.items() if pair[1].has_reply]
        absent = [self._stand_in(*answer) for answer in self._answers.values()]
        threads = sorted([*threads, *absent], key=lambda thread: thread.times[0])
        if self._main.messages:
            threads.insert(0, self._main)
        chain: Json = {"calls": []}
        failed = any(message.fields.get("error") for message in self._main.messages)
        if failed or any(thread.has_reply for thread in threads):
            chain = session_chain(threads) | {"model": self._main.model}
        elif not result:
            yield UNANSWERED
            return
        yield chain | (self._ending(result, chain) if result else {})
        if absent:
            yield _MISSING

    def _add(self, thread: Thread, line: Node, time: float) -> None:
        body = line["message"]
        message = parse_message(body, "user" if line["type"].value == "user" else "assistant")
        is_summary = line["isSynthetic"] and message.text.startswith("This session is being cont")
        if line["isCompactSummary"] or is_summary:
            message = said("summary", message.text)
        elif message.role == "user" and (line["isMeta"] or message.text.startswith(_NOTICES)):
            message.role = "system"
        elif body["model"].value == "<synthetic>":
            if not (line["isApiErrorMessage"] or line["error"]):
                return
            message = Message("framework", [], fields={"error": message.text})
        for block in body["content"].one_or_many():
            if has(block.value):
                self._note_delegation(block, line.cased("tool_use_result"), time)
        thread.add(message, time, body["id"].name)

    def _note_delegation(self, block: Node, outcome: Node, time: float) -> None:
        call = block.first("tool_use_id", "id").text
        # One that runs in the background is answered at once, with no total.
        if call in self._briefs and has(outcome.value, "content", "totalTokens"):
            self._answers[call] = (self._briefs[call], outcome, time)
        elif block["name"].value in ("Task", "Agent") and has(block["input"].value, "prompt"):
            self._briefs[call] = block["input"]

    def _named(self, agent: str, thread: Thread) -> Thread:
        texts = {message.text for message in thread.messages if message.role == "user"}
        calls = [
            call
            for call, brief in self._briefs.items()
            if call == agent
            or brief["prompt"].text in texts
            or (call in self._answers and self._answers[call][1]["agentId"].name == agent)
        ]
        for call in calls:
            self._answers.pop(call, None)
        thread.name = _kind(self._briefs[calls[0]]) if calls else "subagent"
        if agent.startswith("acompact"):
            # Its file repeats old reminders, whose times would put it too early.
            thread.name, thread.times = COMPACTION, [thread.times[-1]] * len(thread.times)
        elif "prompt_suggestion" in agent or texts == {"Warmup"}:
            # Claude Code's own errands cost tokens, but no fact is handed to them or by them.
            thread.name = "errand"
            for message in thread.messages:
                message.role = "framework" if message.role == "assistant" else message.role
        return thread

    def _stand_in(self, brief: Node, outcome: Node, time: float) -> Thread:
        thread = Thread(name=_kind(brief))
        answer = said("assistant", content_text(outcome["content"]))
        # Its tokens are left out: the answer has only those of its last call.
        answer.fields = {"model": brief["model"].name or "not recorded"}
        thread.add(said("user", brief["prompt"].text), time)
        thread.add(answer, time)
        return thread

    def _ending(self, result: Node, chain: Json) -> Json:
        """A printed result's totals cover subagents, and output that its lines undercount."""
        used = sum(
            model[f"{kind}Tokens"].count or 0
            for _, model in result["modelUsage"].items()
            for kind in ("input", "output", "cacheReadInput", "cacheCreationInput")
        ) or sum(sum(tokens(each["usage"]).values()) for each in self._results)
        counted = sum(c.get("tokens_in", 0) + c.get("tokens_out", 0) for c in chain["calls"])
        totals = {
            "tokens": used if used > counted else None,
            "cost": result.first("total_cost_usd", "cost_usd").number,
            "latency_ms": result["duration_ms"].number,
        }
        # A run that used up its turns or budget failed at its task; it did not break.
        broke = result["is_error"] and not result["subtype"].text.startswith("error_max")
        return {
            "total_usage": {name: total for name, total in totals.items() if total is not None},
            "error": (result["result"].text or result["subtype"].text) if broke else None,
            "answer": result["structured_output"].text or None,
        }


def _kind(brief: Node) -> str:
    return brief["subagent_type"].name or "subagent"
