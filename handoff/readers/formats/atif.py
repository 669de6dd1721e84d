"""ATIF trajectories: a chain is a root with its subagents and continuations, from any files."""

from collections.abc import Iterator, Mapping
from functools import partial

from handoff.readers.documents import Document
from handoff.readers.formats.atif_files import is_part, is_trajectory, resolve
from handoff.readers.formats.chat import Message, Part, blocks, content_text, tokens, tool_call
from handoff.readers.formats.naming import label
from handoff.readers.formats.nodes import Found, Node, each_record, each_value, leading
from handoff.readers.formats.transcript import Transcript
from handoff.readers.results import Problem, Unreadable
from handoff.readers.sources import Source
from scoring.records import recorded_sum
from scoring.values import InvalidValue, Json, excerpt, storable, unexpected


def recognises(document: Document) -> bool:
    return any(map(is_trajectory, leading(document.first)))


def read(document: Document, files: Mapping[str, Source]) -> Found:
    file = document.source.path

    def trajectories(root: Node) -> Found:
        for record in root.one_or_many():
            run = _Run(file, files)
            name = f"{document.source.stem} {record.path}".strip()
            yield from each_record(file, [record], partial(run.chain, name=name))
            yield from run.notes

    if not is_part(file, files):
        yield from each_value(document, trajectories)


class _Run:
    def __init__(self, file: str, files: Mapping[str, Source]) -> None:
        self.notes: list[Problem] = []
        self._file = file
        self._files = files
        self._transcript = Transcript()
        self._opened = {file}
        self._embedded: dict[str, Node] = {}

    def chain(self, root: Node, name: str) -> Json:
        totals = self._trajectory(root, self._file)
        calls = self._transcript.finish()
        agent = root["agent"]
        requests = (step["message"] for step in root["steps"] if step["source"].name == "user")
        return {
            "id": root.first("trajectory_id", "session_id").name or name,
            "task": label(content_text(next(requests, Node(None)))),
            "model": agent["model_name"].name,
            "condition": f"{agent['name'].text} {agent['version'].text}",
            "calls": calls,
            "total_usage": _beyond_steps(totals, calls),
            **root.keep("notes"),
        }

    def _trajectory(self, trajectory: Node, file: str) -> Node:
        """Reads it and its continuations, and gives the last totals, which cover them all."""
        totals = Node(None)
        while True:
            self._steps(trajectory, file)
            totals = trajectory["final_metrics"] or totals
            reference = trajectory["continued_trajectory_ref"]
            following = self._open(reference, file) if reference else None
            if following is None:
                return totals
            trajectory, file = following

    def _steps(self, trajectory: Node, file: str) -> None:
        if not trajectory["schema_version"].text.startswith("ATIF-v1."):
            version = trajectory["schema_version"]
            raise unexpected(version.value, version.path, "a version such as ATIF-v1.7")
        children = {
            child["trajectory_id"].name or child.path: child
            for child in trajectory["subagent_trajectories"]
        }
        self._embedded |= children
        agent, transcript = trajectory["agent"], self._transcript
        stage = agent["name"].name or "agent"
        copied: list[Message] = []
        told: list[Message] = []
        for step in trajectory["steps"]:
            source = step["source"].name
            parts = [
                *_reasoning(step),
                *blocks(step["message"]),
                *map(tool_call, step["tool_calls"]),
            ]
            results = [_result(r) for r in step["observation"]["results"] if r["content"]]
            if step["is_copied_context"].verdict:
                copied += [_message(source, parts), Message("tool", results)]
                continue
            if source == "agent":
                transcript.show(stage, copied)
                for message in told:
                    transcript.tell(message.role, message.text)
                self._call(stage, step, parts, agent)
                copied, told = [], []
                for result in results:
                    transcript.answer(stage, result)
            else:
                told.append(_message(source, parts + [Part("text", r.text) for r in results]))
            for result_node in step["observation"]["results"]:
                for reference in result_node["subagent_trajectory_ref"].one_or_many():
                    self._subagent(reference, file)
        # An embedded subagent that no step refers to still ran.
        for name in children:
            if name in self._embedded:
                self._trajectory(self._embedded.pop(name), file)
        for message in told:
            if message.role == "user":
                transcript.add("user", message.parts, "user")
            else:
                transcript.add(stage, message.parts, "tool")

    def _call(self, stage: str, step: Node, parts: list[Part], agent: Node) -> None:
        count, metrics = step["llm_call_count"].count, step["metrics"]
        if count == 0:
            self._transcript.add(stage, parts, "tool")
            return
        self._transcript.add(
            stage,
            parts,
            model=step["model_name"].name or agent["model_name"].name,
            cost=metrics["cost_usd"].number,
            llm_call_count=None if count == 1 else count,
            **tokens(metrics),
        )

    def _subagent(self, reference: Node, file: str) -> None:
        name, path = reference["trajectory_id"].name or "", reference["trajectory_path"]
        if name in self._embedded:
            self._trajectory(self._embedded.pop(name), file)
        elif not path:
            self._note(reference, f"no unread subagent has the trajectory_id {excerpt(name)}")
        elif found := self._open(path, file):
            self._trajectory(*found)

    def _open(self, reference: Node, file: str) -> tuple[Node, str] | None:
        path = resolve(reference.text, file, self._files)
        shown = excerpt(reference.text, 200)
        if path is None:
            self._note(reference, f"{shown} is not in the upload, so its steps are missing")
        elif path in self._opened:
            self._note(reference, f"{shown} is referred to again; it is read once")
        else:
            self._opened.add(path)
            try:
                value = Document(self._files[path]).first
            except (Unreadable, InvalidValue):
                value = None
            if is_trajectory(value):
                return Node(value, path), path
            self._note(reference, f"{shown} is not a readable trajectory, so its steps are missing")
        return None

    def _note(self, reference: Node, message: str) -> None:
        self.notes.append(Problem(self._file, storable(reference.path), storable(message), "note"))


def _message(source: str | None, parts: list[Part]) -> Message:
    if source == "agent":
        return Message("assistant", parts)
    return Message("system" if source == "system" else "user", parts)


def _reasoning(step: Node) -> Iterator[Part]:
    if step["reasoning_content"]:
        yield Part("reasoning", step["reasoning_content"].text)


def _result(result: Node) -> Part:
    return Part("tool_result", content_text(result["content"]), id=result["source_call_id"].name)


def _beyond_steps(totals: Node, calls: list[Json]) -> Json:
    """Totals may or may not include subagents, so they stand only where they exceed the steps."""
    counts = [totals["total_prompt_tokens"].count, totals["total_completion_tokens"].count]
    stated = {"tokens": recorded_sum(counts), "cost": totals["total_cost_usd"].number}
    summed = {
        "tokens": sum(call.get("tokens_in", 0) + call.get("tokens_out", 0) for call in calls),
        "cost": sum(call.get("cost", 0) for call in calls),
    }
    return {name: total for name, total in stated.items() if (total or 0) > summed[name] + 1e-9}
