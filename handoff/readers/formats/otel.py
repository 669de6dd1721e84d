"""OpenTelemetry traces in OTLP JSON: a trace is a chain, its innermost model spans the calls."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from handoff.readers.documents import Document
from handoff.readers.formats.labels import label
from handoff.readers.formats.nodes import (
    Found,
    Json,
    Node,
    contained,
    each_value,
    has,
    leading,
    peek,
)
from handoff.readers.formats.otel_spans import Span, exported_spans
from handoff.readers.formats.transcript import Transcript
from handoff.readers.results import Entry, Problem
from scoring.values import InvalidValue, excerpt


@dataclass(slots=True)
class _Place:
    """A span's nearest agent, and the model span that wraps it with no agent or tool between."""

    root: Span
    agent: str | None = None
    wrapper: Span | None = None


def recognises(document: Document) -> bool:
    for export in leading(document.first):
        export = peek(export, "trace") or export
        batches = peek(export, "resourceSpans") or peek(export, "batches")
        for batch in leading(batches):
            if has(batch, "scopeSpans") or has(batch, "instrumentationLibrarySpans"):
                return True
    return False


def read(document: Document, _files: object) -> Found:
    """A trace may be spread over all of a file's exports, so chains come once all are read."""
    file = document.source.path
    traces: defaultdict[str, list[tuple[Node, str | None]]] = defaultdict(list)
    without_calls = []

    def gather(export: Node) -> Found:
        for node, service in exported_spans(export):
            if trace := Node(peek(node.value, "traceId")).name:
                traces[trace].append((node, service))
            else:
                yield Problem(file, node.path, "not a span with a traceId")

    def exports(root: Node) -> Found:
        for export in root.one_or_many():
            yield from contained(file, "", gather(export))

    def convert(trace: str, where: str) -> Found:
        chain = _chain([Span(node, service) for node, service in traces[trace]])
        if chain:
            yield Entry(chain | {"id": trace}, where)
        else:
            without_calls.append(trace)

    yield from each_value(document, exports)
    for trace in traces:
        where = f"trace {excerpt(trace)}"
        yield from contained(file, where, convert(trace, where))
    if without_calls or not traces:
        message = f"{len(without_calls):,} of {len(traces):,} traces hold no model call"
        yield Problem(file, "", message, "note" if len(traces) > len(without_calls) else "ignored")


def _chain(found: list[Span]) -> Json | None:
    # An exporter that retries sends a span twice.
    unique = {span.id or position: span for position, span in enumerate(found)}
    places = _places(list(unique.values()))
    inner = Counter(place.wrapper for span, place in places.items() if span.kind == "model")
    # Where layers of instrumentation report one call, each may know what the others do not.
    for span, place in places.items():
        if span.kind == "model" and place.wrapper and inner[place.wrapper] == 1:
            known = place.wrapper.attributes.fields | span.attributes.fields
            span.attributes = Node(known, span.attributes.path)
    transcript = Transcript()
    calls = []
    stage = "model"
    for span in sorted(places, key=lambda span: span.start):
        if span.kind == "model" and not inner[span]:
            stage = places[span].agent or span.agent_name or "model"
            transcript.show(stage, span.sent(), failed=bool(span.error))
            fields: Json = {"model": span.model, "latency_ms": span.latency_ms, "error": span.error}
            transcript.add(stage, span.reply(), **fields, **span.usage())
            calls.append(span)
        elif span.kind == "tool":
            call, result = span.tool_run()
            transcript.run_tool(places[span].agent or stage, call, result, span.name)
    if not calls:
        return None
    return {
        "task": label(transcript.first_request),
        "condition": calls[0].service,
        "calls": transcript.calls,
        "error": places[calls[-1]].root.error or calls[-1].error,
    }


def _places(spans: list[Span]) -> dict[Span, _Place]:
    """Parents before their children. A span whose parent was not exported is a root."""
    ids = {span.id for span in spans} - {None}
    children = defaultdict(list)
    for span in spans:
        children[span.parent if span.parent in ids else None].append(span)
    pending = [(span, _Place(span)) for span in reversed(children.pop(None, []))]
    places = {}
    while pending:
        span, place = pending.pop()
        places[span] = place
        if span.kind == "agent":
            place = _Place(place.root, span.agent_name or span.name)
        elif span.kind != "other":
            place = _Place(place.root, place.agent, span if span.kind == "model" else None)
        pending += [(child, place) for child in reversed(children.pop(span.id, []))]
    if children:
        name = excerpt(str(next(iter(children))))
        raise InvalidValue(f"the parents of span {name} form a cycle")
    return places
