"""Who&When: a team's history, with the step at which its annotators say that it went wrong."""

from functools import partial
from pathlib import PurePosixPath

from handoff.readers.documents import Document
from handoff.readers.formats.labels import label
from handoff.readers.formats.messages import is_code_executor
from handoff.readers.formats.nodes import Found, Json, Node, each_record, each_value, has, leading
from handoff.readers.results import Entry, Problem
from scoring.records import Author
from scoring.values import excerpt, storable


def recognises(document: Document) -> bool:
    runs = leading(document.first)
    return any(has(run, "history", "mistake_agent", "mistake_step") for run in runs)


def read(document: Document, _files: object) -> Found:
    file = document.source.path
    # The folder is all that tells one team from another.
    convert = partial(_chain, condition=PurePosixPath(file).parent.name)
    for item in each_value(document, lambda root: each_record(file, root.one_or_many(), convert)):
        yield item
        if isinstance(item, Entry) and (doubt := _doubt(item.data)):
            yield Problem(file, item.where, doubt, "note")


def _chain(run: Node, condition: str) -> Json:
    calls = [_call(step) for step in run["history"]]
    position = run["mistake_step"].count
    if position is not None and position < len(calls):
        calls[position]["blame"] = run["mistake_reason"].text or "labelled as the failing step"
    return {
        "id": run["question_ID"].name,
        "task": label(run.first("question", "question_ID").text),
        "condition": condition,
        "calls": calls,
        "claimed": {"passed": run.first("is_correct", "is_corrected").verdict},
        **run.keep("question", "ground_truth", "level"),
        **run.keep("mistake_agent", "mistake_step", "mistake_type"),
        **({} if any("blame" in call for call in calls) else run.keep("mistake_reason")),
    }


def _call(step: Node) -> Json:
    """Without a `name`, the role is the speaker and what it does: "Lead (-> Coder)"."""
    speaker, _, doing = step.first("name", "role").text.partition(" (")
    author: Author = "model"
    if speaker == "human":
        author = "user"
    elif is_code_executor(speaker) or doing.startswith("termination"):
        author = "tool"
    return {
        "stage": speaker,
        "role": doing.removesuffix(")"),
        "written_by": author,
        "output": step["content"].text,
    }


def _doubt(chain: Json) -> str | None:
    speaker = next((call["stage"] for call in chain["calls"] if "blame" in call), None)
    agent = Node(chain.get("mistake_agent")).text
    if speaker is None:
        return "mistake_step is not a step of the history" if "mistake_step" in chain else None
    if agent and agent.lower() != speaker.lower():
        names = [storable(excerpt(name)) for name in (agent, speaker)]
        return "the label blames {}, but its step is {}'s".format(*names)
    return None
