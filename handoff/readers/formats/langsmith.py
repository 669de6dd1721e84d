"""LangSmith runs: a trace is a chain, from flat lists, trees, or a run's start and updates."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.formats.chat import tokens, total_usage
from handoff.readers.formats.nodes import (
    Found,
    Node,
    has,
    has_results,
    head,
    leading,
    peek,
    records,
    sound,
)
from handoff.readers.formats.observed import (
    each_observed,
    observed_chain,
    observed_span,
    own_labels,
)
from handoff.readers.formats.related import Files, Keyed, runs
from handoff.readers.formats.spans import Kind, Span, elapsed_ms
from handoff.readers.results import Problem
from scoring.values import Json

_KINDS: dict[str, Kind] = {
    "llm": "model",
    "chain": "step",
    "tool": "tool",
    **dict.fromkeys(["retriever", "embedding", "prompt", "parser"], "other"),
}
_LISTS = ("runs", "items", "post", "patch", "child_runs")
_PLACES = {"parent_run_id", "parent_run_ids", "child_runs"}


def recognises(document: Document) -> bool:
    for value in head(document):
        listed = [] if has_results(value) else [r for k in _LISTS for r in leading(peek(value, k))]
        if any(map(_is_run, [value, *listed])):
            return True
    return False


def read(document: Document, files: Files) -> Found:
    return each_observed(document.source.path, runs(document, files, recognises, _keyed), _chain)


def _is_run(value: Any) -> bool:
    if not (has(value, "id") or has(value, "run_id")) or has_results(value):
        return False
    placed = has(value, "inputs", "start_time") or value.keys() & _PLACES
    typed = has(value, "name") and str(value.get("run_type")).lower() in _KINDS
    return has(value, "trace_id", "dotted_order") or (typed and bool(placed))


def _keyed(document: Document) -> Keyed:
    """A run that names no trace is in its parent's. An update may name nothing but its run."""
    listed = yield from sound(_runs(document))
    parents = {_id(run): run["parent_run_id"].text for run in listed if run["parent_run_id"]}
    traces = {_id(run): run["trace_id"].text for run in listed if run["trace_id"]}
    for run in listed:
        name, passed = _id(run), set()
        while name not in traces and name in parents and name not in passed:
            passed.add(name)
            name = parents[name]
        traces |= dict.fromkeys(passed, traces.get(name, name))
        yield traces.get(name, name), run


def _runs(document: Document) -> Iterator[Node | Problem]:
    """Every run, however an export nests them, with its parent filled in."""
    pending = [(record, "") for record in records(document)][::-1]
    while pending:
        node, above = pending.pop()
        if isinstance(node, Problem):
            yield node
            continue
        run = node if has(node.value) else Node(None)
        inner = [child for key in _LISTS for child in run[key].one_or_many()]
        is_run = _id(run) and (run["child_runs"] or not inner)
        if is_run:
            ancestors = [name for _, name in _ancestry(run)[:-1]]
            ancestors = ancestors or [each.text for each in run["parent_run_ids"]]
            parent = run["parent_run_id"].name or above or (ancestors[-1] if ancestors else None)
            yield Node(run.fields | {"parent_run_id": parent}, run.path)
        elif not inner:
            yield Problem(document.source.path, node.path, "not a run with an id")
        pending += [(child, _id(run) if is_run else "") for child in reversed(inner)]


def _id(run: Node) -> str:
    return run.first("id", "run_id").text


def _ancestry(run: Node) -> list[tuple[str, str]]:
    """The start and id of each run from the root down to this one."""
    steps = (step.partition("Z") for step in run["dotted_order"].text.split("."))
    return [(start, name) for start, _, name in steps if name]


def _chain(found: list[Node]) -> Json | None:
    merged: dict[str, Node] = {}
    # A run is sent as it starts and again as it ends, and an export may hold both in any order.
    for run in sorted(found, key=lambda run: bool(run["end_time"])):
        known = merged.get(_id(run), Node({}))
        metadata = {"metadata": _metadata(known).fields | _metadata(run).fields}
        merged[_id(run)] = Node(known.fields | run.keep(*run.fields) | metadata, run.path)
    spans = {run: _span(run) for run in merged.values()}
    roots = [run for run, span in spans.items() if span.parent not in merged]
    root = min(roots or spans, key=lambda run: spans[run].start)
    chain = observed_chain(list(spans.values()), root["inputs"], root["outputs"], spans[root].error)
    if chain is None:
        return None
    project = root["session_name"].name
    feedback = {name: stats["avg"].number for name, stats in root["feedback_stats"].items()}
    # A root's tokens are the sum of its calls', which stands where those are not exported.
    used = tokens(root["token_usage"] or root) if chain.get("summarised") else {}
    return {
        **chain,
        "condition": project if project not in (None, "default") else root["name"].name,
        **own_labels(_metadata(root)),
        "scores": feedback,
        "total_usage": total_usage(used),
        **root.keep("tags", "reference_example_id"),
    }


def _metadata(run: Node) -> Node:
    return run.first("metadata", "custom_metadata") or run["extra"].decoded()["metadata"]


def _span(run: Node) -> Span:
    metadata, settings = _metadata(run), run["extra"].decoded()["invocation_params"]
    start, end = run["start_time"].time, run["end_time"].time
    span = Span(
        id=_id(run),
        parent=run["parent_run_id"].name,
        kind=_KINDS.get(run["run_type"].text.lower(), "other"),
        name=run["name"].name,
        start=_exact_start(run) or start or 0,
        latency_ms=elapsed_ms(start, end),
        error=run["error"].name,
        fields={
            "model": (metadata["ls_model_name"] or settings.first("model", "model_name")).name,
            "cost": (run["total_cost"] or run["costs"]["total_cost"]).number or None,
            **(tokens(run["token_usage"] or run) or tokens(metadata["usage_metadata"])),
        },
    )
    return observed_span(span, run["inputs"], run["outputs"], metadata)


def _exact_start(run: Node) -> float | None:
    """`start_time` may be in whole milliseconds, which two runs can share."""
    try:
        moment = datetime.strptime(_ancestry(run)[-1][0], "%Y%m%dT%H%M%S%f")
    except (IndexError, ValueError):
        return None
    return moment.replace(tzinfo=UTC).timestamp()
