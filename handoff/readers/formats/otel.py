"""OpenTelemetry traces in OTLP JSON: a trace is a chain, its innermost model spans the calls."""

from collections import defaultdict
from functools import partial

from handoff.readers.documents import Document
from handoff.readers.formats.nodes import Found, Node, contained, each_value, has, leading, peek
from handoff.readers.formats.otel_spans import exported_spans, parse_span
from handoff.readers.formats.spans import each_trace, trace_chain
from handoff.readers.results import Problem
from scoring.values import Json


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

    def gather(export: Node) -> Found:
        for node, service in exported_spans(export):
            if trace := Node(peek(node.value, "traceId")).name:
                traces[trace].append((node, service))
            else:
                yield Problem(file, node.path, "not a span with a traceId")

    def exports(root: Node) -> Found:
        for export in root.one_or_many():
            yield from contained(file, "", gather(export))

    def chain(trace: str) -> Json | None:
        return trace_chain([parse_span(node, service) for node, service in traces[trace]])

    yield from each_value(document, exports)
    yield from each_trace(file, ((trace, partial(chain, trace)) for trace in traces))
    if not traces:
        yield Problem(file, "", "holds no spans", "ignored")
