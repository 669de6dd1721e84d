"""Langfuse: a trace is a chain, from whichever files hold it, its observations and its scores."""

import re
from collections import defaultdict
from statistics import fmean
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.formats.chat import tokens
from handoff.readers.formats.nodes import (
    Found,
    Node,
    has,
    has_cased,
    has_results,
    head,
    leading,
    records,
)
from handoff.readers.formats.observed import (
    each_observed,
    observed_chain,
    observed_span,
    own_labels,
)
from handoff.readers.formats.related import Files, Keyed, among, companion, runs
from handoff.readers.formats.spans import Kind, Span, elapsed_ms
from handoff.readers.results import Problem
from scoring.values import Json

_KINDS: dict[str, Kind] = {
    "GENERATION": "model",
    "AGENT": "agent",
    "TOOL": "tool",
    "EVALUATOR": "grader",
    **dict.fromkeys(["SPAN", "CHAIN"], "step"),
    **dict.fromkeys(["EVENT", "RETRIEVER", "EMBEDDING", "GUARDRAIL"], "other"),
}
_LISTS = ("data", "traces", "trace", "observations", "scores")
# A boolean score of any other name, such as "toxic", may be bad news when it is true.
_VERDICT = re.compile(
    r"(is[_ -]?)?(pass(ed)?|correct(ness)?|success|accura(te|cy)|exact[_ -]match)", re.I
)


def recognises(document: Document) -> bool:
    return _holds(document, ("observation", "trace", "score"))


def read(document: Document, files: Files) -> Found:
    if _has_traces(document) or among(files, _has_traces):
        found = runs(document, files, recognises, _keyed)
        yield from each_observed(document.source.path, found, _chain)
    else:
        yield companion(document, files, _has_traces, "Langfuse's scores of traces")


def _has_traces(document: Document) -> bool:
    return _holds(document, ("observation", "trace"))


def _holds(document: Document, kinds: tuple[str, ...]) -> bool:
    def holds(value: Any, depth: int) -> bool:
        if not has(value) or has_results(value, {"scores", "scores_avg", "score_categories"}):
            return False
        return _kind(value) in kinds or (
            depth > 0
            and any(holds(item, depth - 1) for key in _LISTS for item in leading(value.get(key)))
        )

    return any(holds(value, 2) for value in head(document))


def _kind(value: Any) -> str | None:
    if has_cased(value, "id", "trace_id", "start_time") and str(value.get("type")) in _KINDS:
        return "observation"
    if has_cased(value, "id", "trace_id", "name", "data_type", "source"):
        return "score"
    marked = any(has_cased(value, key) for key in ("html_path", "bookmarked"))
    return "trace" if marked and has(value, "id", "timestamp", "name") else None


def _keyed(document: Document) -> Keyed:
    """Traces, observations and scores, as `(kind, value)`, however an export nests them."""

    def walk(node: Node, key: str, trace: str | None) -> Keyed:
        if not has(node.value):
            # A list of traces gives its observations and scores by id alone.
            if not (trace and isinstance(node.value, str)):
                yield Problem(document.source.path, node.path, "not an object")
            return
        kind = _kind(node.value) or {"observations": "observation", "scores": "score"}.get(key)
        inner = next(iter(leading(node["observations"].value)), None)
        if kind is None and node["id"] and (key == "trace" or _kind(inner) == "observation"):
            kind = "trace"
        if kind:
            trace = (node["id"] if kind == "trace" else node.cased("trace_id")).name or trace
            if trace:
                yield trace, Node((kind, node.value), node.path)
        elif not node.fields.keys() & _LISTS:
            yield Problem(document.source.path, node.path, "not a trace, observation or score")
        for name in _LISTS if kind in (None, "trace") else ():
            for item in node[name].one_or_many():
                yield from walk(item, name, trace)

    for record in records(document):
        yield from [record] if isinstance(record, Problem) else walk(record, "", None)


def _chain(found: list[Node]) -> Json | None:
    merged: defaultdict[str, dict[str, Node]] = defaultdict(dict)
    for node in found:
        kind, value = node.value
        name = Node(value)["id"].name or node.path
        known = merged[kind].get(name, Node({})).fields
        merged[kind][name] = Node(known | Node(value).keep(*value), node.path)
    observations = list(merged["observation"].values())
    roots = [node for node in observations if not node.cased("parent_observation_id")]
    root = roots[0] if roots else Node(None)
    trace = next(iter(merged["trace"].values()), root)
    spans = list(map(_span, observations))
    chain = observed_chain(
        spans, trace["input"] or root["input"], trace["output"] or root["output"], _error(root)
    )
    if chain is None:
        return None
    labels = own_labels(trace["metadata"].decoded())
    labels["factors"] |= trace.keep("release", "version")
    return {
        **chain,
        "condition": trace.cased("trace_name", "name").name,
        **labels,
        **_scores(list(merged["score"].values())),
        **trace.keep("tags", "sessionId", "session_id"),
    }


def _span(node: Node) -> Span:
    start, end = node.cased("start_time").time, node.cased("end_time").time
    cost = node.cased("cost_details").decoded()["total"] or node.cased(
        "total_cost", "calculated_total_cost"
    )
    span = Span(
        id=node["id"].name,
        parent=node.cased("parent_observation_id").name,
        kind=_KINDS.get(node["type"].text, "model" if node["model"] else "other"),
        name=node["name"].name,
        start=start or 0,
        latency_ms=elapsed_ms(start, end),
        error=_error(node),
        fields={
            "model": node.cased("model", "provided_model_name").name,
            "cost": cost.number or None,
            **_tokens(node),
        },
    )
    return observed_span(span, node["input"], node["output"], node["metadata"].decoded())


def _error(node: Node) -> str | None:
    failed = node["level"].value == "ERROR"
    return node.cased("status_message").text or "an observation failed" if failed else None


def _tokens(node: Node) -> Json:
    """Cached and reasoning tokens are counted beside `input` and `output`, or else within them."""
    usage = node.cased("usage_details").decoded() or node["usage"]
    if usage["unit"].name not in (None, "TOKENS"):
        return {}
    if not usage.keep("input", "output"):
        return tokens(usage) or tokens(node)
    plain = [usage[side].count or 0 for side in ("input", "output")]
    summed = [
        sum(
            part.count or 0
            for key, part in usage.items()
            if side in key and "cost" not in key.lower()
        )
        for side in ("input", "output")
    ]
    total = usage["total"].count
    read, written = plain if total and sum(summed) > total else summed
    return tokens(Node({"prompt": read, "completion": written, "total": total}))


def _scores(scores: list[Node]) -> Json:
    """Several scores of one name, by several raters or on several observations, are averaged."""
    values, verdicts = defaultdict(list), set()
    for score in scores:
        name, kind = score["name"].text, score.cased("data_type").name
        if kind in (None, "NUMERIC", "BOOLEAN") and isinstance(score["value"].value, int | float):
            values[name].append(Node(score["value"].value + 0, score.path).number or 0)
            if kind == "BOOLEAN" and _VERDICT.fullmatch(name):
                verdicts.add(name)
    return {
        "scores": {name: fmean(found) for name, found in values.items()},
        "checks": [{"name": name, "claimed": all(values[name])} for name in sorted(verdicts)],
    }
