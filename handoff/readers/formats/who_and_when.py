"""Who&When: a team's history, with the step at which its annotators say that it went wrong.

The format is only a shape, so a mapping reads it.
"""

from handoff.readers.documents import Document
from handoff.readers.formats.naming import label
from handoff.readers.formats.nodes import Found, has, leading
from handoff.readers.mapping.reader import MappedReader
from handoff.readers.results import Entry, Problem
from scoring.values import Json, as_name, excerpt

# Without a `name`, the role is the speaker and what it does: "Lead (-> Coder)".
MAPPING = {
    "id": "question_ID",
    "condition": "path()[-2]",
    "claimed": {"passed": "not_null(is_correct, is_corrected)"},
    "stages": {
        "each": "history",
        "name_from": "name || extract(role, '^([^(]*)')",
        "role": "extract(role, '[(](.*)[)]')",
        "output": "content",
        "written_by": "if(role == 'human', 'user',"
        " if(extract(name || role, '(?i)(^computer_?terminal$|[(]termination)'), 'tool', 'model'))",
        "blame": "if(index() == to_number(record().mistake_step),"
        " record().mistake_reason || 'labelled as the failing step', `null`)",
    },
}


def recognises(document: Document) -> bool:
    runs = leading(document.first)
    return any(has(run, "history", "mistake_agent", "mistake_step") for run in runs)


def read(document: Document, _files: object) -> Found:
    for item in MappedReader(MAPPING).read(document):
        if isinstance(item, Entry):
            question = item.data.get("question")
            item.data["task"] = label(question) if isinstance(question, str) else item.data["id"]
            if doubt := _doubt(item.data):
                yield Problem(document.source.path, item.where, doubt, "note")
        yield item


def _doubt(chain: Json) -> str | None:
    blamed = [call["stage"] for call in chain["calls"] if call["blame"]]
    if not blamed:
        return "mistake_step is not a step of the history"
    names = [chain.get("mistake_agent"), blamed[0]]
    agent, speaker = (excerpt(as_name(n) or "") if isinstance(n, str) else "" for n in names)
    if agent and agent.lower() != speaker.lower():
        return f"the label blames {agent}, but its step is {speaker}'s"
    return None
