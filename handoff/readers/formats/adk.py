"""Google ADK: a session is a chain and its events' authors are the stages."""

from collections.abc import Iterator
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.formats.chat import Message, Part, blocks, said, tokens
from handoff.readers.formats.nodes import (
    Found,
    Node,
    each_record,
    each_value,
    has,
    has_cased,
    has_results,
    head,
    leading,
    peek,
    records,
    sound,
)
from handoff.readers.formats.related import Files, companion
from handoff.readers.formats.threads import Thread, session_chain
from scoring.values import Json

_VERDICTS = {"1": True, "PASSED": True, "2": False, "FAILED": False}


def recognises(document: Document) -> bool:
    return any(_is_session(v) or _is_event(v) or _is_evaluation(v) for v in head(document))


def recognises_companion(document: Document) -> bool:
    return has_cased(document.first, "eval_set_id", "eval_cases")


def read_companion(document: Document, files: Files) -> Found:
    yield companion(document, files, recognises, "an ADK eval set, with the expected replies")


def read(document: Document, _files: object) -> Found:
    file = document.source.path
    if any(map(_is_event, head(document))):
        events = yield from sound(records(document))
        session = Node({"id": document.source.stem, "events": [event.value for event in events]})
        yield from each_record(file, [session], _session_chain)
        return

    def chains(root: Node) -> Found:
        if _is_evaluation(root.value):
            return each_record(file, root.decoded().cased("eval_case_results"), _case_chain)
        return each_record(file, root.one_or_many(), _session_chain)

    yield from each_value(document, chains)


def _is_event(value: Any) -> bool:
    marked = has_cased(value, "author", "invocation_id") and value.keys() & {"actions", "content"}
    body, added = peek(value, "content"), has_results(value, {"logprobs_result"})
    return bool(marked) and (body is None or has(body, "parts")) and not added


def _is_session(value: Any) -> bool:
    events = peek(value, "events")
    return (
        isinstance(events, list) and any(map(_is_event, leading(events))) and not has_results(value)
    )


def _is_evaluation(value: Any) -> bool:
    """Some versions write a result's JSON inside a JSON string."""
    return has_cased(Node(value).decoded().value, "eval_set_result_id", "eval_case_results")


def _session_chain(session: Node) -> Json:
    thread = Thread(message for event in session["events"] for message in _messages(event))
    labels = {"id": session["id"].name, "condition": session.cased("app_name").name}
    return session_chain([thread]) | labels


def _messages(event: Node) -> Iterator[Message]:
    """A streamed reply's pieces are left out: the event after them has it whole."""
    author = event["author"].name
    summary = event["actions"]["compaction"].cased("compacted_content")
    if summary:
        yield Message("summary", list(blocks(summary["parts"])))
    if summary or event["partial"]:
        return
    parts = list(blocks(event["content"]["parts"]))
    if heard := event.cased("input_transcription")["text"]:
        yield said("user", heard.text)
    if spoken := event.cased("output_transcription")["text"]:
        parts.append(Part("text", spoken.text))
    error = event.cased("error_message", "error_code").name
    if author == "user" or (parts and all(part.kind == "tool_result" for part in parts)):
        yield Message("user" if author == "user" else "tool", parts)
    elif parts or error:
        fields = {"model": event.cased("model_version").name, "error": None if parts else error}
        yield Message("assistant", parts, author, fields | tokens(event.cased("usage_metadata")))
    elif event["output"]:
        yield said("framework", event["output"].text, author)


def _case_chain(case: Node) -> Json:
    session = case.cased("session_details")
    if not session["events"]:
        turns = case.cased("eval_metric_result_per_invocation")
        events = [event for turn in turns for event in _events(turn.cased("actual_invocation"))]
        session = Node({"events": events})
    chain = _session_chain(session) if session["events"] else {"calls": []}
    metrics = {m.cased("metric_name").text: m for m in case.cased("overall_eval_metric_results")}
    claims = {name: _VERDICTS.get(m.cased("eval_status").text) for name, m in metrics.items()}
    passed = _VERDICTS.get(case.cased("final_eval_status").text)
    return chain | {
        "id": case.cased("session_id").name,
        "task": "/".join(
            filter(None, [case.cased(key).name for key in ("eval_set_id", "eval_id")])
        ),
        "repeat": case.cased("repetition_index").name,
        # ADK counts a case whose inference crashed as failed.
        "error": chain.get("error") if chain["calls"] else "the case has no events",
        "checks": [
            {"name": n, "claimed": claim} for n, claim in claims.items() if claim is not None
        ],
        "claimed": {} if passed is None else {"passed": passed},
        "scores": {name: metric["score"].number for name, metric in metrics.items()},
    }


def _events(invocation: Node) -> list[Json]:
    """What an evaluation keeps of a turn where it has no session."""
    between = list(invocation.cased("intermediate_data").cased("invocation_events"))
    final = invocation.cased("final_response")
    author = between[-1]["author"].name if between else "agent"
    repeated = between and between[-1]["content"].value == final.value
    return [
        {"author": "user", "content": invocation.cased("user_content").value},
        *(event.fields for event in between),
        *([] if repeated else [{"author": author, "content": final.value}]),
    ]
