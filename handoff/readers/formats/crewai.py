"""CrewAI: a kickoff is a chain and its tasks are the stages, from its log file or its output."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from handoff.readers.documents import Document, require_unicode
from handoff.readers.formats.chat import Message, said, tokens, total_usage
from handoff.readers.formats.naming import label
from handoff.readers.formats.nodes import (
    Found,
    Node,
    each_record,
    has,
    has_results,
    head,
    leading,
    peek,
    records,
    sound,
)
from handoff.readers.formats.threads import Thread, session_chain
from handoff.readers.results import Entry, Problem
from scoring.values import Json

_TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
_TEXT_START = re.compile(rf'(?m)^(?={_TIME}: task_name=")')
_TEXT_ENTRY = re.compile(
    rf'(?s)(?P<timestamp>{_TIME}): task_name="(?P<task_name>.*?)", task="(?P<task>.*?)", '
    r'agent="(?P<agent>[^"]*)", status="(?P<status>\w+)"(?:, output="(?P<output>.*)")?\s*'
)
# A crew starts each task as soon as it has logged the one before.
_LONGEST_PAUSE = 10
_SAME_WORDS = 0.6
_NO_ENTRY = "not a whole entry of a CrewAI log"
_SPLIT = (
    "the log does not mark kickoffs; it was cut into {} wherever the crew paused or began again"
)


def recognises(document: Document) -> bool:
    first = head(document)
    return any(_is_entry(v) or _is_output(v) or _is_task(v) for v in first) and not any(
        has_results(value, {"expected_output"}) for value in first
    )


def recognises_text(start: str) -> bool:
    return bool(_TEXT_START.match(start))


def read(document: Document, _files: object) -> Found:
    file = document.source.path
    is_text = recognises_text(next(document.lines())[1])
    nodes = yield from sound(_text_entries(document) if is_text else records(document))
    convert: Callable[[Node], Json] = _output_chain
    if any(_is_task(node.value) for node in nodes):
        nodes = [Node({"tasks_output": [node.value for node in nodes]})]
    elif not any(_is_output(node.value) for node in nodes):
        yield from (Problem(file, n.path, _NO_ENTRY) for n in nodes if not _is_entry(n.value))
        kickoffs = _kickoffs([node for node in nodes if _is_entry(node.value)])
        nodes, convert = [Node(tasks, tasks[0].started.path) for tasks in kickoffs], _logged_chain
        if len(nodes) > 1:
            yield Problem(file, "", _SPLIT.format(len(nodes)), "note")
    for item in each_record(file, nodes, convert):
        if isinstance(item, Entry):
            item.data["id"] = f"{document.source.stem} {item.where}".strip()
        yield item


def _is_entry(value: Any) -> bool:
    return (
        has(value, "timestamp", "task", "agent", "status")
        and value.keys() <= {"timestamp", "task_name", "task", "agent", "status", "output"}
        and value["status"] in ("started", "completed")
        and bool(re.fullmatch(_TIME, str(value["timestamp"])))
    )


def _is_output(value: Any) -> bool:
    return any(has(task, "raw", "agent") for task in leading(peek(value, "tasks_output")))


def _is_task(value: Any) -> bool:
    """A task's output, bare or as the replay store keeps it."""
    task = peek(value, "output") if has(value, "task_id", "was_replayed") else value
    return has(task, "description", "raw", "agent", "output_format")


def _text_entries(document: Document) -> Iterator[Node | Problem]:
    line = 1
    for text in _TEXT_START.split("".join(map(require_unicode, document.all_lines()))):
        if entry := _TEXT_ENTRY.fullmatch(text):
            yield Node(entry.groupdict(), f"line {line}")
        elif text.strip():
            yield Problem(document.source.path, f"line {line}", _NO_ENTRY)
        line += text.count("\n")


@dataclass(slots=True)
class _Task:
    started: Node
    completed: Node | None = None


def _kickoffs(entries: list[Node]) -> list[list[_Task]]:
    """Every kickoff appends to the same log."""
    kickoffs: list[list[_Task]] = []
    latest = 0.0
    for entry in entries:
        tasks = kickoffs[-1] if kickoffs else []
        time = entry["timestamp"].time or 0
        waiting = [task for task in tasks if task.completed is None]
        if entry["status"].value == "completed" and waiting:
            same = (task for task in waiting if task.started["task"].value == entry["task"].value)
            next(same, waiting[0]).completed = entry
        else:
            task = _Task(entry, entry if entry["status"].value == "completed" else None)
            paused = task.completed is None and time - latest > _LONGEST_PAUSE
            if not tasks or paused or _is_again(tasks[0].started, entry):
                kickoffs.append([task])
            else:
                tasks.append(task)
        latest = time
    return kickoffs


def _is_again(first: Node, entry: Node) -> bool:
    """Whether this is the first task once more, perhaps with other inputs in its description."""
    if first["task"].text == entry["task"].text:
        return True
    if _name(first) or _name(entry):
        return _name(first) == _name(entry)
    words, others = (set(node["task"].text.split()) for node in (first, entry))
    alike = len(words & others) >= _SAME_WORDS * max(len(words), len(others))
    return alike and first["agent"].name == entry["agent"].name


def _name(entry: Node) -> str | None:
    name = entry["task_name"].name
    return None if name in ("None", entry["task"].name) else name


def _logged_chain(kickoff: Node) -> Json:
    tasks: list[_Task] = kickoff.value
    done = [
        {
            "description": task.started["task"].value,
            "name": _name(task.started),
            # Under a manager, a task starts in the manager's name.
            "agent": (task.started if ended["agent"].name == "None" else ended)["agent"].value,
            # Early versions log the output as the task.
            "raw": ended[
                "output" if ended.fields.keys() & {"output", "task_name"} else "task"
            ].value,
        }
        for task in tasks
        if (ended := task.completed)
    ]
    chain = _output_chain(Node({"tasks_output": done})) if done else {"calls": []}
    return chain | {
        "task": label(tasks[0].started["task"].text),
        "error": "a task started and never completed" if len(done) < len(tasks) else None,
    }


def _output_chain(output: Node) -> Json:
    messages: list[Message] = []
    before = None
    for number, stored in enumerate(output["tasks_output"], 1):
        task = stored["output"] or stored
        agent = task["agent"].name or "agent"
        # An agent's next task is a stage of its own: one task's output is handed to the next.
        stage = f"{agent}: {label(task['name'].name) or number}" if agent == before else agent
        answer = task["raw"] or task.first("json_dict", "pydantic")
        messages += [said("user", task["description"].text), said("assistant", answer.text, stage)]
        before = agent
    used = total_usage(tokens(output["token_usage"]))
    return session_chain([Thread(messages)]) | {"total_usage": used}
