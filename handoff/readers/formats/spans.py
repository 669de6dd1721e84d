"""Spans with parents to a chain: its innermost model spans are the calls, in order of start."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from handoff.readers.formats.chat import Message, Part
from handoff.readers.formats.naming import label
from handoff.readers.formats.nodes import Found, contained
from handoff.readers.formats.transcript import Transcript
from handoff.readers.results import Entry, Problem
from scoring.values import InvalidValue, Json, excerpt

# A "step" is a named part of a program. It names a stage where no agent does.
Kind = Literal["model", "agent", "step", "tool", "grader", "other"]
_NO_REPLY = "a model call's reply was not recorded"


@dataclass(slots=True, eq=False)
class Span:
    """`reply` is None where none was recorded; `lost` says why a record is not whole."""

    id: str | None
    parent: str | None
    kind: Kind
    name: str | None = None
    agent: str | None = None
    start: float = 0
    latency_ms: float | None = None
    error: str | None = None
    condition: str | None = None
    sent: list[Message] = field(default_factory=list)
    reply: list[Part] | None = None
    fields: Json = field(default_factory=dict)
    tool: Part | None = None
    result: str | None = None
    lost: str | None = None


@dataclass(slots=True, frozen=True)
class _Place:
    """A span's nearest agent, and the model span that wraps it with no agent or tool between."""

    root: Span
    agent: str | None = None
    step: str | None = None
    wrapper: Span | None = None
    grading: bool = False


def elapsed_ms(start: float | None, end: float | None) -> float | None:
    return round((end - start) * 1000, 3) if start and end and start <= end else None


def each_trace(file: str, traces: Iterable[tuple[str, Callable[[], Json | None]]]) -> Found:
    """A chain for each trace that has one, and notes on the others."""
    total, empty = 0, 0
    unscored: Counter[str] = Counter()

    def convert(trace: str, build: Callable[[], Json | None], where: str) -> Found:
        nonlocal empty
        if chain := build():
            unscored.update(filter(None, [chain.get("unscored_because")]))
            yield Entry(chain | {"id": trace}, where)
        else:
            empty += 1

    for trace, build in traces:
        total += 1
        where = f"trace {excerpt(trace)}"
        yield from contained(file, where, convert(trace, build, where))
    for reason, count in unscored.items():
        yield Problem(file, "", f"{count:,} of {total:,} traces are unscored: {reason}", "note")
    if empty:
        message = f"{empty:,} of {total:,} traces hold no model call"
        yield Problem(file, "", message, "note" if total > empty else "ignored")


def trace_chain(found: list[Span]) -> Json | None:
    # An exporter that retries sends a span twice.
    unique = {span.id or position: span for position, span in enumerate(found)}
    places = _places(list(unique.values()))
    speakers = _speakers(places)
    transcript = Transcript()
    calls = []
    stage = "model"
    for span in sorted(places, key=lambda span: span.start):
        place = places[span]
        if span in speakers:
            stage = _stage(span, place)
            transcript.show(stage, span.sent, failed=bool(span.error))
            fields = span.fields | {"latency_ms": span.latency_ms, "error": span.error}
            transcript.add(
                stage, span.reply or [], "grader" if place.grading else "model", **fields
            )
            calls += [] if place.grading else [span]
        elif span.tool:
            result = span.error if span.result is None else span.result
            transcript.run_tool(place.agent or stage, span.tool, result, span.name)
    if not calls:
        return None
    losses = (s.lost or (s.reply is None and not s.error and _NO_REPLY) for s in calls)
    return {
        "task": label(transcript.first_request),
        "condition": calls[0].condition,
        "calls": transcript.finish(),
        "error": places[calls[-1]].root.error or calls[-1].error,
        "unscored_because": next(filter(None, losses), None),
    }


def _stage(span: Span, place: _Place) -> str:
    if span.kind == "agent":
        return span.agent or span.name or "agent"
    return place.agent or span.agent or place.step or "model"


def _speakers(places: dict[Span, _Place]) -> set[Span]:
    """The innermost model spans, and agents that answered from elsewhere, with none beneath."""
    inner = Counter(place.wrapper for span, place in places.items() if span.kind == "model")
    for span, place in places.items():
        # Where layers of instrumentation report one call, each may know what the others do not.
        if span.kind == "model" and (outer := place.wrapper) and inner[outer] == 1:
            span.fields = outer.fields | {k: v for k, v in span.fields.items() if v is not None}
            span.sent, span.agent = span.sent or outer.sent, span.agent or outer.agent
            if span.reply is None:
                span.reply = outer.reply
    speakers, above = set(), set()
    for span in reversed(places):
        remote = span.kind == "agent" and span.reply and span.id not in above
        if remote or (span.kind == "model" and not inner[span]):
            speakers.add(span)
        if span in speakers or span.id in above:
            above.add(span.parent)
    return speakers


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
        place = _beneath(span, place)
        pending += [(child, place) for child in reversed(children.pop(span.id, []))]
    if children:
        name = excerpt(str(next(iter(children))))
        raise InvalidValue(f"the parents of span {name} form a cycle")
    return places


def _beneath(span: Span, place: _Place) -> _Place:
    if span.kind in ("agent", "grader"):
        grading = place.grading or span.kind == "grader"
        return replace(place, agent=span.agent or span.name, wrapper=None, grading=grading)
    if span.kind == "step":
        return replace(place, step=span.name)
    if span.kind == "other":
        return place
    return replace(place, wrapper=span if span.kind == "model" else None)
