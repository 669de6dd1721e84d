"""What Langfuse and LangSmith share: spans that a program named, with whatever it passed them."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from handoff.readers.formats.chat import Part, content_text, said
from handoff.readers.formats.naming import label
from handoff.readers.formats.nodes import Found, Node, has, peek
from handoff.readers.formats.payloads import conversation, reply, request
from handoff.readers.formats.spans import Kind, Span, each_trace, trace_chain
from handoff.readers.formats.threads import Thread, session_chain
from handoff.readers.results import Problem
from scoring.values import Json

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# A name made of these words alone is a library's plumbing, and no stage.
_PLUMBING_WORDS = """
a acall agent ai anthropic api assistant async azure bedrock call chain chat claude client
completion completions content create do executor gemini generate generation get google graph
invoke lang langchain litellm llm message messages model node ollama open openai parse query
request response responses run span start step stream text tools turn vertex
"""
_PLUMBING = set(_PLUMBING_WORDS.split())
_LIBRARY_NAME = re.compile(r"Runnable|Chat[A-Z]|\w*Middleware|__|<")
_WRAPPED_AGENT = re.compile(r"agent_run \[(.+)\]|invoke_agent (.+)|(.+)\._execute_core")
_NO_CALLS = "some traces record no model call, so each shows only its own input and output"


def observed_span(span: Span, sent: Node, answer: Node, metadata: Node) -> Span:
    """Completes a span whose `kind`, times and `fields` its format has set."""
    name = span.name or ""
    wrapped = _WRAPPED_AGENT.fullmatch(name)
    if wrapped and span.kind != "model":
        span.kind, span.name = "agent", next(filter(None, wrapped.groups()))
    elif span.kind in ("agent", "step"):
        span.kind = _kind_of_step(span.kind, name, metadata)
    if span.kind == "model":
        span.sent = request(sent)
        if answer.value is not None:
            message = reply(answer)
            span.reply = message.parts
            stated = {key: value for key, value in span.fields.items() if value is not None}
            span.fields = message.fields | stated
        if not _is_plumbing(name) and name not in (span.fields.get("model") or ""):
            span.agent = name
    elif span.kind == "agent" and peek(answer.value, "content", "role") == "model":
        span.reply, span.fields = reply(answer).parts, {}
    elif span.kind == "tool":
        span.tool, span.result = _tool_run(name.removeprefix("execute_tool "), sent, answer)
    return span


def each_observed(
    file: str,
    found: Iterable[tuple[str, list[Node]] | Problem],
    convert: Callable[[list[Node]], Json | None],
) -> Found:
    traces, summarised = [], False
    for item in found:
        if isinstance(item, Problem):
            yield item
        else:
            traces.append((item[0], partial(convert, item[1])))
    for entry in each_trace(file, traces):
        if not isinstance(entry, Problem):
            summarised |= entry.data.pop("summarised", False)
        yield entry
    if summarised:
        yield Problem(file, "", _NO_CALLS, "note")


def observed_chain(spans: list[Span], sent: Node, answer: Node, error: str | None) -> Json | None:
    """Where no model call was exported, the trace's own input and output are all that is known."""
    if chain := trace_chain(spans):
        return chain | {"task": chain["task"] or label(sent.text)}
    if not answer and not (error and sent):
        return None
    asked, history = request(sent), conversation(answer.decoded())
    # A graph's output is its whole conversation.
    if not any(message.role == "user" for message in history):
        history = [*(said("user", m.text) for m in asked), *(history or [reply(answer)])]
    return session_chain([Thread(history, "model")]) | {"error": error, "summarised": True}


def own_labels(metadata: Node) -> Json:
    """Of a trace's metadata, what an experiment would label it with."""
    found = Node(metadata.value if has(metadata.value) else None)
    return {"factors": found.keep("variant", "arm"), **found.keep("condition", "repeat")}


def _kind_of_step(kind: Kind, name: str, metadata: Node) -> Kind:
    if _is_plumbing(name):
        return "other"
    named = (peek(metadata.value, key) for key in ("langgraph_node", "lc_agent_name"))
    return "agent" if name in named else kind


def _is_plumbing(name: str) -> bool:
    words = {word.lower() for word in _WORD.findall(name)}
    # "agent_a" and "step 2" tell two stages apart; a name in another script has no such words.
    if not name.isascii() or re.fullmatch(r"(?i)(agent|stage|hop)[ _-]?[a-z\d]", name):
        return False
    return words <= _PLUMBING or bool(_LIBRARY_NAME.match(name))


def _tool_run(name: str, sent: Node, answer: Node) -> tuple[Part, str | None]:
    if has(answer.value, "output") and len(answer.value) == 1:
        answer = answer["output"]
    answer = answer["kwargs"] if has(answer.value, "lc", "kwargs") else answer
    call = answer["tool_call_id"].name if has(answer.value, "tool_call_id") else None
    result = answer["content"] if call else answer
    text = None if result.value is None else content_text(result)
    return Part("tool_call", sent.text, name, call), text
