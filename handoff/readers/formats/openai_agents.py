"""OpenAI's responses, and the Agents SDK's saved runs and traces. Bare items are a message list."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.formats.chat import Part, said, tokens, total_usage
from handoff.readers.formats.items import parse_item
from handoff.readers.formats.nodes import (
    Found,
    Node,
    each_record,
    has,
    has_cased,
    has_results,
    head,
    peek,
    records,
    sound,
)
from handoff.readers.formats.observed import each_observed, own_labels
from handoff.readers.formats.payloads import reply, request
from handoff.readers.formats.related import Files, Keyed, runs
from handoff.readers.formats.spans import Kind, Span, elapsed_ms, trace_chain
from handoff.readers.formats.threads import Thread, each_session, session_chain
from handoff.readers.results import Problem
from scoring.values import Json

_KINDS: dict[str, Kind] = {
    "agent": "agent",
    "function": "tool",
    "generation": "model",
    "response": "model",
}


def recognises_responses(document: Document) -> bool:
    first = head(document)
    return bool(first) and _is_response(first[0]) and not any(map(has_results, first))


def read_responses(document: Document, _files: object) -> Found:
    """A response joins the chain of its `previous_response_id`. A second reply to one branches."""
    file = document.source.path
    responses: list[Node] = []
    for record in records(document):
        if isinstance(record, Problem):
            yield record
        elif _is_response(record.value):
            responses.append(record)
        else:
            yield Problem(file, record.path, "not a response")
    chains: list[tuple[str, list[Node]]] = []
    ends: dict[str, list[Node]] = {}
    for response in responses:
        chain = ends.pop(response["previous_response_id"].text, None)
        if chain is None:
            chains.append((response["id"].text, chain := []))
        chain.append(response)
        ends[response["id"].text or response.path] = chain
    yield from each_session(file, chains, _responses_chain)


def recognises_run(document: Document) -> bool:
    return any(_is_state(v) or _is_run_item(v) for v in head(document))


def read_run(document: Document, _files: object) -> Found:
    file = document.source.path
    states = yield from sound(records(document))
    if not any(_is_state(state.value) for state in states):
        states = [Node({"generated_items": [item.value for item in states]})]
    for state in states:
        name = f"{document.source.stem} {state.path}".strip()
        yield from each_record(file, [state], partial(_run_chain, name=name))


def recognises_traces(document: Document) -> bool:
    found = [
        v for value in head(document) for v in Node(peek(value, "data") or value).one_or_many()[:5]
    ]
    return any(_trace_of(node.value) for node in found)


def read_traces(document: Document, files: Files) -> Found:
    found = runs(document, files, recognises_traces, _keyed)
    return each_observed(document.source.path, found, _trace_chain)


def _is_response(value: Any) -> bool:
    return peek(value, "object") == "response" and isinstance(value.get("output"), list)


def _responses_chain(responses: list[Node]) -> Iterator[Json]:
    thread = Thread()
    for response in responses:
        told = request(Node(response.keep("instructions", "input"))) if response["input"] else []
        for message in told:
            thread.add(said("user", message.text) if message.role == "assistant" else message)
        answer = reply(response)
        answer.fields["error"] = response["error"]["message"].name
        thread.add(answer)
    yield session_chain([thread]) | own_labels(responses[0]["metadata"])


def _is_state(value: Any) -> bool:
    return has(value, "$schemaVersion") and has_cased(value, "original_input", "generated_items")


def _is_run_item(value: Any) -> bool:
    return (
        has_cased(value, "type", "raw_item")
        and str(value["type"]).endswith("_item")
        and not has_results(value)
    )


def _run_chain(state: Node, name: str) -> Json:
    thread = Thread(request(state.cased("original_input")))
    given = len(thread.messages)
    for item in state.cased("session_items") or state.cased("generated_items"):
        if item["type"].value == "tool_approval_item":
            continue
        message = parse_item(item.cased("raw_item"), "assistant")
        agent = item["agent"]
        message.speaker = (agent["name"] if has(agent.value) else agent).name
        thread.add(message)
    replies = [message for message in thread.messages[given:] if message.role == "assistant"]
    used = [tokens(response["usage"]) for response in state.cased("model_responses")]
    if len(used) == len(replies):
        for message, counts in zip(replies, used, strict=True):
            message.fields |= counts
    return session_chain([thread]) | {"id": name, "total_usage": total_usage(*used)}


def _trace_of(value: Any) -> str | None:
    if peek(value, "object") == "trace.span" and has(value, "span_data"):
        return Node(value)["trace_id"].name
    if peek(value, "object") == "trace" and has(value, "workflow_name"):
        return Node(value)["id"].name
    return None


def _keyed(document: Document) -> Keyed:
    for record in records(document):
        if isinstance(record, Problem):
            yield record
            continue
        for node in record["data"].one_or_many() if has(record.value, "data") else [record]:
            if trace := _trace_of(node.value):
                yield trace, node
            else:
                yield Problem(document.source.path, node.path, "not a trace or span")


def _trace_chain(found: list[Node]) -> Json | None:
    trace = next((node for node in found if node["object"].value == "trace"), Node(None))
    chain = trace_chain([_span(node) for node in found if node["span_data"]])
    if chain is None:
        return None
    return chain | {"condition": trace["workflow_name"].name} | own_labels(trace["metadata"])


def _span(node: Node) -> Span:
    data = node["span_data"]
    start, end = node["started_at"].time, node["ended_at"].time
    span = Span(
        id=node["id"].name,
        parent=node["parent_id"].name,
        kind=_KINDS.get(data["type"].text, "other"),
        name=data["name"].name,
        start=start or 0,
        latency_ms=elapsed_ms(start, end),
        error=node["error"]["message"].name,
    )
    if span.kind == "model":
        span.sent = request(data["input"])
        span.fields = {"model": data["model"].name, **tokens(data["usage"])}
        # A streamed reply is stored as a list of one response.
        listed = data["output"].one_or_many()
        if answer := (listed[0] if len(listed) == 1 else data["output"]) or data["response"]:
            span.reply = reply(answer).parts
    elif span.kind == "tool":
        span.tool = Part("tool_call", data["input"].text, span.name)
        span.result = data["output"].text
    return span
