"""Audit episodes: one, an array of them, or one a line. Each becomes a chain of its steps."""

from collections.abc import Iterator
from typing import Any

from handoff.readers.documents import Document
from handoff.readers.results import Entry, Problem
from scoring.audit.episode import FIELDS, parse_episode
from scoring.audit.steps import Step
from scoring.values import InvalidValue, as_name, clean, unexpected

TRACK = "audit"
_TELLING_FIELDS = {"budget", "requiredDocs", "truth", "judge", "weights"}
_TELLING_TOOLS = ("query_ledger", "disposition")


def recognises(document: Document) -> bool:
    first = document.first
    return any(_is_episode(item) for item in (first if isinstance(first, list) else [first]))


def read(document: Document, _files: object) -> Iterator[Entry | Problem]:
    for entry in document.items():
        try:
            yield Entry(to_chain(entry.data), entry.where) if isinstance(entry, Entry) else entry
        except InvalidValue as error:
            yield Problem(document.source.path, entry.where, str(error))


def to_chain(data: Any) -> dict[str, Any]:
    """An episode as a `handoff/1` chain. Raises InvalidValue, naming the field."""
    if not isinstance(data, dict):
        raise unexpected(data, "episode", "an object")
    run = clean({name: data[name] for name in FIELDS if name in data})
    episode = parse_episode(run)
    seed = as_name(data.get("seed"))
    task = [as_name(data.get("task")), seed and f"seed {seed}"]
    return {
        "experiment": TRACK,
        **{name: value for name, value in data.items() if name not in {*FIELDS, "track"}},
        "task": " ".join(filter(None, task)),
        "calls": [_call(step) for step in episode.steps],
        "claimed": {"passed": episode.stated_pass, "scores": episode.stated_scores or None},
        "track_run": {"track": TRACK, **run},
    }


def _call(step: Step) -> dict[str, Any]:
    """The agent's own words are its reasons and its closing summary."""
    words = [f"{d.entry}: {d.rationale}" for d in step.dispositions if d.rationale]
    summary = (step.arguments or {}).get("summary")
    return {
        "stage": TRACK,
        "role": f"step {step.n}",
        "output": "\n".join(words) or summary,
        "activity": [
            {"kind": "tool_call", "name": step.tool, "text": step.args},
            {"kind": "tool_result", "name": step.tool, "text": step.obs},
        ],
    }


def _is_episode(data: Any) -> bool:
    """Loose enough that a damaged episode is still told what is wrong with it."""
    if not isinstance(data, dict):
        return False
    steps = data.get("steps")
    audits = isinstance(steps, list) and any(
        isinstance(step, dict) and step.get("tool") in _TELLING_TOOLS for step in steps
    )
    telling = len(_TELLING_FIELDS & data.keys())
    return data.get("track") == TRACK or telling >= (1 if audits else 4)
